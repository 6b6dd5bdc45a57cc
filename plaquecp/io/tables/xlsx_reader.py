"""Reading Excel workbooks."""

import re
import zipfile
from collections.abc import Collection, Sequence
from typing import IO, Any, BinaryIO

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from plaquecp.errors import InputError
from plaquecp.io.tables.grid import (
    HEADER_ROWS,
    Column,
    Parts,
    check_size,
    count_expected,
    find_header,
    number_text,
)
from plaquecp.io.tables.xlsx_writer import MAX_XLSX_CELLS

MAX_UNPACKED = 1 << 30
MAX_PACKING = 100
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,7})(\d{1,10})["'][^<>/]*>""")


def read_xlsx(file: BinaryIO, size: int, expect: Collection[str]) -> Parts:
    """The visible worksheet whose header has the most expected names; of equals, the first."""
    try:
        _check_archive(file, size)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            tables = (
                _read(sheet, expect)
                for about in book.sheets_metadata
                if about.visible == SheetVisibleEnum.Visible
                and (sheet := book.get_sheet_by_name(about.name, load_merged_cells=True)).height
            )
            best = max(tables, key=lambda parts: count_expected(parts[0], expect), default=None)
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic of the Rust reader is no Exception.
        raise InputError(f"the workbook is damaged ({error}); save it again as XLSX.") from error
    if best is None:
        raise InputError("it is empty; it needs a header row and a row for each case.")
    return best


def _check_archive(file: BinaryIO, size: int) -> None:
    """Refuse what would fill the memory: the reader holds all cells up to the farthest one."""
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError("it is an archive but not an XLSX workbook; save it as XLSX or CSV.")
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        unpacked = sum(part.file_size for part in parts)
        if unpacked > min(MAX_UNPACKED, max(MAX_PACKING * size, 1 << 24)):
            raise InputError(
                f"it unpacks to {unpacked >> 20:,} MB, past the limit of 1 GB or "
                f"{MAX_PACKING} times its size; save the table as CSV."
            )
        for part in parts:
            if "sheets/" in part.filename:
                with archive.open(part) as xml:
                    _check_extent(xml)


def _check_extent(xml: IO[bytes]) -> None:
    rows = columns = 0
    overlap = b""
    while chunk := xml.read(1 << 20):
        if cells := _FILLED_CELL.findall(overlap + chunk):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            last = max(letters, key=lambda name: (len(name), name))
            columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(reversed(last))))
            check_size(rows, columns, MAX_XLSX_CELLS)
        overlap = chunk[-256:]


def _read(sheet: CalamineSheet, expect: Collection[str]) -> Parts:
    top, left = sheet.start or (0, 0)
    rows: list[Any] = list(sheet.iter_rows(preserve_errors=True))[top:]
    # A cell merged downward, such as a patient's, counts in each row.
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    first_rows = [list(map(_text, row)) for row in rows[:HEADER_ROWS]]
    if not any(cell.strip() for row in first_rows for cell in row):
        return [], [], 0
    above = find_header(first_rows, expect)
    columns = [_column(cells[1:]) for cells in zip(*rows[above:], strict=True)]
    return first_rows[above], columns, top + above + 2


def _column(cells: Sequence[object]) -> Column:
    if all(type(cell) is float or cell == "" for cell in cells):
        return np.array([np.nan if cell == "" else cell for cell in cells], float)
    return list(map(_text, cells))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    if isinstance(cell, bool):
        return str(cell).upper()  # As the spreadsheet shows it and saves it to CSV.
    return cell.value if isinstance(cell, CellError) else str(cell)
