"""`plaquecp agreement`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plaquecp.cli.output import refuse_to_overwrite
from plaquecp.cli.report_file import report_file
from plaquecp.cli.study_options import items, show, tell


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
    from plaquecp.evaluation.agreement import compare
    from plaquecp.report.agreement_output import agreement_json, agreement_text, write_agreement

    for path in filter(None, [output, report]):
        refuse_to_overwrite(path, [first, second])
    with report_file(report) as page:
        result = compare(first, second, items(features), id_column)
        tell(result.notes)
        if output:
            write_agreement(result, output)
        if page:
            from plaquecp.report.agreement import write_agreement_page

            write_agreement_page(page, result)
    if str(output) != "-":
        show(agreement_json(result) if json else agreement_text(result))
