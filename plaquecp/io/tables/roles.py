"""The usual names of columns, in case lists, label sheets and feature tables alike."""

import re

from plaquecp.io.tables.grid import words

_PEOPLE = ("patient", "subject", "participant")
_NUMBERED = ("", " id", " no", " number", " code")
_SPANS = ("time", "days", "weeks", "months", "years")

ROLES: dict[str, tuple[str, ...]] = {
    "id": (
        *("id", "case id", "image id", "scan id", "sample id", "plaque id", "record id"),
        *("case no", "case number", "case", "image"),
    ),
    "label": ("label", "class"),
    "patient": (*(who + end for who in _PEOPLE for end in _NUMBERED), "pid", "ptid", "rid", "mrn"),
    "side": ("side", "laterality"),
    "plaque": (
        *("plaque", "plaque no", "plaque number", "plaque name", "plaque id"),
        *("lesion no", "lesion number", "lesion id"),
    ),
    "view": ("view", "plane", "scan plane"),
    "visit": (
        *("scan date", "visit date", "study date", "exam date", "date", "visit"),
        *(f"visit {span}" for span in _SPANS),
        *("visit month", "visit year", "visit no", "visit number", "time point"),
    ),
    "site": ("site", "center", "centre", "hospital", "institution", "scanner"),
    "follow-up": ("follow up", *(f"follow up {span}" for span in _SPANS)),
    "later-outcome": ("later outcome",),
}
"""For each role of a column that is no feature, its names, best first."""

_UNIT = r"(day|week|month|year)s?"
_TIME_TO_EVENT = re.compile(
    rf"(follow ?up|followed|fu|futime|fup|tte|survival|surv|time|duration|os|event time)"
    rf"( time| length| duration)?( in)?( {_UNIT}| [dmy]| mo| yrs?)?"
    rf"|(time|{_UNIT}) (to|until) .+|(time|length|duration|{_UNIT}) (of )?(follow ?up|followed|fu)"
)


def is_time_to_event(name: str) -> bool:
    """Whether a column is named like a follow-up: `futime`, `days_to_stroke`."""
    return bool(_TIME_TO_EVENT.fullmatch(words(name)))


def time_unit(name: str) -> str:
    """`day`, `week`, `month` or `year`, where a column's name says; else empty."""
    found = re.search(rf"\b{_UNIT}\b", words(name))
    return found[1] if found else ""
