"""Reading a DataFrame as the file that it would be saved to."""

from itertools import compress

import numpy as np
import pandas as pd

from plaquecp.io.tables.grid import Column, Parts


def read_frame(frame: pd.DataFrame) -> Parts:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"A table is a path or a pandas DataFrame, not {type(frame).__name__}.")
    # Numbers are taken in one piece, as a table has hundreds of such columns.
    kinds = np.array([dtype.kind for dtype in frame.dtypes], str)
    places = np.flatnonzero(np.isin(kinds, ["f", "i", "u"]))
    values = frame.iloc[:, places].to_numpy(float, na_value=np.nan).T
    exact = kinds[places] == "f"
    exact[~exact] = ~(abs(values[~exact]) >= 2**53).any(axis=1)  # An id may have more digits.
    numbers = dict(compress(zip(places.tolist(), values, strict=True), exact))
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    columns: list[Column] = list(map(_text, levels))
    columns += [numbers[i] if i in numbers else _text(frame.iloc[:, i]) for i in range(len(kinds))]
    names = [*frame.index.names, *frame.columns]
    return ["" if name is None else str(name) for name in names], columns, 2


def _text(cells: pd.Series | pd.Index) -> list[str]:
    return cells.astype("string").fillna("").tolist()
