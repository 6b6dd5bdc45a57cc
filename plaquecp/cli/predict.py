"""`plaquecp predict`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from plaquecp.api.options import with_options
from plaquecp.cli.options import Cases, ModelFile, scan_options
from plaquecp.cli.study_options import Prevalence


@with_options(scan_options)
def command(
    model_file: ModelFile,
    sources: Cases,
    *,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write the table here, not to stdout."),
    ] = None,
    confidence: Annotated[
        float, Option(metavar="X", help="How often a prediction set should hold the true label.")
    ] = 0.95,
    sheet: Annotated[
        Path | None,
        Option(
            "--sheet",
            metavar="SHEET",
            help="The cases' covariates, patients and visits.  [default: their case list]",
        ),
    ] = None,
    uncertain: Annotated[
        bool,
        Option(
            "--uncertain", help="s3vm: the cases are like the unlabeled ones; give scores only."
        ),
    ] = False,
    same_source: Annotated[
        bool,
        Option("--same-source", help="Skip the check that cases come from the model's source."),
    ] = False,
    prevalence: Prevalence = None,
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write a printable page for each case here.")
    ] = None,
    **options: Any,
) -> None:
    """Classify new cases, from their features or their scans."""
    from plaquecp.api.model import load_model

    answers = load_model(model_file).predict(
        sources,
        confidence=confidence,
        sheet=sheet,
        uncertain=uncertain,
        same_source=same_source,
        prevalence=prevalence,
        output=output or "-",
        report=report,
        **options,
    )
    failed = answers["error"] != ""
    raise Exit(2 if failed.all() else 1 if failed.any() else 0)
