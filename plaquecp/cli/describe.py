"""`plaquecp describe`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from plaquecp.cli.options import ModelFile
from plaquecp.cli.output import show
from plaquecp.cli.study_options import Json


def command(
    model_file: ModelFile,
    json: Json = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write the card as a page.")
    ] = None,
) -> None:
    """Print a model's card, which holds no patient's values."""
    from plaquecp.api.model import load_model

    show(load_model(model_file).describe(report=report), json)
