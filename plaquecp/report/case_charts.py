"""A case's page as matplotlib figures. The page itself draws them without it, which is quicker."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from plaquecp.report.charts import drawing, label
from plaquecp.report.page import number
from plaquecp.report.palette import INK
from plaquecp.report.pictures import Pictures
from plaquecp.report.reference import Spectrum, Standing

Groups = Sequence[tuple[str, str]]
_TITLES = {"scan": "Outline", "colored": "Gray levels in color"}


def pictures_figure(pictures: Pictures, simulated: bool) -> Figure:
    with drawing(4.2, simulated) as chart:
        grid = chart.subplot_mosaic("sssccc;LLMMHH")
        for name, image in pictures.images.items():
            axes = grid[name[0]]
            axes.imshow(image.convert("RGB"))
            axes.set_title(_TITLES.get(name, f"{name} image"))
            axes.set_axis_off()
    return chart


def spectra_figure(spectra: Sequence[Spectrum], groups: Groups, simulated: bool) -> Figure:
    with drawing(3, simulated) as chart:
        for axes, each in zip(chart.subplots(1, len(spectra)), spectra, strict=True):
            radii = each.step * np.arange(len(each.own))
            axes.plot(radii, each.own, color=INK, linewidth=1.8, zorder=3)
            for mean, (color, _) in zip(each.means, groups, strict=False):
                axes.plot(radii, mean, color=color, linewidth=1.1)
            axes.set(xlim=(0, radii[-1]), ylim=(0, each.top), xlabel=f"Radius, {each.unit}")
            axes.set(title=f"{each.image}: levels {each.levels}", ylabel="Share of the image")
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        _legend(chart, groups if spectra[0].means else [])
    return chart


def measures_figure(standings: Sequence[Standing], groups: Groups, simulated: bool) -> Figure:
    with drawing(0.7 + 0.62 * len(standings), simulated) as chart:
        grid = chart.subplots(len(standings), squeeze=False)[:, 0]
        for axes, each in zip(grid, standings, strict=True):
            for place, (ends, (color, _)) in enumerate(zip(each.quantiles, groups, strict=False)):
                axes.hlines([place] * 2, ends[:2], ends[:2:-1], color=color, linewidth=[1, 6])
                axes.plot(ends[2], place, "|", color="white", markersize=6)
            axes.axvline(each.value, color=INK, linewidth=2)
            title = f"{each.measure.title}: {number(each.value, each.measure.form)}"
            axes.set_ylabel(label(title, 44), rotation=0, ha="right", va="center")
            axes.set(yticks=[], ylim=(len(groups) - 0.3, -0.7))
            axes.spines["left"].set_visible(False)
        _legend(chart, groups)
    return chart


def _legend(chart: Figure, groups: Groups) -> None:
    entries = [(INK, "this plaque"), *groups]
    lines = [Line2D([], [], color=color, linewidth=2) for color, _ in entries]
    chart.legend(lines, [label(name) for _, name in entries], loc="outside lower center", ncols=4)
