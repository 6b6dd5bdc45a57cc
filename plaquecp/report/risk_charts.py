"""The figures of a result with a horizon."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from plaquecp.evaluation.risk import RiskEvaluation
from plaquecp.evaluation.risk_metrics import THIRDS, group_places
from plaquecp.report.charts import GUIDE, drawing, forest, label
from plaquecp.report.forecast_charts import calibration_points
from plaquecp.report.palette import BLUE, GRAY, INK, VERMILION
from plaquecp.report.risk_text import ratio_names, shown_ratios

_LINES = ((BLUE, ":"), (GRAY, "--"), (VERMILION, "-"))
_FARTHEST_RATIO = 16


def risk_figures(result: RiskEvaluation) -> dict[str, Figure]:
    simulated = result.cohort.simulated
    figures = {"kaplan_meier": _kaplan_meier(result)}
    for name, draw in (("calibration", _calibration), ("decision_curve", _decision_curve)):
        with drawing(3.6, simulated, width=4.5) as figures[name]:
            draw(figures[name].subplots(), result)
    if ratios := [each for each in shown_ratios(result) if each.unadjusted.value > 0]:
        with drawing(1 + 0.27 * len(ratios), simulated) as figures["hazard_ratios"]:
            axes = figures["hazard_ratios"].subplots()
            names = ["{} ({})".format(*ratio_names(each)) for each in ratios]
            forest(axes, names, [each.unadjusted for each in ratios], [BLUE] * len(ratios))
            _ratio_axis(axes)
    return figures


def _kaplan_meier(result: RiskEvaluation) -> Figure:
    outcomes, horizon, places = result.outcomes, result.horizon, group_places(result.risks, 3)
    # The last few patients would make the curves leap.
    end = max(horizon.time, np.quantile(outcomes.times, 0.9))
    year = {"month": 12, "week": 52, "day": 365}.get(horizon.unit, 1)
    year = year if end >= 2 * year else 1
    locator = MaxNLocator(8, steps=[1, 2, 5, 10], integer=year > 1)
    ticks = year * np.array(locator.tick_values(0, end / year))
    ticks = ticks[(ticks >= 0) & (ticks <= end)]
    with drawing(4.4, result.cohort.simulated) as chart:
        axes, table = chart.subplots(2, height_ratios=[4, 0.9])
        for row, place in enumerate(shown := np.unique(places)[::-1]):
            some, (color, dashes) = outcomes[places == place], _LINES[place]
            times, risks = some.curve()
            risks = np.append(0, risks[times <= end])
            times = np.array([0, *times[times <= end], min(end, some.times.max())])
            name = f"{THIRDS[place].capitalize()} risk"
            axes.step(
                times, [*risks, risks[-1]], dashes, where="post", color=color, label=name, lw=1.8
            )
            for tick in ticks:
                table.text(tick, row, f"{(some.times >= tick).sum():,}", ha="center", va="center")
        axes.axvline(horizon.time, **GUIDE)
        axes.legend(loc="upper left")
        axes.grid(axis="y")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        unit = f"{horizon.unit.capitalize()}s" if horizon.unit else "Time"
        limits = -0.03 * end, 1.03 * end
        axes.set(xlim=limits, xticks=ticks, xlabel=f"{unit} since the scan", ylim=(0, None))
        axes.set_ylabel(f"Observed risk of {label(result.horizon.event, 24)}")
        table.set_yticks(range(len(shown)), [THIRDS[place].capitalize() for place in shown])
        table.set(xlim=limits, xticks=[], ylim=(len(shown) - 0.5, -0.5), title="Number at risk")
        table.tick_params(length=0)
        table.spines[:].set_visible(False)
    return chart


def _calibration(axes: Axes, result: RiskEvaluation) -> None:
    groups = result.calibration
    calibration_points(axes, [g.mean_risk for g in groups], [g.observed_risk for g in groups])
    axes.set(xlabel=f"Predicted risk by {result.horizon}", ylabel="Observed risk")


def _decision_curve(axes: Axes, result: RiskEvaluation) -> None:
    curve, top = result.decision_curve, result.metrics.observed_risk.value
    axes.plot(curve["threshold"], curve["model"], color=BLUE, linewidth=2, label="Go by the risk")
    axes.plot(curve["threshold"], curve["all"], "--", color=INK, linewidth=1.2, label="Act on all")
    axes.axhline(0, label="Act on none", **GUIDE)
    axes.legend(loc="upper right")
    axes.set(xlim=(0, curve["threshold"][-1]), ylim=(-0.2 * top, 1.1 * top), ylabel="Net benefit")
    axes.set(title="Decision curve", xlabel="Risk at which one would act")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _ratio_axis(axes: Axes) -> None:
    low, high = axes.dataLim.intervalx
    axes.set_xscale("log")
    ticks = 2.0 ** np.arange(-4, 5)
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(
        np.clip(low / 1.1, 1 / _FARTHEST_RATIO, 0.48), np.clip(high * 1.1, 2.1, _FARTHEST_RATIO)
    )
    axes.axvline(1, color=INK, linewidth=0.9)
    axes.set_xlabel("Hazard ratio, unadjusted (above 1: events come sooner)")
