"""Results as text for a terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.predictors import Predictors
from plaquecp.evaluation.comparisons import Comparisons
from plaquecp.evaluation.confounders import Confounder
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.hazards import Circumstance
from plaquecp.evaluation.metrics import CONFIDENCES, Discrimination, Metrics
from plaquecp.evaluation.paper import Grid, PaperTables
from plaquecp.gathering import gathered
from plaquecp.models.answers import Answer
from plaquecp.models.method import Method
from plaquecp.models.model import TrainedModel
from plaquecp.models.scores import resembled
from plaquecp.phrases import counted, listed
from plaquecp.report import external, table_one
from plaquecp.report.forecast import forecast_rows, model_prevalence, study_prevalence
from plaquecp.report.layout import aligned, columns_table, estimate_text
from plaquecp.report.patients import patients_caution
from plaquecp.stats.intervals import Estimate

GRID_CAUTION = (
    "* The best mean of accuracy and the three certainties. It was picked on these same cases, "
    "so its figures are optimistic. Errors of pooled leave-one-out p-values match their level "
    "by construction, and are no evidence of validity."
)

_WIDTH = 100


def evaluation_text(result: Evaluation, comparisons: Comparisons | None = None) -> str:
    cohort, method = result.cohort, result.method
    rivals = {method.name: result.metrics}
    if result.supervised:
        rivals["supervised SVM"] = result.supervised
    blocks = [
        paragraphs([*cohort_lines(cohort, method.semi_supervised), method_line(method)]),
        f"{external.design(result.external)} (95% intervals)\n" + _discrimination(rivals),
        *(f"Prediction sets of {name}\n{_levels(metrics)}" for name, metrics in rivals.items()),
        f"Probabilities and predictive values\n{aligned(forecast_rows(result.forecast))}",
        paragraphs([study_prevalence(result)]),
    ]
    if comparisons:
        blocks.append(f"Comparison with other predictors\n{_comparisons(comparisons)}")
    if outside := result.external:
        blocks.append(table_one.comparison(result))
        table = aligned(external.side_by_side(outside))
        blocks.append(f"{external.side_by_side_title(outside)}\n{table}")
        blocks.insert(0, paragraphs(external.verdicts(outside)))
    if method.semi_supervised and not cohort.labeled.all():
        like = Counter(resembled(score, cohort) for score in result.scores[~cohort.labeled])
        shares = " and ".join(f"{like[label]} resemble {label}" for label in cohort.classes)
        blocks.append(f"Of the unlabeled cases, {shares}. They get a score, not a confidence.")
    if later := result.foresight:
        table = _discrimination({"s3vm": later.semi_supervised, "supervised SVM": later.supervised})
        cases = counted(later.supervised.cases, "unlabeled case")
        blocks.append(f"Later outcomes of {cases}, foretold at the first visit\n{table}")
    if result.trends:
        rows = [[t.group, str(t.plaques), estimate_text(t.slope, "+.3g")] for t in result.trends]
        table = aligned([["group", "plaques", "mean slope"], *rows])
        blocks.append(f"Change in score per {cohort.time_unit}, over serial scans\n{table}")
    return "\n\n".join([*blocks, paragraphs(confounder_lines(result.confounders))]).rstrip()


def paper_text(result: PaperTables) -> str:
    return "\n\n".join(
        [
            paragraphs(cohort_lines(result.cohort)[:-1]),
            *(table for grid in result.grids for table in _paper_tables(grid)),
            paragraphs([GRID_CAUTION]),
            paragraphs(confounder_lines(result.confounders)),
        ]
    ).rstrip()


def cohort_lines(cohort: Cohort, uses_unlabeled: bool = False) -> list[str]:
    """The flow of cases and, last, the predictors."""
    flow, sizes = cohort.flow, cohort.sizes
    rows = counted(flow.rows, "simulated row" if cohort.simulated else "row")
    lines = [f"Table: {cohort.source}, {rows}"]
    if caution := patients_caution(cohort):
        lines.append(f"Caution: {caution}")
    for reason, rows_out in gathered((out.reason, out) for out in flow.excluded).items():
        ids, first = listed((out.id for out in rows_out), 5), rows_out[0]
        why = f". {first.id}: {first.detail}" if first.detail else ""
        lines.append(f"Left out: {counted(len(rows_out), 'row')} {reason} ({ids}){why}")
    if merged := [len(exam.rows) for exam in cohort.exams if len(exam.rows) > 1]:
        lines.append(
            f"Averaged: {sum(merged):,} rows into {counted(len(merged), 'case')}, each one "
            "plaque at one visit (plaque, view and visit columns keep pictures apart)"
        )
    for reason, count in cohort.unlabeled_counts.items():
        heading = "Unlabeled" if uses_unlabeled else "Left out"
        lines.append(f"{heading}: {counted(count, 'case')}, {reason}")
    if uses_unlabeled:
        pool = counted(int(cohort.pool.sum()), "first visit")
        lines.append(f"Unlabeled pool: {pool} of patients with no label")
    classes = ", ".join(
        f"{size:,} {label}{' (positive)' if label == cohort.positive else ''}"
        for label, size in zip(cohort.classes, sizes, strict=True)
    )
    patients = counted(cohort.labeled_patients, "patient")
    lines.append(f"Labeled: {counted(sum(sizes), 'case')} of {patients}: {classes}")
    return [*lines, _predictors_line(cohort.predictors, cohort.recipe is not None)]


def method_lines(model: TrainedModel) -> list[str]:
    """The method, and what its probabilities or risks are of."""
    if horizon := model.horizon:
        return [f"Method: a Bayesian Cox model of the risk of {horizon.event} by {horizon}"]
    return [method_line(model.method), model_prevalence(model)]


def method_line(method: Method) -> str:
    given = [f"{name}={value}" for name, value in method.parameters.items() if value is not None]
    rule = "pooled" if method.pooled else "label-conditional"
    return f"Method: {', '.join([method.name, *given])}; {rule} p-values"


def model_text(model: TrainedModel) -> str:
    training, sizes = model.training, model.training.sizes
    classes = ", ".join(f"{size:,} {name}" for name, size in zip(model.classes, sizes, strict=True))
    cases = counted(sum(sizes), "simulated case" if model.simulated else "case")
    predictors = _predictors_line(training.predictors, model.recipe is not None)
    return paragraphs([f"A model of {cases}: {classes}", predictors, *method_lines(model)])


def _predictors_line(predictors: Predictors, by_family: bool) -> str:
    features, covariates = predictors.features, predictors.covariates
    if not features:
        return f"Predictors: {listed(c.name for c in covariates)}; no features"
    names = dict.fromkeys(f.partition("_")[0] for f in features) if by_family else features
    line = f"Predictors: {counted(len(features), 'feature')} ({listed(names, 12)})"
    return line + (f" and {listed(c.name for c in covariates)}" if covariates else "")


def cohort_notes(cohort: Cohort) -> list[str]:
    """What a user should know about how the files were read."""
    flow = cohort.flow
    unmatched = (
        ("the table", "the label sheet", flow.only_in_table),
        ("the label sheet", "the table", flow.only_in_sheet),
    )
    return [
        *cohort.notes,
        *(
            f"{counted(len(ids), 'id')} in {here} but not in {there}: {listed(ids, 20)}."
            for here, there, ids in unmatched
            if ids
        ),
    ]


def confounder_lines(tested: Sequence[Confounder]) -> list[str]:
    """A warning for each suspect, or else what was checked."""
    warnings = [
        f"Warning: {found.name} alone predicts the label, with a balanced accuracy of "
        f"{found.balanced_accuracy:.0%} against {found.chance:.0%} by chance "
        f"(p = {found.p_value:.2g}). The results may reflect how the scans were taken or stored, "
        "not the plaques."
        for found in tested
        if found.suspect
    ]
    return warnings or _cleared(tested)


def circumstance_lines(tested: Sequence[Circumstance]) -> list[str]:
    """The same, where there is a horizon."""
    warnings = [
        f"Warning: the rate of events differs by {found.name} (p = {found.p_value:.2g}). The "
        "results may reflect how the scans were taken or stored, not the plaques."
        for found in tested
        if found.suspect
    ]
    return warnings or _cleared(tested)


def _cleared(tested: Sequence[Confounder | Circumstance]) -> list[str]:
    names = listed(found.name for found in tested)
    return [f"No confounder was found among: {names}."] if tested else []


def answers_summary(answers: Sequence[Answer], confidence: float) -> str:
    """How many cases were predicted, and why others were not."""
    failed = gathered((answer.error, answer.id) for answer in answers)
    done, sizes = len(failed.pop("", [])), [len(answer.prediction_set) for answer in answers]
    lines = [f"Predicted {done:,} of {counted(len(answers), 'row')}."]
    if any(sizes):
        lines[0] += f" At {confidence * 100:g}% confidence, {sizes.count(1):,} are certain."
    lines += [f"Failed: {listed(ids, 3)}: {why}" for why, ids in list(failed.items())[:5]]
    if len(failed) > 5:
        lines.append("The error column has the other reasons.")
    return "\n".join(lines)


def _discrimination(rivals: dict[str, Discrimination] | dict[str, Metrics]) -> str:
    def cells(found: Discrimination) -> dict[str, str]:
        rows = {"accuracy": estimate_text(found.accuracy)}
        if found.sensitivity and found.specificity and found.auc:
            rows["sensitivity"] = estimate_text(found.sensitivity)
            rows["specificity"] = estimate_text(found.specificity)
            rows["AUC"] = estimate_text(found.auc, ".3f")
        if len(found.recall) > 2:
            rows |= {f"recall of {c}": estimate_text(value) for c, value in found.recall.items()}
            rows |= {
                f"AUC of {c}": estimate_text(value, ".3f") for c, value in found.class_auc.items()
            }
        return rows

    return aligned(columns_table("", {name: cells(found) for name, found in rivals.items()}))


def _comparisons(comparisons: Comparisons) -> str:
    rows = [["predictors", "AUC", "gain with all predictors", "certainty at 95%"]]
    for place, each in enumerate(comparisons.variants):
        gain = estimate_text(each.gain, "+.3f") if place else ""
        certain = estimate_text(each.metrics.levels[0].certainty)
        rows.append([each.name, estimate_text(each.auc, ".3f"), gain, certain])
    return aligned(rows)


def _levels(metrics: Metrics) -> str:
    rows = [["confidence", "cases", "certainty", "error"]]
    for level in metrics.levels:
        for place, (name, sets) in enumerate([("all", level), *level.by_class.items()]):
            heading = "" if place else f"{level.confidence:.0%}"
            rows.append([heading, name, estimate_text(sets.certainty), estimate_text(sets.error)])
    return aligned(rows)


def _paper_tables(grid: Grid) -> tuple[str, str]:
    best = [comparison.best for comparison in grid.comparisons]
    levels = [f"{what} {c:.0%}" for what in ("certain", "error") for c in CONFIDENCES]
    rows = [["predictor", "setting", "accuracy", *levels]]
    for line in grid.settings:
        found = line.metrics
        sets = [getattr(level, what) for what in ("certainty", "error") for level in found.levels]
        setting = f"{line.setting} {'*' if line in best else ''}".strip()
        rows.append([line.predictor, setting, *_percents([found.accuracy, *sets])])
    beside = [["predictor", "setting", "form", "accuracy", "true negative", "true positive"]]
    for each in grid.comparisons:
        for form, calls in (("plain", each.plain), ("conformal", each.best.metrics)):
            rates = _percents([calls.accuracy, calls.specificity, calls.sensitivity])
            beside.append([each.best.predictor, each.best.setting, form, *rates])
    return (
        f"Table {grid.table}. Conformal predictors on {grid.features} "
        f"({counted(grid.columns, 'feature')})\n{aligned(rows)}",
        f"Table {grid.table + 1}. Plain and conformal classifiers on {grid.features}, "
        f"at the marked settings\n{aligned(beside)}",
    )


def _percents(estimates: Iterable[Estimate | None]) -> list[str]:
    return [f"{estimate.value:6.1%}" for estimate in estimates if estimate]


def paragraphs(lines: Iterable[str]) -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, lines))
