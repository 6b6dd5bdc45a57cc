"""The account of a run."""

from collections import Counter
from collections.abc import Iterable, Iterator

from plaquecp.case import Study
from plaquecp.columns import Row
from plaquecp.phrases import counted, listed

LISTED = 20


class Summary:
    """Counts rows as they pass, in constant memory."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.measured = self.refused = 0
        self._errors: list[str] = []
        self._flags: Counter[str] = Counter()

    def watch(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if row["error"]:
                self.refused += 1
                if len(self._errors) < LISTED:
                    self._errors.append(f"{row['id']}: {row['error']}")
            else:
                self.measured += 1
                self._flags["not normalized"] += row["normalization"] == "none"
                self._flags["with no scale"] += row["px_per_mm"] is None
                self._flags["with lossy compression"] += row["compression"] == "lossy"
                self._flags["with color left out"] += bool(row["colored_share"])
                self._flags["with calipers or lettering left out"] += bool(row["marked_share"])
            yield row

    @property
    def exit_status(self) -> int:
        return 2 if not self.measured else 1 if self.refused else 0

    def __str__(self) -> str:
        found = counted(len(self.study.cases), "case")
        lines = [
            f"Found {found}: {counted(self.measured, 'plaque')} measured, {self.refused:,} refused."
        ]
        if flags := +self._flags:
            lines.append(
                f"Of those measured: {', '.join(f'{n:,} {what}' for what, n in flags.items())}."
            )
        if self.refused:
            lines += ["Refused:", *(f"  {line}" for line in self._errors)]
        if self.refused > LISTED:
            lines.append(f"  and {self.refused - LISTED:,} more; see the `error` column")
        for reason, files in self.study.passed_over.items():
            names = listed(files, LISTED)
            lines.append(f"Passed over {counted(len(files), 'file')} ({reason}): {names}")
        return "\n".join(lines)
