"""Turning blocks of a large feature table into numbers without a Python string for each cell."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from plaquecp.io.tables.grid import Column
from plaquecp.io.tables.numerals import MISSING


class Packer:
    """Columns are kept as text if they are among `text`, or once they hold any other thing."""

    def __init__(self, width: int, delimiter: str, text: set[int]) -> None:
        self._text = text
        self._names = [str(index) for index in range(width)]
        self._layout = csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False
        )
        self._types = csv.ConvertOptions(
            column_types=dict.fromkeys(self._names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        )

    def parse(self, lines: list[str]) -> list[Column] | None:
        """The columns of `lines`, or None unless each line is one full row."""
        data = "".join(lines).encode()
        whole = csv.ReadOptions(
            column_names=self._names, use_threads=False, block_size=len(data) + 1
        )
        try:
            table = csv.read_csv(pa.BufferReader(data), whole, self._layout, self._types)
        except pa.ArrowInvalid:
            return None
        if len(table) != len(lines):
            return None
        return self._pack(table.combine_chunks().to_batches()[0].columns)

    def pack(self, columns: list[list[str]]) -> list[Column]:
        return self._pack([pa.array(column, pa.string()) for column in columns])

    def _pack(self, columns: list[pa.Array]) -> list[Column]:
        numeric = [index for index in range(len(columns)) if index not in self._text]
        together = _floats(pa.concat_arrays([columns[i] for i in numeric])) if numeric else None
        if together is not None:
            numbers = dict(zip(numeric, together.reshape(len(numeric), -1), strict=True))
        else:
            numbers = {i: values for i in numeric if (values := _floats(columns[i])) is not None}
            self._text.update(set(numeric) - set(numbers))
        return [
            numbers[index].copy()
            if index in numbers
            else [cell or "" for cell in column.to_pylist()]
            for index, column in enumerate(columns)
        ]


def _floats(cells: pa.Array) -> np.ndarray | None:
    try:
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        cells = pc.utf8_trim_whitespace(cells)
    cells = pc.if_else(pc.is_in(pc.utf8_lower(cells), pa.array(sorted(MISSING))), None, cells)
    points = pc.any(pc.match_substring(cells, ".")).as_py()
    if not points and pc.any(pc.match_substring_regex(cells, r"^-?0,|,(\d\d?|\d{4,})$")).as_py():
        cells = pc.replace_substring(cells, ",", ".")
    try:
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
