"""What should not tell the label: how and where each picture was taken and stored."""

import numpy as np

from plaquecp.cohort.names import folded
from plaquecp.cohort.table import Table

_TEXT = {
    "file format": "image_format",
    "compression": "compression",
    "normalization": "normalization",
    "pixel spacing": "diagnostics_Image-original_Spacing",  # These two are pyradiomics'.
    "picture dimensions": "diagnostics_Image-original_Size",
}


def circumstances(table: Table) -> dict[str, np.ndarray]:
    """What each row says about how its picture was taken and stored."""
    found = {name: np.array(table.provenance(column), object) for name, column in _TEXT.items()}
    scale, width, height, colored, marked = (
        column.numbers() if column and column.is_numeric() else np.full(len(table), np.nan)
        for name in ("px_per_mm", "image_width", "image_height", "colored_share", "marked_share")
        for column in [table.column_of(table.sheet, name)]
    )
    found |= {"scale": scale, "picture size": width * height}
    for name, share in {"color on the plaque": colored, "calipers or lettering": marked}.items():
        found[name] = np.select([share > 0, share == 0], ["yes", "no"], "").astype(object)
    if site := table.role("site"):
        found[site.name] = np.array(list(map(folded, site.text())), object)
    return found
