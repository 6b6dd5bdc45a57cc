"""`plaquecp extract`."""

import sys
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from plaquecp.cli import options
from plaquecp.cli.output import refuse_to_overwrite
from plaquecp.cli.progress import with_progress
from plaquecp.columns import FAMILIES, Row
from plaquecp.errors import InputError
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.summary import Summary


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
        Option(metavar="LIST", help=f"Some of {', '.join(FAMILIES)}, texture.  [default: all]"),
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
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this dask cluster.")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Keep the unchanged cases of an interrupted run to FILE.")
    ] = False,
) -> None:
    """Measure a study's outlined plaques into a feature table."""
    from plaquecp.io.atomic import discard_drafts, is_stream
    from plaquecp.io.studies.finding import find_cases
    from plaquecp.io.tables.writing import write_table
    from plaquecp.pipeline.batch import rows_by_case
    from plaquecp.pipeline.journal import Journal

    job = Job.of(families, settings, outline, px_per_mm, normalized)
    if grow is not None:
        job = replace(job, settings=replace(job.settings, outline_grow_px=grow))
    journal, output = None, None if output == Path("-") else output
    if output and not is_stream(output):
        refuse_to_overwrite(output, sources)
        journal = Journal(output, job)
        if resume:
            discard_drafts(output)
    if resume and journal is None:
        raise InputError("--resume needs the file of the interrupted run: add -o FILE")
    study = find_cases(sources, masks=masks, mask_suffix=mask_suffix)

    summary = Summary(study)
    measure = partial(rows_by_case, job=job, jobs=jobs, scheduler=scheduler)
    done = journal.run(study.cases, measure, resume) if journal else measure(study.cases)
    with closing(done):
        # Rows on the terminal would tear a bar apart.
        quiet = output is None and sys.stdout.isatty()
        cases = done if quiet else with_progress(done, len(study.cases), "Measuring")
        rows = summary.watch(chain.from_iterable(cases))
        if journal and output and output.exists():
            rows = _unless_all_failed(rows, summary, output)
        write_table(rows, output, at_least=len(study.cases))
    if journal and resume:
        print(f"Resumed: {journal.reused} cases were measured before.", file=sys.stderr)
    elif journal:
        journal.path.unlink(missing_ok=True)
    print(summary, file=sys.stderr)
    raise Exit(summary.exit_status)


def _unless_all_failed(rows: Iterator[Row], summary: Summary, output: Path) -> Iterator[Row]:
    """A mistyped option must not replace a good table with one of errors."""
    yield from rows
    if not summary.measured:
        print(summary, file=sys.stderr)
        raise InputError(f"no case was measured, so the earlier {output} is kept")
