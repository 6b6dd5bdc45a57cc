"""`plaquecp calibrate`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from plaquecp.api.options import LEARNING, with_options
from plaquecp.cli.options import Cases, ModelFile, scan_options
from plaquecp.cli.study_options import study_options


@with_options(study_options, scan_options, without=LEARNING)
def command(
    model_file: ModelFile,
    sources: Cases,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    **options: Any,
) -> None:
    """Restore the guarantee at another site, from its own cases."""
    from plaquecp.api.model import load_model
    from plaquecp.api.outputs import checked_output

    checked_output(output, "model", [model_file])
    load_model(model_file).calibrate(sources, output=output, **options)
