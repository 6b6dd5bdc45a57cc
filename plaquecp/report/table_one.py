"""Table 1 as rows of text, which the terminal, the page and the exported table share."""

from collections.abc import Sequence
from typing import Any

from pandas import DataFrame

from plaquecp.api.measures import is_minor, measure_of
from plaquecp.evaluation.characteristics import LABEL, Characteristics, Trait, table_one
from plaquecp.report.layout import aligned
from plaquecp.report.page import number

DIFFERENCE = "Standardized difference"


def tables_of(result: Any) -> list[Characteristics]:
    """For any result of a cohort."""
    return table_one(result.cohort, getattr(result, "fixed_model", None))


def page_tables(result: Any) -> dict[str, list[list[str]]]:
    """By what each table is divided, and its rows. The first has a column for all cases too."""
    everyone, classes, *others = tables_of(result)
    return {"class": side_by_side([everyone, classes])} | {each.by: rows(each) for each in others}


def comparison(result: Any) -> str:
    """For the terminal: the cases of the sites or cohorts that a result compares."""
    table = tables_of(result)[-1]
    return f"The cases of each {table.by}\n{aligned(rows(table))}"


def rows(table: Characteristics) -> list[list[str]]:
    """The header, and then the rows."""
    return [["", *table.cases, DIFFERENCE], *([key[1], *row] for key, row in _rows(table).items())]


def side_by_side(tables: Sequence[Characteristics]) -> list[list[str]]:
    """The same for several groupings. The first is that of all cases."""
    gaps = _gaps(tables)
    parts = [_rows(table, gaps) for table in tables]
    header, body = ["Characteristic"], {key: [key[1]] for key in parts[0]}
    for table, part in zip(tables, parts, strict=True):
        names = [
            f"{table.by} {name}" if table.by not in ("", "class") else name for name in table.cases
        ]
        if table.by:
            names.append(DIFFERENCE if table.by == "class" else f"{DIFFERENCE}, by {table.by}")
        header += [f"{table.by} {name}" if name in header else name for name in names]
        for key, row in body.items():
            row += part.get(key, [""] * len(names))[: len(names)]
    return [header, *body.values()]


def frame(tables: Sequence[Characteristics]) -> DataFrame:
    header, *body = side_by_side(tables)
    return DataFrame(body, columns=header)


def _gaps(tables: Sequence[Characteristics]) -> set[str]:
    traits = (trait for table in tables for trait in table.traits)
    return {trait.name for trait in traits if any(c.missing for c in trait.cells.values())}


def _rows(table: Characteristics, gaps: set[str] | None = None) -> dict[tuple[str, str], list[str]]:
    gaps = _gaps([table]) if gaps is None else gaps
    found = {
        ("", name): [*(f"{count:,}" for count in counts.values()), ""]
        for name, counts in (("Patients", table.patients), ("Cases", table.cases))
    }
    for trait in table.traits:
        if not is_minor(trait.name) and (trait.name, table.by) != (LABEL, "class"):
            own = _trait_rows(trait, trait.name in gaps)
            found |= {(trait.name, title): row for title, row in own.items()}
    return found


def _trait_rows(trait: Trait, has_gaps: bool) -> dict[str, list[str]]:
    measure, cells, found = measure_of(trait.name), trait.cells.values(), {}
    for level, difference in trait.differences.items():
        if level:
            title = f"{measure.name}: {level}, n (%)"
            row = [_share(cell.counts[level], cell.known) for cell in cells]
        else:
            title = f"{measure.title}, median (quartiles)"
            ends = ((c.median, c.lower_quartile, c.upper_quartile) for c in cells)
            row = ["{} ({} to {})".format(*(number(x, measure.form) for x in own)) for own in ends]
        row = [text if cell.known else "–" for text, cell in zip(row, cells, strict=True)]
        found[title] = [*row, number(difference, ".2f")]
    if has_gaps:
        missing = (_share(cell.missing, cell.known + cell.missing) for cell in cells)
        found[f"{measure.name}: not known, n (%)"] = [*missing, ""]
    return found


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.0%})" if total else "–"
