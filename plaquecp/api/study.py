"""The calls that take whole feature tables: `evaluate`, `train` and `agreement`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from numpy import ndarray
from pandas import DataFrame

from plaquecp.api.command import arguments, command_line
from plaquecp.api.cores import on_cores
from plaquecp.api.extraction import CASE_LIST
from plaquecp.api.messages import log, public_call, spelled, tell
from plaquecp.api.model import Model
from plaquecp.api.new_cases import role_columns, with_listed_columns
from plaquecp.api.options import Names, items, study_options, with_options
from plaquecp.api.outputs import checked_output, opened, study_outputs, write_frame
from plaquecp.api.results import AgreementResult, PaperResult, Result, RiskResult
from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.reading import read_cohort
from plaquecp.cohort.request import Request
from plaquecp.errors import InputError
from plaquecp.evaluation import confounders, external, hazards
from plaquecp.evaluation.agreement import compare as compare_tables
from plaquecp.evaluation.comparators import comparators
from plaquecp.evaluation.evaluate import evaluate as evaluate_cohort
from plaquecp.evaluation.follow_up import check_follow_up
from plaquecp.evaluation.paper import paper_tables
from plaquecp.evaluation.risk import evaluate_risks, hold_out_risks
from plaquecp.io.tables.sheets import TableSource
from plaquecp.models.method import Method
from plaquecp.models.model import TrainedModel
from plaquecp.report import text
from plaquecp.report.local import site_lines


@public_call()
@with_options(study_options)
def evaluate(
    table: TableSource,
    *,
    protocol: Literal["default", "paper"] = "default",
    hold_out: str | None = None,
    compare: Names = None,
    characteristics: Names = None,
    predictions: str | Path | None = None,
    table_one: str | Path | None = None,
    report: str | Path | None = None,
    jobs: int | None = None,
    scheduler: Any = None,
    **options: Any,
) -> Result | RiskResult | PaperResult:
    """Test how well features predict labels, with each patient held out in turn.

    Parameters
    ----------
    table : DataFrame or path
        A feature table, from `extract` or from any other tool.
    protocol : {"default", "paper"}
        `paper` gives Tables 2 to 5 of Lambrou et al. (2012), over their full grids.
    hold_out : str, optional
        A column of sites or periods. Each is held out whole in turn, in place of each patient.
    compare : str or list of str, optional
        Other predictors to compare with, such as `["stenosis", "covariates+gsm+area"]`. By default
        GSM, the covariates, and both with area.
    characteristics : str or list of str, optional
        Further columns to show in Table 1. They do not become predictors.
    predictions : path, optional
        Also write each case's held-out result to this table.
    table_one : path, optional
        Also write Table 1, the cases' characteristics, to this table.
    report : path, optional
        Also write the study page to this HTML file.
    jobs : int, optional
        The cores to use for long work. By default, all.
    scheduler : str or dask client or cluster, optional
        A dask cluster to share it with.

    Returns
    -------
    Result
        It shows itself in a notebook. A horizon gives a `RiskResult`, and the paper's protocol a
        `PaperResult`.

    Examples
    --------
    >>> import plaquecp
    >>> result = plaquecp.evaluate(plaquecp.extract("sample_images/"), covariates=["age"])
    >>> result.metrics.cases, len(result.predictions)
    (60, 60)
    """
    request, given = study_options(**options)
    method = Method(**given)
    design = {"protocol": protocol, "hold_out": hold_out, "compare": compare}
    design["characteristics"] = characteristics
    command = command_line("evaluate", [table], options | design)
    request = replace(
        request, hold_out=hold_out, characteristics=items(characteristics), command=command
    )
    if protocol == "paper" and hold_out:
        raise InputError("--protocol paper holds out patients, so it takes no --hold-out.")
    if protocol == "paper" and compare:
        raise InputError("--protocol paper has its own comparisons, so it takes no --compare.")
    if protocol == "paper" and request.horizon:
        raise InputError("--protocol paper classifies labels, so it takes no --horizon.")
    if protocol not in ("default", "paper"):
        raise InputError(f"--protocol is default or paper, not {protocol!r}.")
    if protocol == "paper" and (given.keys() - {"pooled"} or request.covariates or predictions):
        raise InputError(
            "--protocol paper runs its own methods on its own features, so it takes no --method, "
            "--set, --covariates, --prevalence or --predictions."
        )
    inputs: list[object] = [table, request.labels, request.stable]
    with (
        on_cores(jobs, scheduler),
        study_outputs(inputs, predictions, table_one, report) as deliver,
    ):
        cohort, p = _cohort(table, request, method)
        result: Result | RiskResult | PaperResult
        if protocol == "paper":
            result = PaperResult(paper_tables(cohort))
        else:
            compared = comparators(cohort, items(compare), partial(_widened, table, request))
            result = _held_out(cohort, method, hold_out, compared, p)
        deliver(result)
    return result


@public_call()
@with_options(study_options)
def train(
    table: TableSource,
    *,
    by_site: bool = False,
    output: str | Path | None = None,
    jobs: int | None = None,
    **options: Any,
) -> Model:
    """Make a model of a labeled table. It holds the training features, but no ids or paths.

    Parameters
    ----------
    table : DataFrame or path
        A feature table, from `extract` or from any other tool.
    by_site : bool
        Give each site of the site column a guarantee of its own, as `Model.calibrate` would.
        New cases must then name their site.
    output : path, optional
        Also save the model to this file.
    jobs : int, optional
        The cores to use for long work. By default, all.

    Returns
    -------
    Model

    Examples
    --------
    >>> import plaquecp
    >>> plaquecp.train(plaquecp.extract("sample_images/"), features="texture").classes
    ('asymptomatic', 'symptomatic')
    """
    request, given = study_options(**options)
    method = Method(**given)
    output = checked_output(output, "model", [table, request.labels, request.stable])
    with on_cores(jobs):
        cohort, p = _cohort(table, request, method)
        if by_site and cohort.horizon:
            raise InputError("--by-site takes no --horizon. Give each site `plaquecp calibrate`.")
        if by_site and "site" in request.columns:
            cohort = replace(cohort, columns={**cohort.columns, "site": request.columns["site"]})
        model = Model(TrainedModel.train(cohort, method, by_site, p))
        tell(site_lines(model.trained, cohort))
        lines = [
            *text.cohort_lines(cohort, method.semi_supervised),
            *text.method_lines(model.trained),
        ]
        if cohort.horizon:
            warnings = text.circumstance_lines(
                [c for c in hazards.circumstances(cohort) if c.suspect]
            )
        else:
            tell(model.trained.classifier.notes_)
            warnings = text.confounder_lines([c for c in confounders.check(cohort) if c.suspect])
        log.info("%s", spelled("\n".join(lines)))
        for warning in warnings:
            log.warning("%s", spelled(warning))
        if output:
            model.save(output)
    return model


@public_call()
def agreement(
    first: TableSource,
    second: TableSource,
    *,
    features: Names = None,
    id_column: str | None = None,
    output: str | Path | None = None,
    report: str | Path | None = None,
) -> AgreementResult:
    """Compare two readers' tables of the same cases: ICC and limits of agreement.

    Parameters
    ----------
    first, second : DataFrame or path
        The feature tables.
    features : str or list of str, optional
        Families, columns or patterns to compare. By default, all.
    id_column : str, optional
        The column of ids, where it has none of the usual names.
    output : path, optional
        Also write a row for each feature to this table.
    report : path, optional
        Also write a page with Bland-Altman figures to this HTML file.

    Returns
    -------
    AgreementResult

    Examples
    --------
    >>> import plaquecp
    >>> drawn = plaquecp.extract("sample_images/", families="clinical")
    >>> grown = plaquecp.extract("sample_images/", families="clinical", grow=1)
    >>> table = plaquecp.agreement(drawn, grown).table.set_index("feature")
    >>> bool(table.loc["clinical_area_mm2", "bias"] > 0)
    True
    """
    output = checked_output(output, "table", [first, second])
    with opened(checked_output(report, "page", [first, second])) as page:
        result = AgreementResult(compare_tables(first, second, items(features), id_column))
        tell(result.details.notes)
        if output:
            write_frame(result.table, output)
        if page:
            result.write_page(page)
    return result


def _held_out(
    cohort: Cohort,
    method: Method,
    column: str | None,
    compared: dict[str, Cohort],
    p: ndarray | None,
) -> Result | RiskResult:
    if cohort.horizon and column:
        return RiskResult(hold_out_risks(cohort, column, compared))
    if cohort.horizon:
        return RiskResult(evaluate_risks(cohort, compared))
    if column:
        return Result(external.hold_out(cohort, method, column), compared)
    return Result(evaluate_cohort(cohort, method, p), compared)


def _widened(table: TableSource, request: Request, columns: list[str]) -> Cohort:
    """The cohort with further covariates. Its notes have been told already."""
    request = replace(request, covariates=(*request.covariates, *columns))
    return read_cohort(_with_named_columns(table, request), request)


def _with_named_columns(table: TableSource, request: Request) -> TableSource:
    """A DataFrame from `extract` takes what it lacks from its case list."""
    if request.labels is not None:
        return table
    wanted = [*request.covariates, *role_columns(request.columns), request.hold_out]
    wanted += request.characteristics
    return with_listed_columns(table, filter(None, wanted))


def _cohort(table: TableSource, request: Request, method: Method) -> tuple[Cohort, ndarray | None]:
    """Also the held-out p-values of `method`, if the check of follow-up has worked them out."""
    own, table = table, _with_named_columns(table, request)
    if isinstance(own, DataFrame) and isinstance(table, DataFrame) and table.shape != own.shape:
        sheet = arguments({"labels": own.attrs[CASE_LIST]})
        request = replace(request, command=f"{request.command} {sheet}")
    cohort = read_cohort(table, request)
    p = check_follow_up(cohort)
    tell(text.cohort_notes(cohort))
    is_default = replace(method, prevalence={}) == Method()  # The check uses the default method.
    return replace(cohort, request=request), p if is_default else None
