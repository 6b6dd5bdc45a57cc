"""The families by name, and measuring a plaque with several of them."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from plaquecp.features import (
    clinical,
    fdta,
    fps,
    glds,
    morph,
    ngtdm,
    runl,
    sf,
    sfm,
    sgldm,
    shape,
    tem,
)
from plaquecp.features.undefined import Undefined
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

REGISTRY: dict[str, Callable[[Plaque, Settings], dict[str, float]]] = {
    "sf": sf.measure,
    "sgldm": sgldm.measure,
    "glds": glds.measure,
    "ngtdm": ngtdm.measure,
    "sfm": sfm.measure,
    "tem": tem.measure,
    "fdta": fdta.measure,
    "fps": fps.measure,
    "runl": runl.measure,
    "morph": morph.measure,
    "shape": shape.measure,
    "clinical": clinical.measure,
}


class Features(dict[str, float]):
    """Values by column name. `notes` says why any of them is NaN."""

    notes: list[str]


def measure_plaque(
    plaque: Plaque, families: Sequence[str], settings: Settings = DEFAULTS
) -> Features:
    features = Features()
    features.notes = []
    for family in families:
        values = REGISTRY[family](plaque, settings)
        columns = _columns(family, tuple(values))
        features.update(zip(columns, map(float, values.values()), strict=True))
        if math.isnan(sum(values.values())):
            features.notes += _reasons(family, values)
    return features


@lru_cache(maxsize=16)
def feature_names(families: tuple[str, ...], settings: Settings = DEFAULTS) -> tuple[str, ...]:
    """The columns that `measure_plaque` gives, which are the same for every plaque."""
    dot = Plaque(np.zeros((1, 1), np.uint8), np.ones((1, 1), bool))
    return tuple(measure_plaque(dot, families, settings))


@lru_cache(maxsize=64)
def _columns(family: str, names: tuple[str, ...]) -> list[str]:
    return [f"{family}_{name}" for name in names]


def _reasons(family: str, values: dict[str, float]) -> list[str]:
    missing: dict[str, list[str]] = {}
    for name, value in values.items():
        if isinstance(value, Undefined):
            missing.setdefault(value.reason, []).append(name)
    return [
        f"no {family}{'' if len(names) == len(values) else ' ' + ', '.join(names)}: {reason}"
        for reason, names in missing.items()
    ]
