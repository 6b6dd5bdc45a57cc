"""The level of full white, which takes a scan of any depth to 0..255."""

import numpy as np

from plaquecp.errors import InputError
from plaquecp.scan import Scan

_DEPTHS = (16, 14, 12, 10)


def white_level(scan: Scan) -> float:
    """The level that stands for 255, so that a deep copy of an 8-bit scan gives that scan."""
    pixels = scan.pixels
    if pixels.dtype == np.uint8:
        return float(scan.white or 255)
    if pixels.dtype == bool:
        return 1.0
    is_float = pixels.dtype.kind == "f"
    values, counts = _telling_levels(pixels)
    low, high = float(values[0]), float(values[-1])
    white = None
    if is_float and low >= -1e-4 and high <= 1 + 1e-4:
        white = 1.0
    elif is_float and not np.array_equal(values, values.round()):
        # Fractional levels have been through arithmetic, and only a wide range shows their scale.
        if low >= -0.5:
            white = 255 if 32 <= high < 255.5 else 65535 if 2**15 <= high < 2**16 else None
    elif low >= 0:
        white = _integer_white(values, counts, scan.white)
    if white is None:
        raise InputError(
            f"the scan's levels run from {low:g} to {high:g}, which does not show what white is; "
            "give blood and adventitia levels, or `white_level` under [normalization] in the "
            "settings file"
        )
    return float(white)


def white_notes(scan: Scan) -> list[str]:
    """What a row says of a white level that had to be inferred."""
    if scan.pixels.dtype == np.uint8 or (white := white_level(scan)) == scan.white:
        return []
    return [f"white was taken to be level {white:g}"]


def full_scale(scan: Scan) -> float:
    """The white level where it is known, else the highest level: enough to judge contrast by."""
    try:
        return white_level(scan)
    except InputError:
        return float(np.nanmax(np.abs(scan.pixels)))


def plain_levels(scan: Scan, levels: np.ndarray) -> np.ndarray:
    """Some `levels` of `scan` in 8 bits, not normalized: enough to judge contrast by."""
    if levels.dtype == np.uint8 and scan.white in (None, 255):
        return levels
    scaled = np.nan_to_num(levels * (255 / (full_scale(scan) or 1)))
    return scaled.round().clip(0, 255).astype(np.uint8)


def _telling_levels(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The levels and their counts, without stray extremes and lettering far above the rest."""
    levels, counts = np.unique(pixels[np.isfinite(pixels)], return_counts=True)
    if not levels.size:
        return np.zeros(1), np.ones(1)
    levels, reached, strays = levels.astype(float), counts.cumsum(), _strays(counts)
    kept = (reached > strays) & (reached - counts < reached[-1] - strays)
    levels, counts = levels[kept], counts[kept]
    kept = levels <= 2 * abs(levels[-1 - len(levels) // 20])
    return levels[kept], counts[kept]


def _strays(counts: np.ndarray) -> int:
    """How many pixels are too few to decide anything."""
    return 1 + counts.sum() // 10_000 if counts.sum() > 20 else 0


def _integer_white(levels: np.ndarray, counts: np.ndarray, stated: float | None) -> float | None:
    high = int(levels[-1])
    # 16 bits is often just the size of the container.
    trusted = stated if stated and stated < 2**15 - 1 else None
    if high <= 255 and not trusted:
        return 255
    if high >= 2**16:
        return stated
    for bits in [int(trusted).bit_length()] if trusted else _DEPTHS:
        # 8-bit levels are deepened by a shift or by a stretch. A few levels may fit by chance.
        if bits > 8 and high < 2**bits and (trusted or bits == 16 or len(levels) >= 16):
            for white in (255 << (bits - 8), 2**bits - 1):
                step = white / 255
                fits = np.abs(levels - (levels / step).round() * step) < 1
                if fits.sum() <= 256 and counts[~fits].sum() <= _strays(counts):
                    return white
    if trusted or (stated and high >= 2**12):
        return stated
    if high in (2**bits - 1 for bits in _DEPTHS):  # Lettering or calcium reaches full white.
        return high
    return 65535 if high >= 2**15 else None
