"""What the terminal says of where cases come from."""

from collections.abc import Sequence

from plaquecp.gathering import gathered
from plaquecp.models.answers import Answer
from plaquecp.phrases import counted, listed

_MOST_REASONS = 4


def source_notes(answers: Sequence[Answer], names_patients: bool) -> list[str]:
    """Each finding of the check, with the rows that it is about."""
    rows = gathered((str(answer.check or ""), answer.id) for answer in answers)
    rows.pop("", None)
    findings = sorted(rows.items(), key=lambda finding: -len(finding[1]))
    notes = [f"{listed(ids, 3)}: {words}." for words, ids in findings[:_MOST_REASONS]]
    if not names_patients and any(a.check and a.check.kind == "other source" for a in answers):
        notes.append("Many scans of one patient can look like that too, unless patients are named.")
    if refused := sum(bool(answer.check and answer.check.voids_promise) for answer in answers):
        notes.append(
            f"No promise is made for {refused:,} of {counted(len(answers), 'row')}; the notes "
            "column says why. If you know that they are like the training cases, add --same-source."
        )
    return notes
