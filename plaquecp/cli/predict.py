"""`plaquecp predict`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from plaquecp.cli import options
from plaquecp.cli.output import refuse_to_overwrite
from plaquecp.cli.study_options import tell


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
    from plaquecp.cli.new_cases import case_list, feature_table, measured_like
    from plaquecp.cohort.table import read_columns
    from plaquecp.io.studies.finding import find_cases
    from plaquecp.models.answers import write_answers
    from plaquecp.models.model_file import load_model
    from plaquecp.pipeline.job import Job
    from plaquecp.report.text import answers_summary

    if output:
        refuse_to_overwrite(output, [model_file, *sources, *filter(None, [sheet])])
    model = load_model(model_file)
    model.check(confidence, uncertain)
    table = feature_table(model, sources)
    sheet = sheet or (None if table else case_list(sources))
    extra = read_columns(sheet, model.columns) if sheet else None
    with ExitStack() as stack:
        pages = None
        if report:
            from plaquecp.report.cases import case_pages

            pages = stack.enter_context(case_pages(report, model))
        if table:
            answers = model.predict_table(table, confidence, sheet=extra, uncertain=uncertain)
            if pages:
                pages.read(table, extra)
        else:
            study = find_cases(sources, masks=masks, mask_suffix=mask_suffix)
            job = Job(outline=outline, px_per_mm=px_per_mm, normalized=normalized)
            rows = measured_like(model, study, job, jobs, pages)
            answers = model.predict(rows, confidence, sheet=extra, uncertain=uncertain)
        cautions = model.cautions(confidence, uncertain)
        tell(["The model was trained on simulated scans."] * model.simulated + cautions)
        write_answers(answers, model.classes, output, scored=model.method.semi_supervised)
        if pages:
            index = pages.write(answers, confidence, cautions)
            print(f"Wrote a page for each case; {index} lists them.", file=sys.stderr)
    print(answers_summary(answers, confidence), file=sys.stderr)
    failed = sum(bool(answer.error) for answer in answers)
    raise Exit(2 if failed == len(answers) else 1 if failed else 0)
