"""The model file: a ZIP archive of one JSON description and plain arrays of numbers."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from plaquecp.cohort.predictors import Covariate, Predictors
from plaquecp.cohort.recipe import Recipe
from plaquecp.errors import InputError
from plaquecp.io.atomic import replacing
from plaquecp.models.method import Method, Training
from plaquecp.models.model import Model
from plaquecp.version import __version__

FORMAT = "plaquecp model"
VERSION = 2
MAX_BYTES = 512 * 2**20
"""Of the unpacked archive: about 98,000 cases of 680 features."""

_DESCRIPTION = "model.json"
_MAX_DESCRIPTION_BYTES = 16 * 2**20
_NUMBER = "<f8"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, OverflowError),
    *(ValueError, LookupError, TypeError, AttributeError),
)


def save_model(model: Model, path: str | Path) -> None:
    """Write a model. The same cohort and method give the same bytes."""
    training = model.training
    description = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"plaquecp {__version__}",
        "method": asdict(model.method),
        "classes": training.classes,
        "positive": training.positive,
        **asdict(training.predictors),
        "recipe": model.recipe and asdict(model.recipe),
        "clinical": list(model.clinical),
        "columns": dict(model.columns),
        "average_sideless": model.average_sideless,
        "simulated": model.simulated,
    }
    arrays = {
        "values": training.values,
        "cases": np.column_stack(
            [training.labels, training.patients, training.exams, *model.clinical.values()]
        ),
        "pool": training.pool,
    }
    if sum(array.size * 8 for array in arrays.values()) > MAX_BYTES - _MAX_DESCRIPTION_BYTES:
        raise InputError(
            f"{path}: the model would pass the limit of {MAX_BYTES >> 20} MB. "
            "Train on fewer cases, or on fewer columns with --features."
        )
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo carries no clock time.
        archive.writestr(zipfile.ZipInfo(_DESCRIPTION), json.dumps(description, indent=1))
        for name, array in arrays.items():
            archive.writestr(
                zipfile.ZipInfo(f"{name}.f64"), array.astype(_NUMBER, copy=False).tobytes()
            )


def load_model(path: str | Path) -> Model:
    """Read a model of this or an earlier version. Nothing in the file is run."""
    with open(path, "rb") as file:
        try:
            if Path(path).stat().st_size > MAX_BYTES:
                raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MB")
            with zipfile.ZipFile(file) as archive:
                return _model(archive)
        except InputError as error:
            raise InputError(
                f"{path} cannot be used as a model: {str(error).rstrip('.')}."
            ) from None
        except _DAMAGE as error:
            raise InputError(
                f"{path} is not a plaquecp model, or is damaged ({error}). "
                "Copy it again, or make one with `plaquecp train`."
            ) from None


def _model(archive: zipfile.ZipFile) -> Model:
    if (
        sum(member.file_size for member in archive.infolist()) > MAX_BYTES
        or archive.getinfo(_DESCRIPTION).file_size > _MAX_DESCRIPTION_BYTES
    ):
        raise InputError(f"it unpacks to more than a model may ({MAX_BYTES >> 20} MB in all)")
    about = json.loads(_member(archive, _DESCRIPTION))
    _require(about["format"] == FORMAT, "another format")
    if about["version"] > VERSION:
        raise InputError(
            f"it has version {about['version']}, and this release reads up to version {VERSION}. "
            "Upgrade plaquecp"
        )
    if about["version"] == 1 and about["method"]["name"] == "ridge":
        about["method"]["parameters"] |= {"edition": 1}  # Version 1 knew no other.
    predictors = Predictors(
        _names(about["features"]),
        tuple(Covariate(_names([c["name"]])[0], _names(c["levels"])) for c in about["covariates"]),
    )
    classes, clinical = _names(about["classes"]), _names(about["clinical"])

    def array(name: str, width: int) -> np.ndarray:
        return np.frombuffer(_member(archive, f"{name}.f64"), _NUMBER).reshape(-1, width)

    values, pool = (array(name, len(predictors.columns)) for name in ("values", "pool"))
    labels, patients, exams, *measures = array("cases", 3 + len(clinical)).T
    _require(len(labels) == len(values), "its arrays differ in length")
    _require(set(labels) == set(range(len(classes))) and len(classes) > 1, "wrong labels")
    _require(list(classes) == sorted(classes), "classes out of order")
    _require(about["positive"] in classes or len(classes) > 2, "no positive class")
    numbered = np.isin([patients, exams], np.arange(len(values))).all()
    _require(bool(numbered and (np.diff(exams) >= 0).all()), "wrong case numbers")
    _require(not (np.isinf(values).any() or np.isinf(pool).any()), "infinite values")
    labels, patients, exams = (numbers.astype(int) for numbers in (labels, patients, exams))
    training = Training(
        classes, about["positive"], predictors, values, labels, patients, exams, pool
    )
    recipe = about["recipe"] and Recipe(**about["recipe"])
    _require(not recipe or isinstance(recipe.settings, str), "unreadable settings")
    model = Model(
        Method(**about["method"]),
        training,
        recipe,
        dict(zip(clinical, measures, strict=True)),
        {role: _names([name])[0] for role, name in about["columns"].items()},
        bool(about["average_sideless"]),
        bool(about.get("simulated")),
    )
    model.classifier  # noqa: B018 - Fitting checks the parameters, while the file can be named.
    return model


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)  # Never more than was declared.


def _names(values: Any) -> tuple[str, ...]:
    texts = isinstance(values, list) and all(isinstance(value, str) for value in values)
    _require(texts and len(set(values)) == len(values), "unreadable names")
    return tuple(values)


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
