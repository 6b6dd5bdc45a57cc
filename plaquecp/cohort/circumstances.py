"""What should not tell the label: how and where each picture was taken and stored."""

import numpy as np

from plaquecp.cohort.names import UNKNOWN, folded, view_key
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
    names = "px_per_mm", "image_width", "image_height", "colored_share", "marked_share"
    columns = (table.column_of(table.sheet, name) for name in names)
    scale, width, height, colored, marked = (
        column.numbers() if column and column.is_numeric() else np.full(len(table), np.nan)
        for column in columns
    )
    found |= {"scale": scale, "picture size": width * height}
    for name, share in {"color on the plaque": colored, "calipers or lettering": marked}.items():
        found[name] = np.select([share > 0, share == 0], ["yes", "no"], "").astype(object)
    found["view"] = np.array(list(map(view_key, table.role_text("view"))), object)
    if site := table.role("site"):
        found[site.name] = np.array(list(map(folded, site.text())), object)
    return found


def sites_of(table: Table, hold_out: str | None = None) -> np.ndarray:
    """Each row's site, or its value in the column to hold out, with one spelling for each."""
    column = table.require(hold_out, "--hold-out") if hold_out else table.role("site")
    cells = column.text() if column else [""] * len(table)
    spelling = {folded(cell): cell for cell in sorted(set(cells), reverse=True)}
    spelling |= dict.fromkeys(UNKNOWN, "")
    return np.array([spelling[folded(cell)] for cell in cells], object)
