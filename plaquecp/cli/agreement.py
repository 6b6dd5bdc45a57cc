"""`plaquecp agreement`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plaquecp.cli.output import show


def command(
    first: Annotated[Path, Argument(metavar="TABLE", help="One reader's feature table.")],
    second: Annotated[Path, Argument(metavar="TABLE", help="Another's, of the same cases.")],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write a row for each feature to this table; - for CSV in place of text.",
        ),
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON in place of text.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page with Bland-Altman figures.")
    ] = None,
    features: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="Families, columns or patterns to compare.  [default: all]"),
    ] = None,
    id_column: Annotated[str | None, Option(metavar="NAME", help="The column of ids.")] = None,
) -> None:
    """Compare two readers' tables: ICC and limits of agreement."""
    from plaquecp.api.study import agreement

    result = agreement(
        first, second, features=features, id_column=id_column, output=output, report=report
    )
    if str(output) != "-":
        show(result, json)
