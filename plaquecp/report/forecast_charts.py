"""The figures of held-out probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from plaquecp.evaluation.comparisons import Variant
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.report.charts import GUIDE, WIDTH, drawing, label
from plaquecp.report.palette import BLUE, GRAY
from plaquecp.stats.intervals import Estimate

_HEIGHT = 3.5


def forecast_figures(
    result: Evaluation,
    variants: Sequence[Variant],
    lines: Sequence[dict[str, Any]],
    shown: list[str],
) -> dict[str, Figure]:
    """Two half-width figures, with a row for each of the classes `shown` that is judged."""
    judged, figures = result.forecast.calibration, dict[str, Figure]()
    labels = [name for name in shown if name in judged] or list(judged)[:1]
    for name in ("calibration", "decision_curve"):
        with drawing(_HEIGHT * len(labels), result.cohort.simulated, WIDTH / 2) as chart:
            grid = chart.subplots(len(labels), squeeze=False)[:, 0]
            for axes, outcome in zip(grid, labels, strict=True):
                if name == "calibration":
                    _calibration(axes, result, outcome)
                else:
                    _decision_curve(axes, variants, lines, outcome)
        figures[name] = chart
    return figures


def calibration_points(axes: Axes, predicted: Sequence[float], seen: Sequence[Estimate]) -> None:
    """Observed shares with their intervals, beside the line on which they should lie."""
    value, low, high = np.array([(each.value, each.low, each.high) for each in seen]).T
    axes.plot([0, 1], [0, 1], **GUIDE)
    axes.vlines(predicted, low, high, color=BLUE, linewidth=1.4)
    axes.plot(predicted, value, "o", color=BLUE, markersize=5.5, clip_on=False)
    top = min(1, 1.08 * np.nanmax([*high, *predicted]))
    axes.set(xlim=(0, top), ylim=(0, top), title="Calibration")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))


def _calibration(axes: Axes, result: Evaluation, outcome: str) -> None:
    bins = result.forecast.calibration[outcome].bins
    calibration_points(axes, [each.predicted for each in bins], [each.observed for each in bins])
    axes.set(xlabel=f"Probability of {label(outcome, 24)}", ylabel="Observed share")


def _decision_curve(
    axes: Axes, variants: Sequence[Variant], lines: Sequence[dict[str, Any]], outcome: str
) -> None:
    for variant, line in zip(variants, lines, strict=True):
        curve = variant.forecast.decision_curve[outcome]
        axes.plot(curve.thresholds, curve.net_benefit, label=label(variant.name, 26), **line)
    axes.plot(curve.thresholds, curve.treat_all, color=GRAY, linewidth=1, label="Act on all")
    axes.axhline(0, color=GRAY, linewidth=1, linestyle=(0, (1, 3)), label="Act on none")
    axes.legend(loc="upper right", fontsize=8, borderaxespad=0, labelspacing=0.25)
    share = max(variants[0].forecast.prevalence[outcome], 0.01)
    axes.set(xlim=(0, min(0.9, max(0.2, 5 * share))), ylim=(-0.15 * share, 1.4 * share))
    axes.set(title="Decision curve", ylabel="Net benefit")
    axes.set_xlabel(f"Probability of {label(outcome, 16)} at which one would act")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
