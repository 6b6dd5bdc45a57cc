"""Writing tables."""

import csv
import io
import sys
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path

from plaquecp.columns import LEADING, Row
from plaquecp.io.atomic import replacing


def write_table(
    rows: Iterable[Row], path: Path | None, types: Mapping[str, type] = LEADING
) -> None:
    """Write rows as they come."""
    with replacing(path) if path else nullcontext(sys.stdout.buffer) as file:
        for index, row in enumerate(rows):
            text = io.StringIO()
            writer = csv.writer(text, lineterminator="\n")
            if not index:
                writer.writerow(columns := list(row))
            writer.writerow([v if v == v else "" for v in map(row.get, columns)])
            file.write(text.getvalue().encode())
