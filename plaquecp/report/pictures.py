"""Pictures of a plaque and its surroundings. Scans carry names at their edges, which stay out."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from plaquecp.features.colors import COLORS, LEFT_OUT, band_starts, color_numbers
from plaquecp.features.morph import layers
from plaquecp.pipeline.prepare import Prepared
from plaquecp.plaque import Plaque
from plaquecp.preprocess.depth import plain_levels
from plaquecp.preprocess.nearest import grown, spread, widened
from plaquecp.preprocess.normalize import to_8_bits
from plaquecp.report.page import data_url
from plaquecp.scan import Box, Region, Scale, Scan
from plaquecp.settings import Settings

MARGIN = 0.1
"""Of the plaque's longer side, and within `MARGIN_PIXELS`."""
MARGIN_PIXELS = (6, 24)
EDGE = 0.1
"""The share of a scan, on each side, in which nothing but outlined plaque is shown."""
OVERVIEW_EDGE = 0.15
"""The same away from the plaque, where more is shown than its margin."""
WIDE_EDGE = 0.2
"""The same where the outline may hold lettering itself. Nothing at all is shown there."""

_BACKDROP = (226, 230, 234)
_OUTLINE, _LUMEN_SIDE = (240, 228, 66), (86, 180, 233)
_LAYER = ((255, 255, 255), (28, 37, 48))


@dataclass(frozen=True)
class Pictures:
    """Views of one plaque. All but the overview are of one size and place."""

    images: dict[str, Image.Image]
    """`scan`; and if it was measured `colored`, and `overview`, `L`, `M` and `H` if asked for."""
    width_mm: float | None
    middle_only: bool

    def urls(self) -> dict[str, str]:
        return {name: _url(image) for name, image in self.images.items()}


def pictures_of(
    prepared: Prepared,
    settings: Settings,
    size: tuple[int, int],
    with_layers: bool = False,
    overview: tuple[int, int] | None = None,
) -> Pictures | None:
    """The views, fitted into `size` (width, height). None where no plaque is there to crop to.

    `overview` is the size of a view of the scan's inner part, which shows where the outline lies.
    """
    row, scan, region, plaque = prepared.row, prepared.scan, prepared.region, prepared.plaque
    if scan is None or region is None:
        return None
    if plaque and settings.outline_grow_px:
        region = grown(region, settings.outline_grow_px, scan.shape)
    middle_only = row["outline"] in ("whole", "nonzero") or _takes_in_edges(region, scan)
    window = _window(region, scan, middle_only)
    if not region.within(window).any():
        return None
    scale = (float(row["px_per_mm"] or 1), float(row["px_per_mm_down"] or 1)) if plaque else (1, 1)
    is_cutout = row["outline"] == "cut-out"
    harmless = _marked(scan, window) & _marked(scan, _inner(scan, EDGE)) & (not is_cutout)
    frame = _Frame.of(window, region, scale, size)
    images = {"scan": _outlined(prepared, scan, frame, harmless, settings)}
    if plaque:
        images |= _measured(plaque, frame, settings, with_layers)
    if overview and not (middle_only or is_cutout):
        inner = _inner(scan, OVERVIEW_EDGE)
        rows, columns = (
            slice(min(a.start, b.start), max(a.stop, b.stop))
            for a, b in zip(inner, window, strict=True)
        )
        wide = _Frame.of((rows, columns), region, scale, overview)
        view = _outlined(prepared, scan, wide, harmless | _marked(scan, inner), settings)
        images = {"overview": view, **images}
    width_mm = (window[1].stop - window[1].start) / scale[0]
    return Pictures(images, width_mm if plaque and plaque.px_per_mm else None, middle_only)


def color_key(settings: Settings) -> list[tuple[str, str]]:
    """Each color of the colored picture, with its gray levels."""
    starts = band_starts(settings).tolist()
    return [
        ("#" + bytes(color).hex(), f"{start}–{stop - 1}")
        for color, start, stop in zip(COLORS.values(), starts, [*starts[1:], 256], strict=True)
        if start < stop
    ]


@dataclass(frozen=True)
class _Frame:
    """The part of a scan that is shown, and the size that it is shown at."""

    window: Box
    region: Region
    size: tuple[int, int]

    @classmethod
    def of(cls, window: Box, region: Region, scale: Scale, most: tuple[int, int]) -> "_Frame":
        extent = np.divide([side.stop - side.start for side in window[::-1]], scale)
        width, height = np.maximum(1, (extent * min(most / extent)).round()).astype(int).tolist()
        return cls(window, region, (width, height))

    def fitted(self, pixels: np.ndarray) -> np.ndarray:
        far_larger = pixels.shape[1] > 1.5 * self.size[0]
        how = cv2.INTER_AREA if far_larger else cv2.INTER_LINEAR
        return cv2.resize(pixels, self.size, interpolation=how)

    def placed(self, layer: np.ndarray) -> np.ndarray:
        """A layer of the standardized plaque, laid where the plaque is in the view."""
        places = []
        for shown, own, count, length in zip(
            self.window, self.region.box, self.size[::-1], layer.shape, strict=True
        ):
            at = shown.start + (np.arange(count) + 0.5) * (shown.stop - shown.start) / count
            step = np.floor((at - own.start) / (own.stop - own.start) * length)
            places.append(step.clip(-1, length).astype(int) + 1)
        return np.pad(layer, 1).take(places[0], axis=0).take(places[1], axis=1)


def _url(image: Image.Image) -> str:
    file, kind = io.BytesIO(), "png" if image.mode == "P" else "jpeg"
    image.save(file, kind, quality=75, subsampling=0, compress_level=1)
    return data_url(file.getvalue(), kind)


def _outlined(
    prepared: Prepared, scan: Scan, frame: _Frame, harmless: np.ndarray, settings: Settings
) -> Image.Image:
    """The scan with its outline. Outside the plaque, only what is `harmless` is shown."""
    plaque, mask = prepared.plaque, frame.region.within(frame.window)
    pixels = _levels(prepared, scan, frame.window, settings)
    pixels[~(mask | harmless[frame.window])] = _BACKDROP
    view = frame.fitted(pixels)
    line = _line_around(frame.fitted(mask.view(np.uint8) * np.uint8(255)) > 127)
    view[line] = _OUTLINE
    if plaque and plaque.lumen_edge is not None and plaque.lumen_edge.any():
        view[line & spread(frame.placed(spread(plaque.lumen_edge, 2)), 4)] = _LUMEN_SIDE
    return Image.fromarray(view)


def _measured(
    plaque: Plaque, frame: _Frame, settings: Settings, with_layers: bool
) -> dict[str, Image.Image]:
    def painted(numbers: np.ndarray, colors: Sequence[tuple[int, int, int]]) -> Image.Image:
        image = Image.fromarray(frame.placed(numbers))
        image.putpalette(bytes(level for color in (_BACKDROP, *colors) for level in color))
        return image

    images = {"colored": painted(color_numbers(plaque, settings), [*COLORS.values(), LEFT_OUT])}
    if with_layers:
        for name, layer in zip("LMH", layers(plaque, settings), strict=True):
            images[name] = painted((layer + np.uint8(1)) * plaque.tissue, _LAYER)
    return images


def _takes_in_edges(region: Region, scan: Scan) -> bool:
    """Whether an outline is more like the whole scan, or a mask's negative, than like a plaque."""
    height, width = scan.shape
    corners = sum(
        region.within((slice(y, y + 1), slice(x, x + 1))).item()
        for y in (0, height - 1)
        for x in (0, width - 1)
    )
    return bool(corners > 1 or np.count_nonzero(region.mask) > 0.8 * height * width)


def _inner(scan: Scan, edge: float) -> Box:
    rows, columns = (slice(int(edge * side), side - int(edge * side)) for side in scan.shape)
    return rows, columns


def _marked(scan: Scan, box: Box) -> np.ndarray:
    mask = np.zeros(scan.shape, bool)
    mask[box] = True
    return mask


def _window(region: Region, scan: Scan, middle_only: bool) -> Box:
    if middle_only:
        return _inner(scan, WIDE_EDGE)
    margin = int(np.clip(MARGIN * max(region.mask.shape), *MARGIN_PIXELS))
    return widened(region.box, margin, scan.shape)


def _levels(prepared: Prepared, scan: Scan, window: Box, settings: Settings) -> np.ndarray:
    """RGB pixels, as bright as they are measured. Doppler and markings keep their color."""
    part, blood, adventitia = scan.pixels[window], prepared.row["blood"], prepared.row["adventitia"]
    if prepared.plaque:
        anchors = None if blood is None else (float(blood), float(adventitia or 0))
        part = to_8_bits(scan, part, anchors, settings)
    else:
        part = plain_levels(scan, part)
    return np.dstack([part] * 3) if part.ndim == 2 else part.copy()


def _line_around(mask: np.ndarray) -> np.ndarray:
    """A line just outside `mask`, which hides nothing of the plaque."""
    step = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    return cv2.dilate(mask.view(np.uint8), step).view(bool) & ~mask
