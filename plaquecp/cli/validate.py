"""`plaquecp validate`."""

from typing import Any

from plaquecp.api.options import LEARNING, with_options
from plaquecp.cli.options import Cases, ModelFile, scan_options
from plaquecp.cli.output import show
from plaquecp.cli.study_options import (
    Characteristics,
    Compare,
    Json,
    Predictions,
    StudyPage,
    TableOne,
    study_options,
)


@with_options(study_options, scan_options, without=LEARNING)
def command(
    model_file: ModelFile,
    sources: Cases,
    *,
    compare: Compare = None,
    characteristics: Characteristics = None,
    predictions: Predictions = None,
    table_one: TableOne = None,
    json: Json = False,
    report: StudyPage = None,
    **options: Any,
) -> None:
    """Test a model on another labeled cohort, and say whether its guarantee held."""
    from plaquecp.api.model import load_model
    from plaquecp.api.outputs import checked_output

    checked_output(predictions, "table", [model_file])
    checked_output(table_one, "table", [model_file])
    checked_output(report, "page", [model_file])
    model = load_model(model_file)
    options |= {"compare": compare, "characteristics": characteristics}
    options |= {"predictions": predictions, "table_one": table_one, "report": report}
    show(model.validate(sources, **options), json)
