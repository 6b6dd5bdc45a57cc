"""Texture, morphology and conformal prediction for carotid plaque ultrasound.

Research software, not a medical device.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from plaquecp.errors import InputError
from plaquecp.version import __version__

if TYPE_CHECKING:
    from plaquecp.conformal.classifier import ConformalClassifier
    from plaquecp.learners.s3vm import SemiSupervisedSVM
    from plaquecp.pipeline.arrays import measure
    from plaquecp.pipeline.frame import extract
    from plaquecp.pipeline.transformer import PlaqueFeatures
    from plaquecp.settings import Settings

__all__ = [
    "ConformalClassifier",
    "InputError",
    "PlaqueFeatures",
    "SemiSupervisedSVM",
    "Settings",
    "__version__",
    "extract",
    "measure",
]

# Each name loads on first use, so that importing the package loads no numerical library.
_HOMES = {
    "ConformalClassifier": "conformal.classifier",
    "PlaqueFeatures": "pipeline.transformer",
    "SemiSupervisedSVM": "learners.s3vm",
    "Settings": "settings",
    "extract": "pipeline.frame",
    "measure": "pipeline.arrays",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plaquecp' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"plaquecp.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
