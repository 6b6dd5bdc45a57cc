"""`plaquecp evaluate`."""

from typing import Annotated, Any, Literal

from typer import Option

from plaquecp.api.options import with_options
from plaquecp.cli.options import Jobs, Scheduler
from plaquecp.cli.output import show
from plaquecp.cli.study_options import Json, Table, result_options, study_options


@with_options(result_options, study_options)
def command(
    table: Table,
    *,
    protocol: Annotated[
        Literal["default", "paper"],
        Option(help="paper: Tables 2 to 5 of Lambrou et al. (2012), over their full grids."),
    ] = "default",
    hold_out: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Hold out each site or period in turn, not each patient."),
    ] = None,
    json: Json = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    **options: Any,
) -> None:
    """Test how well features predict labels, on held-out patients."""
    from plaquecp.api.study import evaluate

    options |= {"jobs": jobs, "scheduler": scheduler}
    show(evaluate(table, protocol=protocol, hold_out=hold_out, **options), json)
