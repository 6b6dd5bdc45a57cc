"""What to do with every case of a run."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from plaquecp.columns import DEFAULT_FAMILIES, FAMILIES, FAMILY_SETS
from plaquecp.errors import InputError
from plaquecp.settings import DEFAULTS, Settings, check_scale

OutlineMode = Literal["auto", "nonzero", "whole"]
FamilyNames = str | Iterable[str] | None
SettingsSource = Settings | str | Path | None


@dataclass(frozen=True)
class Job:
    families: tuple[str, ...] = DEFAULT_FAMILIES
    settings: Settings = DEFAULTS
    outline: OutlineMode = "auto"
    """How a picture with no outline file gets one."""
    px_per_mm: float | None = None
    """The scale of scans that their sheet and their outline file give none."""
    normalized: bool = False
    """Whether scans without references were normalized before."""
    use_references: bool = True
    use_scale: bool = True
    """Both can be turned off, to match a model whose training scans had none."""

    def __post_init__(self) -> None:
        if self.outline not in get_args(OutlineMode):
            raise InputError(f"outline must be auto, nonzero or whole, not {self.outline!r}")
        if self.px_per_mm is not None:
            check_scale(self.px_per_mm)

    @classmethod
    def of(
        cls,
        families: FamilyNames = None,
        settings: SettingsSource = None,
        outline: OutlineMode = "auto",
        px_per_mm: float | None = None,
        normalized: bool = False,
    ) -> "Job":
        """A job from options as users give them."""
        if settings is not None and not isinstance(settings, Settings):
            settings = Settings.load(settings)
        return cls(_families(families), settings or DEFAULTS, outline, px_per_mm, normalized)


def _families(names: FamilyNames) -> tuple[str, ...]:
    if names is None:
        return DEFAULT_FAMILIES
    wanted = {
        name.strip().lower() for name in (names.split(",") if isinstance(names, str) else names)
    }
    wanted = {family for word in wanted for family in FAMILY_SETS.get(word, [word])}
    unknown = sorted(wanted - {*FAMILIES, ""})
    families = tuple(family for family in FAMILIES if family in wanted)
    if unknown or not families:
        raise InputError(
            f"there is no feature family {', '.join(unknown) or 'in that list'};"
            f" choose from {', '.join(FAMILIES)}, or the sets {', '.join(FAMILY_SETS)}"
        )
    return families
