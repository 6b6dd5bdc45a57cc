"""The families by name, and measuring a plaque with several of them."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from plaquecp.features import around, clinical, coarse, morph, shape
from plaquecp.features.texture import TEXTURES, Measure
from plaquecp.features.undefined import Undefined
from plaquecp.gathering import gathered
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

REGISTRY: dict[str, Measure] = TEXTURES | {
    "morph": morph.measure,
    "shape": shape.measure,
    "clinical": clinical.measure,
    "coarse": coarse.measure,
    "around": around.measure,
}

_MANY = 10


class Features(dict[str, float]):
    """Values by column name. `notes` says why any of them is NaN."""

    notes: list[str]
    reasons: list[str]
    """The bare reason in each of those notes."""


def measure_plaque(
    plaque: Plaque, families: Sequence[str], settings: Settings = DEFAULTS
) -> Features:
    features = Features()
    features.notes, features.reasons = [], []
    for family in families:
        values = REGISTRY[family](plaque, settings)
        columns = _columns(family, tuple(values))
        features.update(zip(columns, map(float, values.values()), strict=True))
        if math.isnan(sum(values.values())):
            missing = ((v.reason, name) for name, v in values.items() if isinstance(v, Undefined))
            for reason, names in gathered(missing).items():
                which = _listed(family, tuple(names), tuple(values))
                features.notes.append(f"no {which}: {reason}")
                features.reasons.append(reason)
    return features


@lru_cache(maxsize=16)
def feature_names(families: tuple[str, ...], settings: Settings = DEFAULTS) -> tuple[str, ...]:
    """The columns that `measure_plaque` gives, which are the same for every plaque."""
    return tuple(measure_plaque(Plaque.dot(), families, settings))


@lru_cache(maxsize=64)
def _columns(family: str, names: tuple[str, ...]) -> list[str]:
    return [f"{family}_{name}" for name in names]


@lru_cache(maxsize=64)
def _listed(family: str, names: tuple[str, ...], among: tuple[str, ...]) -> str:
    """Some features of a family, with one word for a whole part that has many, such as `cap`."""
    if names == among:
        return family
    sizes, named = (Counter(name.partition("_")[0] for name in each) for each in (among, names))
    whole = {part for part, count in named.items() if count == sizes[part] > _MANY}
    words = (part if (part := name.partition("_")[0]) in whole else name for name in names)
    return f"{family} {', '.join(dict.fromkeys(words))}"
