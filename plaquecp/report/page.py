"""Filling a template and writing it as one HTML file."""

import math
from base64 import b64encode
from functools import cache
from typing import Any, BinaryIO

from jinja2 import Environment, PackageLoader, StrictUndefined

from plaquecp.api.measures import family_title
from plaquecp.api.wording import SIMULATED, chance, percent_down, short
from plaquecp.io.filenames import printable
from plaquecp.phrases import counted, listed
from plaquecp.report.references import cited
from plaquecp.version import __version__


def render(file: BinaryIO, template: str, **context: Any) -> None:
    """Write a page piece by piece, so that it is never in memory whole. All text is escaped."""
    stream = _environment().get_template(f"{template}.html").stream(context)
    stream.enable_buffering(200)
    for piece in stream:
        file.write(printable(piece).encode())


def data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def number(value: float | None, form: str = "") -> str:
    """A number for reading: by default three digits, and a dash where there is none."""
    if value is None or not math.isfinite(value):
        return "–"
    form = form or (",.0f" if 999.5 <= abs(value) < 1e9 else ".3g")
    text = format(value, form)
    is_zero = not text.strip("+-0.%")
    return text.lstrip("+-") if is_zero else text.replace("-", "−")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("plaquecp.report"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters = number, chance, percent_down, short, counted, listed, family_title, cited
    environment.filters |= {each.__name__: each for each in filters}
    environment.globals |= {"version": __version__, "zip": zip, "SIMULATED": SIMULATED}
    return environment
