"""Reading a DataFrame as the file that it would be saved to."""

import numpy as np
import pandas as pd

from plaquecp.io.tables.grid import Column, Parts


def read_frame(frame: pd.DataFrame) -> Parts:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"A table is a path or a pandas DataFrame, not {type(frame).__name__}.")
    # Floats are taken in one piece, as a table has hundreds of such columns.
    is_float = np.array([dtype.kind == "f" for dtype in frame.dtypes], bool)
    floats = iter(frame.iloc[:, is_float].to_numpy(float, na_value=np.nan).T)
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    columns: list[Column] = list(map(_text, levels))
    columns += [next(floats) if f else _text(frame.iloc[:, i]) for i, f in enumerate(is_float)]
    names = [*frame.index.names, *frame.columns]
    return ["" if name is None else str(name) for name in names], columns, 2


def _text(cells: pd.Series | pd.Index) -> list[str]:
    return cells.astype("string").fillna("").tolist()
