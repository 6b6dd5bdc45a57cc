"""`plaquecp evaluate`."""

from typing import Annotated, Any, Literal

from typer import Option

from plaquecp.api.options import with_options
from plaquecp.cli.output import show
from plaquecp.cli.study_options import (
    Characteristics,
    Compare,
    Json,
    Predictions,
    StudyPage,
    Table,
    TableOne,
    study_options,
)


@with_options(study_options)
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
    compare: Compare = None,
    characteristics: Characteristics = None,
    predictions: Predictions = None,
    table_one: TableOne = None,
    json: Json = False,
    report: StudyPage = None,
    **options: Any,
) -> None:
    """Test how well features predict labels, on held-out patients."""
    from plaquecp.api.study import evaluate

    options |= {"compare": compare, "characteristics": characteristics}
    options |= {"predictions": predictions, "table_one": table_one, "report": report}
    show(
        evaluate(table, protocol=protocol, hold_out=hold_out, **options),
        json,
    )
