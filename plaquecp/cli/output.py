"""Keeping a command's output off its own input."""

from collections.abc import Iterable
from pathlib import Path

from plaquecp.errors import InputError


def refuse_to_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Stop if `output` is one of `inputs`, or would be taken for the case list of one."""
    from plaquecp.io.studies.finding import is_sheet

    is_list, folder = output.stem.lower() == "cases", output.parent.resolve()
    for source in inputs:
        if source.is_dir():
            clash = is_list and folder.is_relative_to(source.resolve())
        else:
            # A scan is read with the case list beside it.
            beside = is_list and not is_sheet(source) and folder == source.parent.resolve()
            clash = output.is_file() and source.exists() and (beside or output.samefile(source))
        if clash:
            raise InputError(f"{output} is read as input; write to another file")
