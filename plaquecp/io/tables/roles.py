"""The usual names of columns, in case lists, label sheets and feature tables alike."""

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
