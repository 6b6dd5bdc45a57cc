"""The options of every command that reads scans."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from plaquecp.pipeline.job import OutlineMode

Sources = Annotated[list[Path], Argument(metavar="SOURCE...", help="Folders, scans or case lists.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file from `plaquecp train`.")]
Cases = Annotated[
    list[Path],
    Argument(metavar="TABLE|SOURCE...", help="A feature table, or folders, scans or case lists."),
]
Masks = Annotated[
    Path | None, Option("--masks", metavar="DIR", help="A folder of masks or outline files.")
]
MaskSuffix = Annotated[
    str | None,
    Option("--mask-suffix", metavar="S", help="What a mask's name adds to its scan's name."),
]
Outline = Annotated[
    OutlineMode,
    Option(
        "--outline",
        help="For pictures with no outline file: find a cut-out's edge, take every pixel above 0,"
        " or take the whole picture.",
    ),
]
PxPerMm = Annotated[
    float | None,
    Option(
        "--px-per-mm",
        metavar="X",
        help="The scale, where neither the case list nor the outline file gives one.",
    ),
]
Normalized = Annotated[
    bool, Option("--normalized", help="Scans without references are normalized already.")
]
SettingsFile = Annotated[
    Path | None, Option("--settings", metavar="FILE.toml", help="Parameters of the features.")
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", metavar="N", help="Cores to use.  [default: all]"),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this dask cluster.")]


def scan_options(
    *,
    masks: Masks = None,
    mask_suffix: MaskSuffix = None,
    outline: Outline = "auto",
    px_per_mm: PxPerMm = None,
    normalized: Normalized = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """How a model's new cases are read, where they come as scans."""
