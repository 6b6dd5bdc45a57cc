"""Every parameter of standardization and of the feature families."""

import json
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any, get_args

from plaquecp.errors import InputError


def check_scale(px_per_mm: float) -> None:
    """Refuse what no scan has, such as a placeholder of 1 or a figure in mm per pixel."""
    low, high = 1, 1000
    if not low < px_per_mm <= high:
        raise InputError(
            f"the scale must be above {low} and at most {high} pixels per mm, not {px_per_mm:g}"
            + (f"; if that is mm per pixel, give {1 / px_per_mm:g}" if 0 < px_per_mm < low else "")
        )


def _setting(default: Any, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How plaques are prepared and measured.

    The feature handbook explains each setting. `glds_distance` is `distance` under `[glds]` in a
    TOML file.

    Examples
    --------
    >>> Settings(glds_distance=2).changes()
    'glds_distance=2'
    """

    outline_grow_px: int = _setting(0, -100, 100)
    normalization_blood_level: float = _setting(0.0, 0, 255)
    normalization_adventitia_level: float = _setting(190.0, 1, 255)
    normalization_white_level: float = _setting(0.0, 0, 2**32)  # 0: told from the scan.
    resampling_px_per_mm: float = _setting(20.0, 0, 200)  # 0: each scan keeps its own.
    sgldm_distance: int = _setting(1, 1, 64)
    glds_distance: int = _setting(1, 1, 64)
    ngtdm_radius: int = _setting(1, 1, 7)
    sfm_reach: int = _setting(4, 2, 32)
    tem_radius: int = _setting(3, 1, 4)
    fdta_resolutions: int = _setting(4, 1, 5)
    fdta_steps: int = _setting(3, 2, 16)
    fps_min_size: int = _setting(128, 2, 4096)
    fps_ring_edges: tuple[float, ...] = _setting((1 / 32, 1 / 16, 1 / 8, 1 / 4), 0, 0.5)
    morph_middle: tuple[int, int] = _setting((25, 50), 0, 255)
    morph_scales: int = _setting(70, 1, 500)
    clinical_black_below: int = _setting(25, 1, 255)
    clinical_white_from: int = _setting(125, 1, 255)
    clinical_channel_mm: float = _setting(0.25, 0, 5)
    clinical_lumen_gap_mm: float = _setting(0.25, 0, 5)
    clinical_recess_radius_mm: float = _setting(10.0, 0.5, 1000)
    clinical_white_area_mm2: float = _setting(0.1, 0, 100)
    clinical_type_shares: tuple[float, float, float] = _setting((0.15, 0.5, 0.85), 0, 1)
    clinical_blood: tuple[int, int] = _setting((0, 4), 0, 255)
    clinical_lipid: tuple[int, int] = _setting((8, 26), 0, 255)
    clinical_fibromuscular: tuple[int, int] = _setting((41, 76), 0, 255)
    clinical_fibrous: tuple[int, int] = _setting((112, 196), 0, 255)
    clinical_calcium: tuple[int, int] = _setting((211, 255), 0, 255)
    around_band_mm: tuple[float, float] = _setting((0.1, 1.1), 0, 10)
    around_rim_mm: float = _setting(0.3, 0.05, 10)

    def __post_init__(self) -> None:
        for spec in fields(self):
            value, bounds = getattr(self, spec.name), spec.metadata["range"]
            if isinstance(spec.default, tuple):
                count = None if ... in get_args(spec.type) else len(spec.default)
                value = _rising(spec.name, value, type(spec.default[0]), bounds, count)
            else:
                value = _number(spec.name, value, type(spec.default), bounds)
            object.__setattr__(self, spec.name, value)
        if self.normalization_blood_level >= self.normalization_adventitia_level:
            raise InputError("normalization_blood_level must be below the adventitia level")
        if self.clinical_white_from <= self.clinical_black_below:
            raise InputError("clinical_white_from must be above clinical_black_below")

    def changes(self) -> str:
        """The settings that differ from their defaults, as one line."""
        return "; ".join(
            f"{spec.name}={json.dumps(getattr(self, spec.name))}"
            for spec in fields(self)
            if getattr(self, spec.name) != spec.default
        )

    @classmethod
    def from_changes(cls, text: str) -> "Settings":
        """Read back what `changes` wrote."""
        try:
            return cls._of(tomllib.loads(text.replace(";", "\n")))
        except tomllib.TOMLDecodeError:
            raise InputError(f"{text!r} is not a list of settings") from None

    @classmethod
    def load(cls, path: str | Path) -> "Settings":
        """Read a TOML file."""
        try:
            values: dict[str, Any] = {}
            for name, entry in tomllib.loads(Path(path).read_text("utf-8-sig")).items():
                if isinstance(entry, dict):
                    values |= {f"{name}_{key}": value for key, value in entry.items()}
                else:
                    values[name] = entry
            return cls._of(values)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: not a TOML file in UTF-8 ({error})") from None

    @classmethod
    def _of(cls, values: Mapping[str, Any]) -> "Settings":
        known = [spec.name for spec in fields(cls)]
        for name in values:
            if name not in known:
                nearest = get_close_matches(name, known, n=1, cutoff=0)[0]
                raise InputError(f"there is no setting {name}; the nearest is {nearest}")
        return cls(**values)


def _number(name: str, value: Any, kind: type, bounds: tuple[float, float]) -> float:
    low, high = bounds
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not low <= number <= high or kind(number) != number:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} must be {wanted} from {low} to {high}, not {value!r}")
    return kind(number)


def _rising(
    name: str, values: Any, kind: type, bounds: tuple[float, float], count: int | None
) -> tuple[float, ...]:
    if isinstance(values, tuple | list) and values and count in (None, len(values)):
        numbers = tuple(_number(name, value, kind, bounds) for value in values)
        if all(first <= second for first, second in pairwise(numbers)):
            return numbers
    raise InputError(f"{name} must list {count or 'some'} numbers in rising order, not {values!r}")


DEFAULTS = Settings()
