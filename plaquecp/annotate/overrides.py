"""Saying plainly where `extract` measures something else than what the page shows.

The two are compared pixel by pixel, so nothing here depends on the rules of precedence.
"""

from plaquecp.annotate.desk import ROLES, Desk, Reading
from plaquecp.annotate.document import DETAILS, Json
from plaquecp.io.outlines.reading import outlines_from_labelme
from plaquecp.scan import Outlines, Region


def fixed_by_sheet(desk: Desk) -> Json:
    """The values that the case list gives."""
    values = {key: getattr(desk.entry.case, key) for key in (*DETAILS, "blood", "adventitia")}
    return {key: value for key, value in values.items() if value not in (None, "")}


def overrides(desk: Desk, work: Json, reading: Reading) -> list[str]:
    entry = desk.entry
    sheet = entry.sheet.name if entry.sheet else "The case list"
    if entry.ignored:
        used = ", ".join(desk.lenders("plaque", reading.scan)) or "another file"
        remedy = f"Empty this scan's mask cell in {sheet}" if entry.sheet else "Move that away"
        return [
            f"Your work is saved in {entry.file.name} but NOT measured: extract reads {used} "
            f"instead. {remedy}."
        ]
    drawn = outlines_from_labelme(desk.whole_document(work), reading.scan, entry.file.name)
    notices = []
    for key, value in fixed_by_sheet(desk).items():
        own = work.get(key) or getattr(drawn, key, None)
        if own and own != value:
            what = "sample" if isinstance(own, Region) else f"({own})"
            given = f"{value:g}" if isinstance(value, float) else value
            notices.append(
                f"Your {key} {what} is NOT used: {sheet} gives {given}. "
                "Empty that cell to use yours."
            )
    for role in ROLES:
        ours, theirs = _regions(drawn, role), _regions(reading.outlines, role)
        same = len(ours) == len(theirs) and all(any(map(r.same_as, theirs)) for r in ours)
        if not same and (files := ", ".join(desk.lenders(role, reading.scan))):
            cell = f" and out of {sheet}" if entry.sheet and role == "plaque" else ""
            notices.append(
                f"The {role} is NOT measured as you see it here: extract takes it from {files}. "
                f"Move that out of the folder{cell} for your edit to count."
            )
    return notices


def _regions(outlines: Outlines, role: str) -> list[Region]:
    if role == "plaque":
        return list(outlines.plaques.values())
    return list(filter(None, [getattr(outlines, role)]))
