"""Which rows of a label sheet speak of which rows of a feature table."""

from collections.abc import Iterable, Mapping

from plaquecp.cohort.cells import find_role, known_text
from plaquecp.cohort.names import folded, is_identifier, side_key, view_key
from plaquecp.errors import InputError
from plaquecp.io.tables.ids import match_ids
from plaquecp.io.tables.sheets import Sheet
from plaquecp.phrases import listed

Matches = list[list[int]]


def join(
    table: Sheet, ids: list[str], sheet: Sheet, named: Mapping[str, str]
) -> tuple[str, Matches]:
    """The sheet's column that names the cases, and the sheet's rows for each of the table's.

    Ids are tried first, then the scans' file names, then patients.
    """
    patients = known_text(table, find_role(table, "patient", named))
    people = find_role(sheet, "patient", named)
    if "id" in named and (usual := sheet.filled(named["id"])):
        columns = [usual]
    else:
        usual = sheet.filled("id")
        # Any text may match an id, but an age would match a number by chance.
        columns = [usual] if usual else []
        columns += [
            column
            for column in sheet.columns
            if not sheet.is_numeric(column) or (not usual and is_identifier(column))
            if not (column == people and any(patients))  # Patient 3 need not be case 3.
        ]
    by_id = _best(ids, sheet, columns)
    images = known_text(table, table.filled("image"))
    by_image = None if by_id and all(by_id[1]) else _best(images, sheet, columns)
    found = by_id or by_image or _best(patients, sheet, filter(None, [people or usual]))
    if not found:
        raise InputError(
            f"{sheet.path}: no column names the cases of {table.path.name} ({listed(ids, 3)}). "
            "Give it an id column, or name one with --id-column."
        )
    column, matches = found
    if by_id and by_image:
        # Several plaques on one scan have ids of their own, and share the scan's row.
        claimed = {row for rows in matches for row in rows}
        spare = ([row for row in rows if row not in claimed] for rows in by_image[1])
        matches = [rows or others for rows, others in zip(matches, spare, strict=True)]
    return column, _narrowed(matches, table, sheet, named)


def _best(names: list[str], sheet: Sheet, columns: Iterable[str]) -> tuple[str, Matches] | None:
    """The column that matches the most names, unless another matches about as many differently."""
    found = {column: match_ids(names, sheet.text(column)) for column in columns if any(names)}
    hits = {column: sum(map(bool, matches)) for column, matches in found.items()}
    if not any(hits.values()):
        return None
    best = max(hits, key=hits.__getitem__)
    if rivals := [c for c in found if 2 * hits[c] > hits[best] and _clash(found[c], found[best])]:
        raise InputError(
            f"{sheet.path}: {listed([best, *rivals])} all look like ids, and they disagree; "
            "name the right one with --id-column."
        )
    return best, found[best]


def _clash(first: Matches, second: Matches) -> bool:
    return any(a and b and set(a).isdisjoint(b) for a, b in zip(first, second, strict=True))


def _narrowed(matches: Matches, table: Sheet, sheet: Sheet, named: Mapping[str, str]) -> Matches:
    """Drop matches of another side or plaque, and choose among several by visit and view."""
    for role, spelled, from_count in (
        ("side", side_key, 1),
        ("plaque", folded, 1),
        ("visit", folded, 2),
        ("view", view_key, 2),
    ):
        ours, theirs = (
            list(map(spelled, known_text(each, find_role(each, role, named))))
            for each in (table, sheet)
        )
        matches = [
            [row for row in rows if theirs[row] in ("", mine)]
            if mine and len(rows) >= from_count
            else rows
            for mine, rows in zip(ours, matches, strict=True)
        ]
    return matches
