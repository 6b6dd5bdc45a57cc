"""The page and the figures of an agreement between two readers."""

import math
from typing import BinaryIO

import numpy as np
from matplotlib.figure import Figure

from plaquecp.api.measures import MEASURES, family_title, measure_of
from plaquecp.columns import PLAQUE_TYPE
from plaquecp.evaluation.agreement import Agreement
from plaquecp.gathering import gathered
from plaquecp.report.charts import GUIDE, chart_url, dots, drawing, label, panels, strips
from plaquecp.report.page import number, render
from plaquecp.report.palette import BLUE, GRAY, INK
from plaquecp.stats.reliability import FEWEST, GRADES

_MOST_PANELS = 12


def write_agreement_page(file: BinaryIO, result: Agreement) -> None:
    same_type = None
    for feature, values in zip(result.features, result.values, strict=True):
        if feature.name == PLAQUE_TYPE and feature.cases:
            same_type = np.count_nonzero(values[:, 0] == values[:, 1]), feature.cases
    render(
        file,
        "agreement",
        title=" and ".join(result.tables),
        simulated=result.simulated,
        result=result,
        grades=GRADES,
        charts={name: chart_url(chart) for name, chart in agreement_figures(result).items()},
        plotted=[(measure_of(f.name), f) for f in (result.features[p] for p in _plotted(result))],
        clinical=any(feature.name in MEASURES for feature in result.features),
        same_type=same_type,
    )


def agreement_figures(result: Agreement) -> dict[str, Figure]:
    figures = {"icc": _icc(result)}
    if places := _plotted(result):
        figures["bland_altman"] = _bland_altman(result, places)
    return figures


def _plotted(result: Agreement) -> list[int]:
    """The clinical measures that are quantities; without any, the first features."""
    features = result.features
    places = [place for place, feature in enumerate(features) if feature.cases >= FEWEST]
    clinical = [
        p for p in places if features[p].name in MEASURES and features[p].name != PLAQUE_TYPE
    ]
    return clinical or places[:_MOST_PANELS]


def _icc(result: Agreement) -> Figure:
    families = gathered((family_title(each.family), each.icc.value) for each in result.features)
    with drawing(0.9 + 0.27 * len(families), result.simulated) as chart:
        axes, rows = chart.subplots(), [np.maximum(values, 0) for values in families.values()]
        strips(axes, list(families), rows, [BLUE] * len(rows))
        marks = list(GRADES.values())[1:]
        for mark in marks:
            axes.axvline(mark, **GUIDE)
        axes.set(xlim=(-0.01, 1.01), xticks=[0, 0.25, *marks, 1], xlabel="ICC(2,1)")
    return chart


def _bland_altman(result: Agreement, places: list[int]) -> Figure:
    across = min(3, len(places))
    with drawing(0.5 + 2.15 * math.ceil(len(places) / across), result.simulated) as chart:
        chart.set_layout_engine("constrained", h_pad=0.09)
        for axes, place in zip(panels(chart, len(places), across), places, strict=True):
            feature, measure = result.features[place], measure_of(result.features[place].name)
            times = 100 if measure.form.endswith("%") else 1
            first, second = times * result.values[place].T
            lines = zip(vars(feature.limits).values(), ("-", "--", "--"), strict=True)
            for found, dashes in lines:
                axes.axhspan(times * found.low, times * found.high, color=GRAY, alpha=0.13, lw=0)
                axes.axhline(times * found.value, color=INK, linestyle=dashes, linewidth=0.9)
            dots(axes, (first + second) / 2, second - first, BLUE)
            axes.set_title(
                label(f"{measure.title}, %" if times == 100 else measure.title, 30), size=9.5
            )
            axes.set_xlabel(f"Mean of the two (ICC {number(feature.icc.value, '.3f')})", size=8.5)
            axes.set_ylabel("Second less first", size=8.5)
            axes.locator_params(nbins=5)
    return chart
