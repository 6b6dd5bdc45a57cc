"""The largest pictures and outlines that are read. docs/scans.md lists them."""

from plaquecp.errors import InputError

MAX_PIXELS = 64_000_000
MAX_FRAMES = 10_000
MAX_VOLUME_BYTES = 512_000_000
"""A NIfTI or NRRD mask or a deflated DICOM file, once unpacked."""
MAX_OUTLINE_BYTES = 64_000_000
"""A LabelMe file (which may embed its scan), an ROI, a vertex list or an unpacked RoiSet."""
MAX_SHAPES = 1_000
MAX_VERTICES = 200_000
MAX_COORDINATE = 100_000
MAX_CROSSINGS = 2_000_000
"""How often the edges of one file's shapes may cross a row of pixels."""
MAX_OUTLINED_PIXELS = 4 * MAX_PIXELS
"""The bounding boxes of one file's shapes, together."""
MAX_LABELS = 32

TOO_LARGE = (
    f"past the limit of {MAX_PIXELS // 10**6} megapixels; "
    "crop it, or export the scan at its own size"
)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"is {width} × {height} pixels, {TOO_LARGE}")
    if min(width, height) < 1:
        raise InputError("holds no pixels; export it again")


def check_count(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"is past the limit of {limit:,} {what}; keep only what this scan needs")
