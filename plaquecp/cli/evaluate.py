"""`plaquecp evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from plaquecp.cli.output import refuse_to_overwrite
from plaquecp.cli.progress import with_progress
from plaquecp.cli.report_file import report_file
from plaquecp.cli.study_options import StudyOptions, show, tell, with_study_options
from plaquecp.errors import InputError


@with_study_options
def command(
    study: StudyOptions,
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
) -> None:
    """Test how well features predict labels, on held-out patients."""
    from plaquecp.cohort.reading import read_cohort
    from plaquecp.evaluation.evaluate import evaluate
    from plaquecp.evaluation.paper import PaperTables, paper_tables
    from plaquecp.models.answers import write_answers
    from plaquecp.models.method import Method
    from plaquecp.report import text
    from plaquecp.report.export import as_json

    method = Method(**study.method)
    fixed = study.method.keys() - {"pooled"} or study.request.covariates or predictions
    if protocol == "paper" and fixed:
        raise InputError(
            "--protocol paper runs its own methods on its own features, so it takes no --method, "
            "--set, --covariates or --predictions."
        )
    for path in filter(None, [predictions, report]):
        refuse_to_overwrite(path, study.inputs)
    with report_file(report) as page:
        cohort = read_cohort(study.table, study.request)
        tell(text.cohort_notes(cohort))
        result = (
            paper_tables(cohort, with_progress) if protocol == "paper" else evaluate(cohort, method)
        )
        tell(result.notes)
        if page:
            from plaquecp.report.study import write_study_page

            write_study_page(page, result, with_progress)
    if isinstance(result, PaperTables):
        show(as_json(result) if json else text.paper_text(result))
        return
    show(as_json(result) if json else text.evaluation_text(result))
    if predictions:
        scored = method.semi_supervised
        write_answers(result.answers(), cohort.classes, predictions, labeled=True, scored=scored)
