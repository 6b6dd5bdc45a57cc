"""The `plaquecp` command."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from plaquecp.api.messages import in_command, log, printable
from plaquecp.errors import InputError
from plaquecp.pipeline.garbage import collect_garbage_rarely
from plaquecp.version import __version__

COMMANDS = (
    *("annotate", "extract", "review", "evaluate", "train", "predict"),
    *("validate", "calibrate", "describe", "agreement"),
)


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


@contextmanager
def _speaking_as_a_command() -> Iterator[None]:
    """Messages name flags, and all of them go to standard error."""
    handler, level, token = logging.StreamHandler(), log.level, in_command.set(True)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        in_command.reset(token)
        log.setLevel(level)
        log.removeHandler(handler)
        sys.stdout.flush()


def _without_tracebacks(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            with _speaking_as_a_command():
                command(**arguments)
        except BrokenPipeError:
            _end(141)
        except InputError as error:
            _end(2, str(error))
        except OSError as error:
            _end(2, f"{error.filename or 'the output'}: {error.strerror or error}")
        except MemoryError:
            _end(2, "out of memory")

    return guarded


def _end(status: int, message: str = "") -> None:
    if message:
        print(f"error: {printable(message)}", file=sys.stderr)
    # Python flushes standard output on exit, which would fail again on a full disk or closed pipe.
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)


app = typer.Typer(
    callback=_options,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name in COMMANDS:
    app.command(name)(_without_tracebacks(import_module(f"plaquecp.cli.{name}").command))


def main() -> None:
    """Run the command. Exit 0: all done; 1: some cases failed; 2: nothing could be done."""
    collect_garbage_rarely()
    app(prog_name="plaquecp")
