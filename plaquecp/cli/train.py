"""`plaquecp train`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from plaquecp.cli.output import refuse_to_overwrite
from plaquecp.cli.study_options import StudyOptions, tell, with_study_options


@with_study_options
def command(
    study: StudyOptions,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
) -> None:
    """Make a model of a labeled table. It holds the training features, but no ids or paths."""
    from plaquecp.cohort.reading import read_cohort
    from plaquecp.evaluation import confounders
    from plaquecp.models.method import Method
    from plaquecp.models.model import Model
    from plaquecp.models.model_file import save_model
    from plaquecp.report import text

    method = Method(**study.method)
    refuse_to_overwrite(output, study.inputs)
    cohort = read_cohort(study.table, study.request)
    tell(text.cohort_notes(cohort))
    model = Model.train(cohort, method)
    tell(model.classifier.notes_)
    save_model(model, output)
    suspects = [found for found in confounders.check(cohort) if found.suspect]
    lines = [*text.cohort_lines(cohort, method), text.method_line(method)]
    lines += [*text.confounder_lines(suspects), f"Wrote {output}. It holds the training features."]
    print(*lines, sep="\n", file=sys.stderr)
