"""Keeping only the features that two readers agree on."""

from plaquecp.cohort.request import DEFAULT_ICC, Request
from plaquecp.errors import InputError
from plaquecp.io.tables.grid import name_key
from plaquecp.io.tables.sheets import read_sheet
from plaquecp.phrases import counted, listed


def stable_features(features: list[str], request: Request, notes: list[str]) -> list[str]:
    """Those whose ICC reaches the level, where a table from `agreement` is given."""
    if request.stable is None:
        if request.min_icc is not None:
            raise InputError("--min-icc needs --stable, a table from `plaquecp agreement`.")
        return features
    level = request.icc_level
    if not 0 <= level <= 1:
        raise InputError(f"--min-icc is from 0 to 1, like {DEFAULT_ICC}, not {level:g}.")
    sheet = read_sheet(request.stable, ["feature", "icc"], "the agreement table")
    names, values = sheet.find("feature"), sheet.find("icc")
    if not (names and values):
        raise InputError(
            f"{sheet.path}: --stable needs the columns feature and icc, which "
            "`plaquecp agreement` writes with --output."
        )
    iccs = dict(zip(map(name_key, sheet.text(names)), sheet.numbers([values])[:, 0], strict=True))
    kept = [name for name in features if iccs.get(name_key(name), -1) >= level]
    if unlisted := [name for name in features if name_key(name) not in iccs]:
        notes.append(f"Not used as features ({sheet.path.name} lacks them): {listed(unlisted)}.")
    tally = f"{len(kept):,} of {counted(len(features), 'feature')} have an ICC of {level:g} or more"
    if not kept:
        raise InputError(f"{sheet.path}: {tally}. Check that table, or lower --min-icc.")
    notes.append(f"Stable features: {tally} in {sheet.path.name}, and only those are used.")
    return kept
