"""Reading and writing Parquet files."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from plaquecp.errors import InputError
from plaquecp.io.tables.grid import Column, Grid, check_size

_GROUP_CELLS = 1 << 21


def read_parquet(file: BinaryIO) -> Grid:
    try:
        table = pq.ParquetFile(file, pre_buffer=False, page_checksum_verification=True)
        names, rows = table.schema_arrow.names, table.metadata.num_rows
        check_size(rows, len(names))
        if len(set(names)) < len(names):
            raise InputError("two of its columns have the same name; rename one.")
        if not rows:
            return Grid(names, [[] for _ in names], range(2, 2))
        columns = [_column(table.read([name], use_threads=False)[name]) for name in names]
        if any(len(column) != rows for column in columns):
            raise pa.ArrowInvalid("rows are missing")
    except (pa.ArrowException, OSError, UnicodeError, KeyError, OverflowError) as error:
        raise InputError(f"the Parquet file is damaged ({error}); write it again.") from error
    return Grid(names, columns, range(2, rows + 2))


def _column(values: pa.ChunkedArray) -> Column:
    if pa.types.is_floating(values.type):
        return np.array(values.to_numpy(), float)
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
