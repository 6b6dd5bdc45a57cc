"""The model file: a ZIP archive of one JSON description and plain arrays of numbers."""

import zipfile
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, BinaryIO, Literal

import msgspec
import numpy as np

from plaquecp.cohort.follow_up import Horizon
from plaquecp.cohort.predictors import Covariate, Predictors
from plaquecp.cohort.recipe import Recipe
from plaquecp.columns import feature_groups
from plaquecp.errors import InputError
from plaquecp.models.method import Method
from plaquecp.models.model import TrainedModel
from plaquecp.models.risk import LEVELS, RiskModel
from plaquecp.models.training import Training
from plaquecp.settings import Settings
from plaquecp.version import __version__

VERSION = 3
MAX_BYTES = 512 * 2**20
"""Of the unpacked archive: about 98,000 cases of 680 features."""

_DESCRIPTION = "model.json"
_MAX_DESCRIPTION_BYTES = 16 * 2**20
_NUMBER = "<f8"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, OverflowError),
    *(ValueError, LookupError, TypeError, msgspec.DecodeError),
)
_GROUPS_BEFORE_3 = ("texture", "spectra", "shape", "clinical")


class Header(msgspec.Struct):
    format: Literal["plaquecp model"]
    version: int


class Description(Header):
    """`model.json`. A field with a default is missing from earlier versions."""

    written_by: str
    method: dict[str, Any]
    classes: tuple[str, ...]
    positive: str | None
    features: tuple[str, ...]
    covariates: tuple[Covariate, ...]
    recipe: Recipe | None
    clinical: tuple[str, ...]
    columns: dict[str, str]
    views: tuple[str, ...] = ()
    simulated: bool = False
    feature_groups: tuple[str, ...] = ()
    settings: Settings | None = None
    """All of them, so that no later default changes how the model measures a scan."""
    horizon: Horizon | None = None
    baseline: float | None = None
    """With a horizon: of the `RiskModel`, whose other numbers are in `risk.f64`."""
    sites: tuple[str, ...] = ()
    """Where each has a guarantee of its own. `sites.f64` has each row's place among them."""


def write_model(model: TrainedModel, file: BinaryIO) -> None:
    """The same cohort and method give the same bytes."""
    training = model.training
    sites, places = np.unique(() if model.sites is None else model.sites, return_inverse=True)
    description = Description(
        format="plaquecp model",
        version=VERSION,
        written_by=f"plaquecp {__version__}",
        method=asdict(model.method),
        classes=training.classes,
        positive=training.positive,
        features=training.predictors.features,
        covariates=training.predictors.covariates,
        recipe=model.recipe,
        clinical=tuple(model.clinical),
        columns=dict(model.columns),
        views=model.views,
        simulated=model.simulated,
        feature_groups=training.predictors.feature_groups,
        settings=model.settings if model.recipe else None,
        sites=tuple(sites),
        horizon=model.horizon,
        baseline=model.risk.baseline if model.risk else None,
    )
    cases = [training.labels, training.patients, training.exams, *model.clinical.values()]
    arrays = {"values": training.values, "cases": np.column_stack(cases), "pool": training.pool}
    if len(sites):
        arrays["sites"] = places
    if others := training.borrowed:
        numbers = (np.unique(n, return_inverse=True)[1] for n in (others.patients, others.exams))
        arrays["borrowed"] = np.column_stack([others.labels, *numbers, others.values])
    if (risk := model.risk) and model.times is not None:
        columns = np.column_stack([risk.centers, risk.coefficients, risk.knots])
        arrays |= {"times": model.times, "risk": columns}
    if sum(array.size * 8 for array in arrays.values()) > MAX_BYTES - _MAX_DESCRIPTION_BYTES:
        raise InputError(
            f"The model would pass the limit of {MAX_BYTES >> 20} MB. "
            "Train on fewer cases, or on fewer columns with --features."
        )
    if not model.horizon:
        arrays["held_out"] = model.held_out
    members = {_DESCRIPTION: msgspec.json.format(msgspec.json.encode(description), indent=1)}
    members |= {f"{name}.f64": array.astype(_NUMBER).tobytes() for name, array in arrays.items()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # A bare ZipInfo has no clock time.


def read_model(path: str | Path) -> TrainedModel:
    """Read a model of this or an earlier version. Nothing in the file is run."""
    try:
        file = open(path, "rb")  # noqa: SIM115 - A missing file is not a damaged one.
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    try:
        with file:
            if Path(path).stat().st_size > MAX_BYTES:
                raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MB")
            with zipfile.ZipFile(file) as archive:
                return _model(archive, _description(archive))
    except InputError as error:
        raise InputError(f"{path} cannot be used as a model: {str(error).rstrip('.')}.") from None
    except _DAMAGE as error:
        raise InputError(
            f"{path} is not a plaquecp model, or is damaged ({error}). "
            "Copy it again, or make one with `plaquecp train`."
        ) from None


def _description(archive: zipfile.ZipFile) -> Description:
    """The description, as the current version would hold it."""
    if (
        sum(member.file_size for member in archive.infolist()) > MAX_BYTES
        or archive.getinfo(_DESCRIPTION).file_size > _MAX_DESCRIPTION_BYTES
    ):
        raise InputError(f"it unpacks to more than a model may ({MAX_BYTES >> 20} MB in all)")
    text = _member(archive, _DESCRIPTION)
    if (version := msgspec.json.decode(text, type=Header).version) > VERSION:
        raise InputError(
            f"it has version {version}, and this release reads up to version {VERSION}. "
            "Upgrade plaquecp"
        )
    about = msgspec.json.decode(text, type=Description)
    if version == 1 and about.method["name"] == "ridge":
        about.method["parameters"] |= {"edition": 1}  # Version 1 knew no other.
    if version < 3:
        groups = feature_groups(about.features)
        about.feature_groups = tuple(g if g in _GROUPS_BEFORE_3 else "other" for g in groups)
    if about.recipe and about.settings:
        about.recipe = replace(about.recipe, settings=about.settings.changes())
    return about


def _model(archive: zipfile.ZipFile, about: Description) -> TrainedModel:
    classes = about.classes
    predictors = Predictors(about.features, about.covariates, about.feature_groups)

    def array(name: str, width: int) -> np.ndarray:
        return np.frombuffer(_member(archive, f"{name}.f64"), _NUMBER).reshape(-1, width)

    values, pool = (array(name, len(predictors.columns)) for name in ("values", "pool"))
    cases = array("cases", 3 + len(about.clinical)).T
    _require(len(set(about.features)) == len(about.feature_groups), "wrong features")
    _require(list(classes) == sorted(set(classes)), "classes out of order")
    _require(about.positive in classes or len(classes) > 2, "no positive class")

    def rows(values: np.ndarray, numbers: np.ndarray) -> Training:
        labels, _, exams = numbers
        _require(len(labels) == len(values), "its arrays differ in length")
        _require(set(labels) == set(range(len(classes))) and len(classes) > 1, "wrong labels")
        numbered = np.isin(numbers[1:], np.arange(len(values))).all()
        _require(bool(numbered and (np.diff(exams) >= 0).all()), "wrong case numbers")
        _require(not (np.isinf(values).any() or np.isinf(pool).any()), "infinite values")
        labels, patients, exams = numbers.astype(int)
        return Training(classes, about.positive, predictors, values, labels, patients, exams, pool)

    training, measures, sites = rows(values, cases[:3]), cases[3:], None
    if "borrowed.f64" in archive.namelist():
        others = array("borrowed", 3 + values.shape[1])
        borrowed = replace(rows(others[:, 3:], others[:, :3].T), pool=pool[:0])
        training = replace(training, borrowed=borrowed)
    if about.sites:
        places = array("sites", 1)[:, 0]
        _require(len(places) == len(values), "its arrays differ in length")
        _require(set(places) == set(range(len(about.sites))), "wrong sites")
        sites = np.array(about.sites, object)[places.astype(int)]
    model = TrainedModel(
        Method(**about.method),
        training,
        about.recipe,
        dict(zip(about.clinical, measures, strict=True)),
        about.columns,
        about.views,
        about.simulated,
        sites=sites,
    )
    if about.horizon:
        times, risk = array("times", 1)[:, 0], array("risk", 2 + len(LEVELS))
        _require((len(times), len(risk)) == values.shape and len(classes) == 2, "wrong risk model")
        numbers = np.array([about.horizon.time, about.baseline, *times], float)
        finite = np.isfinite([*numbers, *risk.flat]).all()
        _require(bool(finite and numbers.min() >= 0), "wrong numbers")
        fitted = RiskModel(risk[:, 2:], risk[:, 0], risk[:, 1], float(numbers[1]))
        return replace(model, horizon=about.horizon, times=times, risk=fitted)
    model.classifier  # noqa: B018 - Fitting checks the parameters, while the file can be named.
    model.prevalence  # noqa: B018
    if "held_out.f64" in archive.namelist():  # Otherwise they are worked out when needed.
        p = array("held_out", len(classes))
        _require(
            len(p) == len(set(training.exams)) and bool(((p > 0) & (p < 1.001)).all()),
            "wrong p-values",
        )
        vars(model)["held_out"] = p
    return model


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)  # Never more than was declared.


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
