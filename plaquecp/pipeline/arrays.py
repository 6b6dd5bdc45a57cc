"""Measuring a plaque that is already in memory."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from plaquecp.errors import InputError
from plaquecp.features.registry import Features, measure_plaque
from plaquecp.io.outlines.masks import mask_regions
from plaquecp.pipeline.job import FamilyNames, Job, SettingsSource
from plaquecp.preprocess.normalize import references
from plaquecp.preprocess.standardize import standardize
from plaquecp.scan import Outlines, Region, Scan


def measure(
    image: ArrayLike,
    mask: ArrayLike,
    families: FamilyNames = None,
    *,
    px_per_mm: float | None = None,
    blood: ArrayLike | None = None,
    adventitia: ArrayLike | None = None,
    lumen: ArrayLike | None = None,
    settings: SettingsSource = None,
) -> Features:
    """Measure one plaque that is already in memory.

    Parameters
    ----------
    image : array
        A gray, RGB or RGBA picture.
    mask : array
        The plaque's pixels, in a picture of the same size.
    families : str or list of str, optional
        The feature families to measure.
    px_per_mm : float, optional
        The picture's scale. The plaque is then resampled, and has sizes in mm.
    blood, adventitia : float or array, optional
        Each a gray level or a mask. Together they normalize the plaque.
    lumen : array, optional
        A mask of the lumen, for the measures of the surface that faces it.
    settings : Settings or path, optional
        The parameters of the features, or a TOML file of them.

    Returns
    -------
    dict of float
        The features by name. Its `notes` say why any is NaN.

    Examples
    --------
    >>> measure([[0, 0], [0, 2]], [[True, True], [True, True]], "sf")["sf_mean"]
    0.5
    """
    job = Job.of(families, settings, px_per_mm=px_per_mm)
    scan = _scan(image)
    anchors = references(
        scan, _sample(blood, "blood", scan), _sample(adventitia, "adventitia", scan)
    )
    region = _region(mask, "mask", scan)
    outlines = Outlines(
        {"": region}, lumen=None if lumen is None else _region(lumen, "lumen", scan)
    )
    scale = None if px_per_mm is None else (px_per_mm, px_per_mm)
    plaque, overlay = standardize(scan, region, anchors, scale, outlines, job.settings)
    features = measure_plaque(plaque, job.families, job.settings)
    if overlay.colored_share:
        features.notes.append(f"color hides {overlay.colored_share:.1%} of the plaque")
    if overlay.marked_share:
        features.notes.append(
            f"calipers or lettering hide {overlay.marked_share:.1%} of the plaque"
        )
    return features


def _array(values: Any, name: str) -> np.ndarray:
    # A Pillow picture in another mode would hand over its palette indices or its inks.
    if getattr(values, "mode", None) in ("P", "PA", "CMYK", "YCbCr", "HSV"):
        values = values.convert("RGB")
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        raise InputError(f"{name} must be an array of numbers; `plaquecp.extract` reads files")
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise InputError(
            f"{name} has shape {array.shape}, not (rows, columns) or (rows, columns, channels)"
        )
    return array


def _scan(image: ArrayLike) -> Scan:
    pixels = _array(image, "image")
    if pixels.dtype == bool:
        raise InputError("image is boolean, like a mask; the image comes first")
    if pixels.ndim == 3:
        pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
    return Scan(pixels)


def _region(mask: ArrayLike, name: str, scan: Scan) -> Region:
    array = _array(mask, name)
    if array.shape[:2] != scan.shape:
        raise InputError(f"{name} has shape {array.shape[:2]}, but image has {scan.shape}")
    # In an array of two values, 0 is the outside, even where a file would be read as inverted.
    inside = array if array.dtype == bool else array == array.max()
    is_plain = array.ndim == 2 and array.any() and np.array_equal(inside, array != 0)
    if is_plain and (region := Region.of(inside)):
        return region
    regions = mask_regions(array)
    if len(regions) != 1:
        raise InputError(
            f"{name} holds {len(regions)} labels; pass one at a time, as in `mask == label`"
        )
    return next(iter(regions.values()))


def _sample(sample: Any, name: str, scan: Scan) -> float | Region | None:
    return sample if sample is None or np.ndim(sample) == 0 else _region(sample, name, scan)
