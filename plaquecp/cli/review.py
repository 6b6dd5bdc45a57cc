"""`plaquecp review`."""

from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from plaquecp.api.messages import log, spelled, with_progress
from plaquecp.cli import options
from plaquecp.phrases import listed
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
    from plaquecp.api.extraction import find_study
    from plaquecp.api.outputs import checked_output, opened
    from plaquecp.pipeline.batch import map_cases
    from plaquecp.pipeline.summary import Summary
    from plaquecp.report.review import cards_of, write_review

    job = Job.of(None, settings, outline, px_per_mm, normalized)
    title = listed((source.resolve().name for source in sources), 1)
    with opened(checked_output(output, "page", [*sources, settings])) as file:
        assert file
        study = find_study(sources, masks, mask_suffix, None)
        summary = Summary(study)
        with closing(map_cases(partial(cards_of, job=job), study.cases, jobs)) as done:
            cards = chain.from_iterable(with_progress(done, len(study.cases), "Reviewing"))
            flagged = write_review(file, cards, summary, job, title)
    log.info("%s", spelled(f"{summary}\nWrote {output}, with {flagged} flagged."))
    raise Exit(summary.exit_status)
