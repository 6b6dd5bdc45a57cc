"""`plaquecp extract`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from plaquecp.api.messages import log, spelled
from plaquecp.cli import options
from plaquecp.columns import FAMILIES, FAMILY_SETS
from plaquecp.pipeline.job import Job


def command(
    sources: options.Sources,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .csv, .tsv, .xlsx or .parquet file.  [default: CSV on standard output]",
        ),
    ] = None,
    families: Annotated[
        str | None,
        Option(
            metavar="LIST",
            help=f"Some of {', '.join([*FAMILIES, *FAMILY_SETS])}. Without this option: default, "
            "which is all but coarse and around. To add one: default,coarse.",
        ),
    ] = None,
    masks: options.Masks = None,
    mask_suffix: options.MaskSuffix = None,
    outline: options.Outline = "auto",
    grow: Annotated[
        int | None,
        Option(metavar="PIXELS", help="Move every outline out, or in if negative."),
    ] = None,
    px_per_mm: options.PxPerMm = None,
    normalized: options.Normalized = False,
    settings: options.SettingsFile = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    resume: Annotated[
        bool, Option("--resume", help="Keep the unchanged cases of an interrupted run to FILE.")
    ] = False,
) -> None:
    """Measure a study's outlined plaques into a feature table."""
    from plaquecp.api.extraction import measure_study

    job = Job.of(families, settings, outline, px_per_mm, normalized)
    summary = measure_study(
        sources, job, masks, mask_suffix, grow, jobs, scheduler, output or "-", resume
    )
    log.info("%s", spelled(str(summary)))
    raise Exit(summary.exit_status)
