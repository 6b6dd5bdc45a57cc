"""Keeping a command's output off its own input."""

from collections.abc import Iterable
from pathlib import Path

from plaquecp.errors import InputError


def refuse_to_overwrite(output: Path, inputs: Iterable[Path]) -> None:
    """Stop if `output` is one of `inputs`, or would be taken for the case list of one."""
    for source in inputs:
        if source.is_dir():
            clash = output.stem.lower() == "cases" and output.parent.resolve() == source.resolve()
        else:
            clash = output.is_file() and source.exists() and output.samefile(source)
        if clash:
            raise InputError(f"{output} is read as input; write to another file")
