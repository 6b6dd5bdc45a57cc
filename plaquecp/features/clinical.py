"""The measures that vascular clinicians read. Their thresholds presume a normalized scan."""

import math

import cv2
import numpy as np

from plaquecp.features.bridging import bridged
from plaquecp.features.geometry import length, thickness
from plaquecp.features.levels import histogram, median
from plaquecp.features.recess import deepest_recess
from plaquecp.features.undefined import LUMEN_APART, NO_LUMEN, Undefined
from plaquecp.plaque import Plaque
from plaquecp.settings import DEFAULTS, Settings

TISSUES = ("blood", "lipid", "fibromuscular", "fibrous", "calcium")
SIZES = ("area_mm2", "length_mm", "thickness_mm", "jba_mm2", "recess_mm", "dwa_count", "dwa_mm2")
NO_SCALE = Undefined("the scale is unknown")


def measure(plaque: Plaque, settings: Settings = DEFAULTS) -> dict[str, float]:
    """Gray-scale median, sizes in mm, black and white areas, plaque type and tissue shares."""
    counts = histogram(plaque)
    area = counts.sum()
    echogenic = counts[settings.clinical_black_below :].sum() / area
    first, second, third = settings.clinical_type_shares
    bands = {tissue: getattr(settings, f"clinical_{tissue}") for tissue in TISSUES}
    return {
        "gsm": median(plaque),
        **_sizes(plaque, settings),
        "plaque_type": 1 + sum([echogenic >= first, echogenic > second, echogenic > third]),
        **{
            f"{tissue}_share": counts[low : high + 1].sum() / area
            for tissue, (low, high) in bands.items()
        },
    }


def _sizes(plaque: Plaque, settings: Settings) -> dict[str, float]:
    scale = plaque.px_per_mm
    if scale is None:
        return dict.fromkeys(SIZES, NO_SCALE)
    _, white = _pieces(plaque, bridged(plaque) >= settings.clinical_white_from, connectivity=8)
    white = white[1:][white[1:] / scale**2 >= settings.clinical_white_area_mm2]
    return {
        "area_mm2": np.count_nonzero(plaque.mask) / scale**2,
        "length_mm": length(plaque) / scale,
        "thickness_mm": thickness(plaque) / scale,
        **_at_the_lumen(plaque, scale, settings),
        "dwa_count": len(white),
        "dwa_mm2": white.sum() / scale**2,
    }


def _at_the_lumen(plaque: Plaque, scale: float, settings: Settings) -> dict[str, float]:
    """The juxtaluminal black area, and the deepest recess."""
    edge = plaque.lumen_edge
    if edge is None or not edge.any():
        return dict.fromkeys(("jba_mm2", "recess_mm"), NO_LUMEN if edge is None else LUMEN_APART)
    black = plaque.mask & (bridged(plaque) < settings.clinical_black_below)
    labels, areas = _pieces(plaque, _cut_channels(black, settings.clinical_channel_mm * scale), 4)
    touching = labels[edge]
    radius = settings.clinical_recess_radius_mm * scale
    return {
        "jba_mm2": areas[touching[touching > 0]].max(initial=0) / scale**2,
        "recess_mm": deepest_recess(plaque.mask, edge, radius) / scale,
    }


def _cut_channels(image: np.ndarray, width: float) -> np.ndarray:
    """Keep what a disc of that `width` can reach."""
    side = max(1, math.ceil(round(width, 6)))
    axis = np.arange(side) - (side - 1) / 2
    disc = (np.hypot(axis[:, None], axis) <= side / 2).view(np.uint8)
    centers = cv2.erode(image.view(np.uint8), disc, borderValue=(0,))
    mirrored = (side - 1) // 2  # An even disc has no middle pixel.
    return cv2.dilate(centers, disc, anchor=(mirrored, mirrored)).view(bool)


def _pieces(plaque: Plaque, image: np.ndarray, connectivity: int) -> tuple[np.ndarray, np.ndarray]:
    """Number the connected pieces from 1, and give the area of tissue under each number."""
    count, labels = cv2.connectedComponents(image.view(np.uint8), connectivity=connectivity)
    return labels, np.bincount(labels[image & plaque.tissue], minlength=count)
