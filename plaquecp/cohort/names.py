"""What names say: of columns, and of the values in them."""

import re
import unicodedata
from functools import lru_cache

from plaquecp.io.tables.grid import name_key, words
from plaquecp.io.tables.numerals import MISSING
from plaquecp.io.tables.roles import ROLES

LABEL_LIKE = (
    *("class", "classification", "outcome", "diagnosis", "group", "status", "target", "y"),
    *("labels", "category", "symptomatic", "symptoms", "event"),
)

UNKNOWN = MISSING - {"none"}
"""What people write for a value that they do not have. `None` can be a real one."""

_IDENTIFIER = re.compile(
    r"|unnamed \d+|1|index|idx|level 0|n[or]|num|number|fold|split"
    r"|(row|line|case|record|study|scan|image|sample|serial|accession|plaque|lesion|mask|roi|r)"
    r" ?(id|no|nr|num|number|index)|row|record|accession"
)
_OUTCOME = re.compile(
    r"\b(outcomes?|events?|labels?|target|class|classification|diagnosis|status|endpoint"
    r"|follow ?up|followed|fu|futime|survival|censor\w*|death|dead|died|tte|recurrence|relapse"
    r"|conver(ted|ter|sion)|stroke|tia|a?symptomatic|(time|days|weeks|months|years) (to|until))\b"
    r"|^(y|group|time|duration|os|pfs|dfs|rfs)( (time|days|months|years))?$"
)
_VIEWS = {
    "longitudinal": re.compile(r"l|ls|lax|long(itudinal| axis)?|sag(ittal)?"),
    "transverse": re.compile(r"t|ts|sax|trv|trans(verse|versal)?|axial|short( axis)?|cross.*"),
}


@lru_cache(maxsize=1024)
def folded(text: str) -> str:
    """What two spellings of one value have in common: `Stroke` is `stroke`, and `1.0` is `1`."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", plain)


def side_key(side: str) -> str:
    """What two spellings of one side have in common: `L` is `left`."""
    return {"l": "left", "lt": "left", "r": "right", "rt": "right"}.get(folded(side), folded(side))


@lru_cache(maxsize=1024)
def view_key(view: str) -> str:
    """What two spellings of one view have in common: `LAX` is `longitudinal`."""
    plain = words(view).removesuffix(" view")
    return next((name for name, forms in _VIEWS.items() if forms.fullmatch(plain)), plain)


def is_identifier(name: str) -> bool:
    """Whether a column is named like an id or a row number."""
    usual = map(name_key, ROLES["id"] + ROLES["patient"])
    return bool(_IDENTIFIER.fullmatch(words(name))) or name_key(name) in usual


def suspicion(name: str) -> str:
    """Why a foreign table's column should be no feature, going by its name; empty if it may be."""
    spaced = words(name)
    if spaced.startswith("diagnostics "):
        return "describes the extraction"
    if is_identifier(name):
        return "named like an index or an id"
    if _OUTCOME.search(spaced):
        return "named like an outcome or a follow-up"
    usual = ROLES["side"] + ROLES["visit"] + ROLES["site"]
    return "named like a side, a visit or a site" if name_key(name) in map(name_key, usual) else ""
