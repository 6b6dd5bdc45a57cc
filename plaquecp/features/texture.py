"""The nine texture families, which `coarse` and `around` apply to other views of a plaque."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from plaquecp.features import fdta, fps, glds, ngtdm, runl, sf, sfm, sgldm, tem
from plaquecp.features.undefined import Undefined
from plaquecp.plaque import Plaque
from plaquecp.settings import Settings

Measure = Callable[[Plaque, Settings], dict[str, float]]

TEXTURES: dict[str, Measure] = {
    "sf": sf.measure,
    "sgldm": sgldm.measure,
    "glds": glds.measure,
    "ngtdm": ngtdm.measure,
    "sfm": sfm.measure,
    "tem": tem.measure,
    "fdta": fdta.measure,
    "fps": fps.measure,
    "runl": runl.measure,
}


def texture_of(
    name: str, view: Plaque | Undefined, settings: Settings, halvings: int = 0
) -> dict[str, float]:
    """All nine families as `<name>_<family>_<feature>`, or else the reason why there is no `view`.

    A view that is narrower than the plaque has no room for FDTA's largest blocks, so one size is
    dropped for each of the `halvings`.
    """
    settings = _narrowed(settings, halvings)
    if isinstance(view, Undefined):
        return dict.fromkeys(_names(name, settings), view)
    values = (value for measure in TEXTURES.values() for value in measure(view, settings).values())
    return dict(zip(_names(name, settings), values, strict=True))


@lru_cache(maxsize=16)
def _narrowed(settings: Settings, halvings: int) -> Settings:
    return replace(settings, fdta_resolutions=max(1, settings.fdta_resolutions - halvings))


@lru_cache(maxsize=16)
def _names(name: str, settings: Settings) -> tuple[str, ...]:
    dot = Plaque.dot()
    return tuple(
        f"{name}_{family}_{feature}"
        for family, measure in TEXTURES.items()
        for feature in measure(dot, settings)
    )
