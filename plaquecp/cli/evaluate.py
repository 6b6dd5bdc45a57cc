"""`plaquecp evaluate`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from plaquecp.api.options import with_options
from plaquecp.cli.output import show
from plaquecp.cli.study_options import Table, study_options


@with_options(study_options)
def command(
    table: Table,
    *,
    protocol: Annotated[
        Literal["default", "paper"],
        Option(help="paper: Tables 2 to 5 of Lambrou et al. (2012), over their full grids."),
    ] = "default",
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write each case's held-out result to this table.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print JSON in place of text.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write the study page, with its figures.")
    ] = None,
    **options: Any,
) -> None:
    """Test how well features predict labels, on held-out patients."""
    from plaquecp.api.study import evaluate

    show(
        evaluate(table, protocol=protocol, predictions=predictions, report=report, **options), json
    )
