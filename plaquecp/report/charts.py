"""What all matplotlib figures share. None touches pyplot, or leaves a setting changed."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from plaquecp.report.page import data_url, number
from plaquecp.report.palette import GRAY, INK, RULE
from plaquecp.stats.intervals import Estimate

WIDTH = 9.0
"""In inches, of a figure across the page, so that text has one size on a page."""

GUIDE: dict[str, Any] = {"color": GRAY, "linewidth": 0.7, "zorder": 1}
MOST_DOTS = 2000
"""More than these are drawn as one picture, which keeps a page small."""

_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "font.sans-serif": ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"],
    "text.parse_math": False,  # A label may hold dollar signs.
    "svg.fonttype": "none",
    "svg.hashsalt": "plaquecp",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GRAY,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], INK),
}


class Chart(Figure):
    """A figure that shows in a notebook even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return _saved(self, format="png", dpi=110)


@contextmanager
def drawing(height: float, simulated: bool, width: float = WIDTH) -> Iterator[Chart]:
    """A figure in the reports' style, whatever the user's own settings are."""
    with style.context(["default", _STYLE]):
        chart = Chart(figsize=(width, height), layout="constrained")
        if simulated:
            chart.suptitle("Simulated data", x=0.995, ha="right", size=8, color=GRAY)
        yield chart


def chart_url(chart: Figure) -> str:
    """The figure as an SVG picture, which a browser can save on its own."""
    return data_url(_saved(chart, format="svg", metadata={"Date": None}), "svg+xml")


def panels(chart: Figure, count: int, across: int, **options: Any) -> list[Axes]:
    """So many panels, row by row."""
    grid = list(chart.subplots(math.ceil(count / across), across, squeeze=False, **options).flat)
    for spare in grid[count:]:
        spare.remove()
    return grid[:count]


def label(text: str, width: int = 34) -> str:
    """Users' text, short enough for a figure and with nothing that SVG cannot hold."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= width else f"{text[: width // 2]}…{text[2 - width // 2 :]}"


def forest(
    axes: Axes, names: Sequence[str], estimates: Sequence[Estimate], colors: Sequence[str]
) -> None:
    """A row for each estimate: its name, a dot on its interval, and its value."""
    for place, (found, color) in enumerate(zip(estimates, colors, strict=True)):
        axes.plot([found.low, found.high], [place, place], color=color, linewidth=1.6)
        axes.plot(found.value, place, "o", color=color, markersize=5.5)
        beside = axes.get_yaxis_transform()
        axes.text(1.02, place, number(found.value, ".2f"), transform=beside, va="center")
    _name_rows(axes, names)
    axes.grid(axis="x")


def dots(axes: Axes, x: np.ndarray, y: np.ndarray, color: str) -> None:
    axes.plot(x, y, "o", color=color, alpha=0.55, ms=4, mew=0, rasterized=len(x) > MOST_DOTS)


def strips(
    axes: Axes, names: Sequence[str], rows: Sequence[np.ndarray], colors: Sequence[str]
) -> None:
    """A row of scattered dots for each name, with a bar at their median."""
    scatter = np.random.default_rng(0)
    for place, (values, color) in enumerate(zip(rows, colors, strict=True)):
        if len(values := values[~np.isnan(values)]):
            dots(axes, values, place + scatter.uniform(-0.23, 0.23, len(values)), color)
            axes.plot(np.median(values), place, "|", color=INK, ms=16, mew=2)
    _name_rows(axes, names)


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [label(name, 44) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _saved(chart: Figure, **options: Any) -> bytes:
    file = io.BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser has more fonts.
        chart.savefig(file, **options)
    return file.getvalue()
