"""`plaquecp validate`."""

from typing import Any

from plaquecp.api.options import LEARNING, with_options
from plaquecp.cli.options import Cases, ModelFile, scan_options
from plaquecp.cli.output import show
from plaquecp.cli.study_options import Json, result_options, study_options


@with_options(result_options, study_options, scan_options, without=LEARNING)
def command(model_file: ModelFile, sources: Cases, *, json: Json = False, **options: Any) -> None:
    """Test a model on another cohort: does its guarantee hold?"""
    from plaquecp.api.model import load_model

    show(load_model(model_file).validate(sources, **options), json)
