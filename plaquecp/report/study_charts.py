"""The figures of an evaluation."""

import math
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from plaquecp.evaluation.comparisons import Comparisons, Variant
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.importance import Importance
from plaquecp.evaluation.learning import LearningCurve
from plaquecp.evaluation.metrics import leads
from plaquecp.report.charts import GUIDE, MOST_DOTS, WIDTH, drawing, forest, label, panels, strips
from plaquecp.report.forecast_charts import forecast_figures
from plaquecp.report.page import number
from plaquecp.report.palette import BLUE, INK, class_color
from plaquecp.stats.intervals import Estimate
from plaquecp.stats.roc import roc_band, roc_curve

_LINES: tuple[dict[str, Any], ...] = (
    {"color": "#009e73", "linewidth": 1.2, "linestyle": "-."},
    {"color": "#e69f00", "linewidth": 1.5, "linestyle": "--"},
    {"color": INK, "linewidth": 1.3, "linestyle": ":"},
    {"color": "#cc79a7", "linewidth": 1.3},
    {"color": "#56b4e9", "linewidth": 1.3, "linestyle": (0, (6, 2))},
)
"""Of the comparators. Any further ones are in the tables only."""
_CONFIDENCES = np.arange(50, 100) / 100
_MOST_CLASSES = 6
"""Of more classes than these, the largest get panels."""


def study_figures(result: Evaluation, comparisons: Comparisons) -> dict[str, Figure]:
    variants, simulated = comparisons.variants[: 1 + len(_LINES)], result.cohort.simulated
    figures = {"roc": _roc(result, variants)} if all(result.cohort.sizes) else {}
    figures["levels"] = _levels(result, variants)
    shown = [result.cohort.classes[place] for place in _shown_classes(result)]
    figures |= forecast_figures(result, variants, _lines(variants), shown)
    if comparisons.importance.groups:
        figures["groups"] = _groups(comparisons.importance, simulated)
    if comparisons.learning_curve:
        figures["learning_curve"] = _learning(comparisons.learning_curve, simulated)
    if result.method.semi_supervised:
        figures["scores"] = _scores(result)
    if result.trajectories:
        figures["trajectories"] = _trajectories(result)
    return figures


def _lines(variants: Sequence[Variant]) -> list[dict[str, Any]]:
    return [{"color": BLUE, "linewidth": 2, "zorder": 3}, *_LINES][: len(variants)]


def _shown_classes(result: Evaluation) -> list[int]:
    sizes = np.array(result.cohort.sizes)
    largest = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return sorted(largest[:_MOST_CLASSES].tolist())


def _roc(result: Evaluation, variants: Sequence[Variant]) -> Figure:
    cohort = result.cohort
    if len(cohort.classes) == 2:
        with drawing(3.9, cohort.simulated) as chart:
            left, right = chart.subplots(1, 2, width_ratios=[1.15, 1])
            assert cohort.positive
            _roc_panel(left, result, variants, cohort.classes.index(cohort.positive))
            colors = [line["color"] for line in _lines(variants)]
            forest(right, [v.name for v in variants], [v.auc for v in variants], colors)
            _auc_axis(right, [variant.auc for variant in variants])
            right.set_title("Area under the curve")
            right.set_box_aspect(0.12 + 0.13 * len(variants))
            right.set_anchor("N")
        return chart
    places = _shown_classes(result)
    with drawing(0.2 + 3.1 * math.ceil(len(places) / 3), cohort.simulated) as chart:
        for axes, place in zip(panels(chart, len(places), 3), places, strict=True):
            _roc_panel(axes, result, variants, place)
    return chart


def _roc_panel(axes: Axes, result: Evaluation, variants: Sequence[Variant], place: int) -> None:
    truth, at = result.truth, np.linspace(0, 1, 201)
    name, members = truth.classes[place], truth.labels == place
    band = roc_band(leads(result.p)[:, place], members, truth.patients, at)
    axes.fill_between(at, *band, color=BLUE, alpha=0.14, linewidth=0)
    axes.plot([0, 1], [0, 1], **GUIDE)
    for variant, line in zip(variants, _lines(variants), strict=True):
        area = number(variant.metrics.class_auc[name].value, ".2f")
        curve = roc_curve(leads(variant.p)[:, place], members)
        axes.plot(*curve, label=f"{label(variant.name, 26)}, {area}", **line)
    axes.legend(loc="lower right", fontsize=8.5, borderaxespad=0.1)
    axes.set(xlim=(-0.01, 1), ylim=(0, 1.01), xlabel="1 − specificity", ylabel="Sensitivity")
    axes.set_title(f"Finding {label(name, 24)}")
    axes.set_aspect("equal")


def _auc_axis(axes: Axes, areas: Sequence[Estimate]) -> None:
    axes.axvline(0.5, **GUIDE)
    axes.set_xlim(min(0.45, *(area.low - 0.02 for area in areas)), 1.01)
    axes.set_xlabel("AUC (0.5 is chance)")


def _levels(result: Evaluation, variants: Sequence[Variant]) -> Figure:
    truth, places = result.truth, _shown_classes(result)
    curves = [[truth.level(variant.p, level) for level in _CONFIDENCES] for variant in variants]
    lines = _lines(variants)
    with drawing(5.1, result.cohort.simulated) as chart:
        grid = chart.subplots(2, len(places), sharex=True, sharey="row", squeeze=False)
        for column, place in zip(grid.T, places, strict=True):
            name = truth.classes[place]
            for axes, what in zip(column, ("certainty", "error"), strict=True):
                for variant, levels, line in zip(variants, curves, lines, strict=True):
                    found = [getattr(level.by_class[name], what) for level in levels]
                    value, low, high = np.array([(e.value, e.low, e.high) for e in found]).T
                    axes.plot(_CONFIDENCES, value, label=label(variant.name, 26), **line)
                    if variant is variants[0]:
                        axes.fill_between(_CONFIDENCES, low, high, color=BLUE, alpha=0.14, lw=0)
                axes.grid(axis="y")
                axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            column[1].plot([0.5, 1], [0.5, 0], label="Error allowed", **GUIDE)
            column[1].xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            column[1].set(xlim=(0.5, 1), xlabel="Confidence level")
            column[1].locator_params(axis="x", nbins=5 if len(places) < 4 else 2)
            count = np.count_nonzero(truth.labels == place)
            column[0].set_title(f"{label(name, 84 // len(places) - 4)} ({count})")
        grid[0, 0].set(ylim=(0, 1.03), ylabel="Certain: one label left")
        grid[1, 0].set(ylim=(0, None), ylabel="Error: true label ruled out")
        chart.legend(
            *grid[1, 0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=3 if len(variants) > 4 else 5,
        )
    return chart


def _groups(found: Importance, simulated: bool) -> Figure:
    groups, whole = found.groups, found.all_groups
    assert whole
    names = [f"{label(group.name, 26)} ({group.columns})" for group in groups]
    with drawing(1.2 + 0.28 * len(groups), simulated) as chart:
        left, right = chart.subplots(1, 2, gridspec_kw={"wspace": 0.1})
        forest(left, names, [group.alone for group in groups], [BLUE] * len(groups))
        _auc_axis(left, [group.alone for group in groups])
        left.axvline(whole.value, color=INK, linestyle="--", linewidth=0.9)
        left.set_title("The group alone")
        forest(right, [""] * len(groups), [g.gain for g in groups], [BLUE] * len(groups))
        right.axvline(0, **GUIDE)
        low, high = right.get_xlim()
        right.set_xlim(min(low, -0.02), max(high, 0.02))
        right.set(title="What it adds to the others", xlabel="Gain in AUC")
        right.locator_params(axis="x", nbins=6)
    return chart


def _learning(curve: LearningCurve, simulated: bool) -> Figure:
    sizes = [step.patients for step in curve.steps]
    value, low, high = np.array([astuple(step.auc) for step in curve.steps]).T
    with drawing(2.8, simulated, WIDTH / 2) as chart:
        axes = chart.subplots()
        axes.vlines(sizes, low, high, color=BLUE, linewidth=1, alpha=0.6)
        axes.plot(sizes, value, "o-", color=BLUE, markersize=5.5, linewidth=1.6)
        axes.axhline(0.5, **GUIDE)
        axes.set(xscale="log", xlabel="Patients", ylabel="AUC", title="Learning curve")
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.set_ylim(min(0.47, low.min() - 0.02), 1)
        axes.grid(axis="y")
    return chart


def _group_color(group: str, result: Evaluation) -> str:
    cohort = result.cohort
    name = group if group in cohort.classes else group.removeprefix("later ")
    return class_color(name, cohort.classes, cohort.positive)


def _score_title(result: Evaluation) -> str:
    return f"Score (above 0: more like {label(result.cohort.positive or '', 20)})"


def _scores(result: Evaluation) -> Figure:
    cohort = result.cohort
    groups = np.array(
        [e.label or (f"later {e.later}" if e.later else "unlabeled") for e in cohort.exams]
    )
    shown = cohort.labeled | cohort.baseline
    names = list(dict.fromkeys([*cohort.classes, *sorted(set(groups[shown].tolist()))]))
    with drawing(0.9 + 0.45 * len(names), cohort.simulated) as chart:
        axes, rows = chart.subplots(), [result.scores[shown & (groups == name)] for name in names]
        titles = [f"{label(name)} ({len(row)})" for name, row in zip(names, rows, strict=True)]
        strips(axes, titles, rows, [_group_color(name, result) for name in names])
        axes.axvline(0, **GUIDE)
        axes.set_xlabel(_score_title(result))
    return chart


def _trajectories(result: Evaluation) -> Figure:
    trends, across = result.trends, min(4, len(result.trends))
    with drawing(0.7 + 2.7 * math.ceil(len(trends) / across), result.cohort.simulated) as chart:
        grid = panels(chart, len(trends), across, sharex=True, sharey=True)
        for axes, trend in zip(grid, trends, strict=True):
            paths = [path for path in result.trajectories if path.group == trend.group]
            color = _group_color(trend.group, result)
            lines = [np.column_stack([path.times, path.scores]) for path in paths]
            many = len(lines) > MOST_DOTS
            axes.add_collection(
                LineCollection(lines, colors=color, alpha=0.45, linewidths=0.9, rasterized=many)
            )
            middle = np.mean([line.mean(axis=0) for line in lines], axis=0)
            ends = np.array([0, max(path.times[-1] for path in paths)])
            axes.plot(ends, middle[1] + trend.slope.value * (ends - middle[0]), color=INK, lw=2)
            axes.axhline(0, **GUIDE)
            axes.set_title(f"{label(trend.group, 84 // across)} ({trend.plaques})")
            axes.set_xlabel(f"Since the first scan ({label(result.cohort.time_unit, 16)})")
        grid[0].set_ylabel(_score_title(result), size=8.5)
    return chart
