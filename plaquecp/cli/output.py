"""What the commands print."""

from typing import Protocol

from typer import echo

from plaquecp.api.messages import spelled


class Printable(Protocol):
    def text(self) -> str: ...
    def json(self) -> str: ...


def show(result: Printable, as_json: bool) -> None:
    """In UTF-8, like the tables: the locale's encoding may not hold a label."""
    echo(spelled(result.json() if as_json else result.text()).encode())
