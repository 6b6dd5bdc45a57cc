"""The `plaquecp` command."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated

import typer

from plaquecp.errors import InputError
from plaquecp.version import __version__

COMMANDS = ("annotate", "extract", "review", "evaluate", "train", "predict", "agreement")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"plaquecp {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Measure carotid plaques in ultrasound scans and classify them with a valid confidence.

    Research software, not a medical device.
    """


app = typer.Typer(
    callback=_options,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in COMMANDS:
    if find_spec(f"plaquecp.cli.{name}"):
        app.command(name)(import_module(f"plaquecp.cli.{name}").command)


def main() -> None:
    """Run the command. Exit 0: all done; 1: some cases failed; 2: nothing could be done."""
    try:
        app(prog_name="plaquecp")
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename or 'the output'}: {error.strerror or error}")
    except MemoryError:
        _fail("out of memory")


def _fail(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    # Python flushes standard output on exit, which fails again on a full disk.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(2)
