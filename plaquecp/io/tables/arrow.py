"""What pyarrow reads and writes: Parquet files, and CSV files too large for a string per cell."""

import codecs
import csv
import io
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from plaquecp.errors import InputError
from plaquecp.io.tables.grid import Column, Parts, check_size, name_key
from plaquecp.io.tables.numerals import MISSING, decimal_marks, looks_numeric
from plaquecp.io.tables.roles import ROLES

_GROUP_CELLS = 1 << 21
_BLOCK_BYTES = 1 << 23


def read_large_csv(
    data: bytes,
    delimiter: str,
    top: list[list[str]],
    above: int,
    checked_rows: Iterator[list[str]],
    expect: Collection[str],
) -> list[Column]:
    """The columns under the header `top[above]`. Ids and the like stay text."""
    header, sample = top[above], top[above + 1 : above + 6]
    names = [str(place) for place in range(len(header))]
    roles = set(map(name_key, chain(expect, *ROLES.values(), header[:3])))
    texts = {str(i): pa.string() for i, name in enumerate(header) if name_key(name) in roles}
    # Saying which columns look like numbers halves the time.
    starts = zip(names, zip(*sample, strict=False), strict=False)
    floats = {name: pa.float64() for name, cells in starts if looks_numeric(cells)}

    def parse(data: bytes, skip: int, types: dict[str, pa.DataType]) -> list[Column]:
        table = pa.csv.read_csv(
            pa.py_buffer(data),
            pa.csv.ReadOptions(column_names=names, skip_rows=skip, block_size=_BLOCK_BYTES),
            pa.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=b'"' in data, ignore_empty_lines=False
            ),
            pa.csv.ConvertOptions(
                column_types=types,
                null_values=[*MISSING, *map(str.upper, MISSING), *map(str.title, MISSING)],
                decimal_point="," if decimal_marks(chain(*sample)) == {","} else ".",
            ),
        )
        return list(map(_column, table.columns))

    with suppress(pa.ArrowInvalid):
        columns = parse(data, above + 1, floats | texts)
        text = "".join(chain(*top, *(column for column in columns if isinstance(column, list))))
        if "\n" not in text and "\r" not in text:
            return columns
    # That refused a short row or a typo, or may have let an unclosed quotation mark swallow rows.
    mended = io.BytesIO()
    writer = csv.writer(codecs.getwriter("utf-8")(mended), delimiter=delimiter)
    writer.writerows(chain([names], checked_rows))
    return parse(mended.getvalue(), 1, texts)


def read_parquet(file: BinaryIO) -> Parts:
    try:
        table = pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True)
        names, rows = table.schema_arrow.names, table.metadata.num_rows
        check_size(rows, len(names))
        if len(set(names)) < len(names):
            raise InputError("two of its columns have the same name; rename one.")
        if not rows:  # pyarrow 18 fails to read a file with no group of rows.
            return names, [[] for _ in names], 2
        columns = [_column(table.read([name], use_threads=False)[name]) for name in names]
        if any(len(column) != rows for column in columns):
            raise pa.ArrowInvalid("rows are missing")
    except (pa.ArrowException, OSError, UnicodeError, KeyError, OverflowError) as error:
        raise InputError(f"the Parquet file is damaged ({error}); write it again.") from error
    return names, columns, 2


def _column(values: pa.ChunkedArray) -> Column:
    kind = values.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_null(kind):
        with suppress(pa.ArrowInvalid):  # An id with more digits than a float holds.
            return values.cast(pa.float64()).to_numpy()
    return ["" if value is None else str(value) for value in values.to_pylist()]


def write_parquet(
    file: BinaryIO, types: Mapping[str, type], rows: Iterator[tuple[list, np.ndarray]]
) -> None:
    """Write rows, each given as its other cells and its floats."""
    kinds = {float: pa.float64(), int: pa.int64()}
    schema = pa.schema({name: kinds.get(kind, pa.string()) for name, kind in types.items()})
    texts = [name for name, kind in types.items() if kind is not float]
    with pq.ParquetWriter(file, schema, use_dictionary=texts, write_page_checksum=True) as writer:
        while group := list(islice(rows, _GROUP_CELLS // len(types))):
            others = zip(*(cells for cells, _ in group), strict=True)
            floats = iter(np.stack([values for _, values in group], axis=1))
            arrays = [
                pa.array(next(floats if kind is float else others), field.type, from_pandas=True)
                for field, kind in zip(schema, types.values(), strict=True)
            ]
            writer.write_batch(pa.record_batch(arrays, schema=schema))
