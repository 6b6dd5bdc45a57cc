"""`plaquecp review`."""

import sys
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from plaquecp.cli import options
from plaquecp.cli.output import refuse_to_overwrite
from plaquecp.cli.progress import with_progress
from plaquecp.cli.report_file import report_file
from plaquecp.pipeline.job import Job


def command(
    sources: options.Sources,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.html", help="The page to write.")
    ],
    masks: options.Masks = None,
    mask_suffix: options.MaskSuffix = None,
    outline: options.Outline = "auto",
    px_per_mm: options.PxPerMm = None,
    normalized: options.Normalized = False,
    settings: options.SettingsFile = None,
    jobs: options.Jobs = None,
) -> None:
    """Make a contact sheet, to check a study's outlines by eye."""
    from plaquecp.io.studies.finding import find_cases
    from plaquecp.pipeline.batch import map_cases
    from plaquecp.pipeline.summary import Summary
    from plaquecp.report.review import cards_of, write_review

    job = Job.of(None, settings, outline, px_per_mm, normalized)
    refuse_to_overwrite(output, [*sources, *filter(None, [settings])])
    title = sources[0].resolve().name + f" and {len(sources) - 1} more" * (len(sources) > 1)
    with report_file(output) as file:
        assert file
        study = find_cases(sources, masks=masks, mask_suffix=mask_suffix)
        summary = Summary(study)
        with closing(map_cases(partial(cards_of, job=job), study.cases, jobs)) as done:
            cards = chain.from_iterable(with_progress(done, len(study.cases), "Reviewing"))
            flagged = write_review(file, cards, summary, job, title)
    print(f"{summary}\nWrote {output}, with {flagged} flagged.", file=sys.stderr)
    raise Exit(summary.exit_status)
