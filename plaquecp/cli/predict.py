"""`plaquecp predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from plaquecp.cli import options


def command(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="A file from `plaquecp train`.")],
    sources: Annotated[
        list[Path],
        Argument(
            metavar="TABLE|SOURCE...", help="A feature table, or folders, scans or case lists."
        ),
    ],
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
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write a printable page for each case here.")
    ] = None,
    masks: options.Masks = None,
    mask_suffix: options.MaskSuffix = None,
    outline: options.Outline = "auto",
    px_per_mm: options.PxPerMm = None,
    normalized: options.Normalized = False,
    jobs: options.Jobs = None,
) -> None:
    """Classify new cases, from their features or their scans."""
    from plaquecp.api.model import load_model
    from plaquecp.api.outputs import checked_output

    checked_output(output, "table", [model_file])
    answers = load_model(model_file).predict(
        sources,
        confidence=confidence,
        sheet=sheet,
        uncertain=uncertain,
        masks=masks,
        mask_suffix=mask_suffix,
        outline=outline,
        px_per_mm=px_per_mm,
        normalized=normalized,
        jobs=jobs,
        output=output or "-",
        report=report,
    )
    failed = answers["error"] != ""
    raise Exit(2 if failed.all() else 1 if failed.any() else 0)
