"""Reading a DataFrame as the file that it would be saved to."""

import numpy as np
import pandas as pd

from plaquecp.io.tables.grid import Column, Grid


def read_frame(frame: pd.DataFrame) -> Grid:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"A table is a path or a pandas DataFrame, not {type(frame).__name__}.")
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    names = [*frame.index.names, *frame.columns]
    columns = [*map(pd.Series, levels), *(column for _, column in frame.items())]
    header = ["" if name is None else str(name) for name in names]
    return Grid(header, list(map(_cells, columns)), range(2, len(frame) + 2))


def _cells(column: pd.Series) -> Column:
    if pd.api.types.is_float_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    return column.astype("string").fillna("").tolist()
