"""Writing a table as an Excel workbook.

The usual libraries round floats to 16 digits, and spool through temporary files that outlive a
failure. One worksheet of text and numbers takes little XML, so it is streamed from here.
"""

import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import chain
from typing import BinaryIO

from plaquecp.errors import InputError

MAX_XLSX_CELLS = 20_000_000
_MAX_ROWS = 1_048_576
_MAX_TEXT = 32_767

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_SHEET = "xl/worksheets/sheet1.xml"
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


def _links(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="rId{number}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>'
    f'<Override PartName="/{_SHEET}" ContentType="{_TYPE}.worksheet+xml"/></Types>',
    "_rels/.rels": _links(officeDocument="xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _links(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}">'
    '<sheets><sheet name="table" sheetId="1" r:id="rId1"/></sheets></workbook>',
    # Style 1 is the Text format, under which 007 stays text even when its cell is edited.
    "xl/styles.xml": f'<styleSheet {_MAIN}><fonts count="1"><font><sz val="11"/>'
    '<name val="Calibri"/></font></fonts><fills count="2"><fill><patternFill patternType="none"/>'
    '</fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
    '<cellXfs count="2"><xf numFmtId="0" xfId="0"/>'
    '<xf numFmtId="49" xfId="0" applyNumberFormat="1"/></cellXfs><cellStyles count="1">'
    '<cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
}
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0"><pane xSplit="1" ySplit="1" topLeftCell="B2" '
    'activePane="bottomRight" state="frozen"/></sheetView></sheetViews>'
)
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_xlsx(
    file: BinaryIO, types: Mapping[str, type], rows: Iterable[Sequence[str]], at_least: int
) -> None:
    """Write rows whose cells, numbers too, are already spelled out."""
    letters = [_letters(index) for index in range(len(types))]
    numeric = [kind in (int, float) for kind in types.values()]
    most_rows = min(_MAX_ROWS, MAX_XLSX_CELLS // len(types))
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in _PARTS.items():
            archive.writestr(_entry(name), _XML + content)
        with archive.open(_entry(_SHEET), "w") as sheet:
            sheet.write(f"{_XML}<worksheet {_MAIN}>{_FROZEN_HEADER}<sheetData>".encode())
            for line, row in enumerate(chain([list(types)], rows), 1):
                if max(line, at_least + 1) > most_rows:
                    raise InputError(
                        f"an XLSX table of this width is limited to {most_rows:,} rows; "
                        "write CSV or Parquet instead."
                    )
                cells = "".join(
                    f'<c r="{letter}{line}"><v>{cell}</v></c>'
                    if number and line > 1 and not cell.endswith("inf")
                    else f'<c r="{letter}{line}" s="1" t="inlineStr"><is>{_text(cell)}</is></c>'
                    for letter, number, cell in zip(letters, numeric, row, strict=True)
                    if cell
                )
                sheet.write(f'<row r="{line}">{cells}</row>'.encode())
            sheet.write(b"</sheetData></worksheet>")


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # Dated 1980, so the same rows give the same bytes.
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


def _text(cell: str) -> str:
    safe = _NOT_XML.sub(lambda mark: f"_x{ord(mark[0]):04X}_", cell[:_MAX_TEXT])
    return f'<t xml:space="preserve">{escape(safe, quote=False)}</t>'
