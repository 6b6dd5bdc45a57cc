"""Texture, morphology and conformal prediction for carotid plaque ultrasound.

Research software, not a medical device.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from plaquecp.errors import InputError
from plaquecp.version import __version__

if TYPE_CHECKING:
    from plaquecp.api.extraction import extract
    from plaquecp.api.model import Model, load_model
    from plaquecp.api.results import AgreementResult, ModelCard, PaperResult, Result, RiskResult
    from plaquecp.api.study import agreement, evaluate, train
    from plaquecp.conformal.classifier import ConformalClassifier
    from plaquecp.learners.s3vm import SemiSupervisedSVM
    from plaquecp.pipeline.arrays import measure
    from plaquecp.pipeline.transformer import PlaqueFeatures
    from plaquecp.settings import Settings

__all__ = [
    "AgreementResult",
    "ConformalClassifier",
    "InputError",
    "Model",
    "ModelCard",
    "PaperResult",
    "PlaqueFeatures",
    "Result",
    "RiskResult",
    "SemiSupervisedSVM",
    "Settings",
    "__version__",
    "agreement",
    "evaluate",
    "extract",
    "load_model",
    "measure",
    "train",
]

# Each name loads on first use, so that importing the package loads no numerical library.
_HOMES = {
    "AgreementResult": "api.results",
    "ConformalClassifier": "conformal.classifier",
    "Model": "api.model",
    "ModelCard": "api.results",
    "PaperResult": "api.results",
    "PlaqueFeatures": "pipeline.transformer",
    "Result": "api.results",
    "RiskResult": "api.results",
    "SemiSupervisedSVM": "learners.s3vm",
    "Settings": "settings",
    "agreement": "api.study",
    "evaluate": "api.study",
    "extract": "api.extraction",
    "load_model": "api.model",
    "measure": "pipeline.arrays",
    "train": "api.study",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plaquecp' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"plaquecp.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
