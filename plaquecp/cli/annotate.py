"""`plaquecp annotate`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plaquecp.cli import options
from plaquecp.pipeline.job import Job


def command(
    directory: Annotated[Path, Argument(metavar="DIR", help="A folder of scans.")],
    save_to: Annotated[
        Path | None,
        Option(
            "--save-to",
            metavar="FOLDER",
            help="For a second reader: hide the first reader's outlines, and save here.",
        ),
    ] = None,
    model: Annotated[
        Path | None,
        Option("--model", metavar="MODEL", help="Show this model's prediction for each plaque."),
    ] = None,
    px_per_mm: options.PxPerMm = None,
    normalized: options.Normalized = False,
    settings: options.SettingsFile = None,
    port: Annotated[
        int,
        Option(
            metavar="N",
            min=0,
            max=65535,
            help="The port on 127.0.0.1; 0 for the folder's usual one.",
        ),
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Outline and normalize a folder of scans in the browser."""
    import threading
    import webbrowser

    from plaquecp.annotate.folder import Folder
    from plaquecp.annotate.server import listen
    from plaquecp.pipeline.arrays import measure

    job = Job.of(settings=settings, px_per_mm=px_per_mm, normalized=normalized)
    folder, predictor = Folder(directory, save_to), None
    if model:
        from plaquecp.annotate.predictor import Predictor

        predictor = Predictor(model, job)
    server, address = listen(folder, job, predictor, port)
    print(address, flush=True)
    print("Open this address. Work saves itself; press Ctrl+C when you are done.", file=sys.stderr)
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    # Measuring a dot loads the compiled code before the first outline needs it.
    threading.Thread(target=measure, args=([[1]], [[True]], "clinical"), daemon=True).start()
    server.run()
