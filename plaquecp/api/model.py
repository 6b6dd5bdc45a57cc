"""A model as users hold it."""

from contextlib import ExitStack
from dataclasses import replace
from hashlib import file_digest
from pathlib import Path
from typing import Any

from numpy import ndarray
from pandas import DataFrame

from plaquecp.api.command import command_line
from plaquecp.api.cores import on_cores
from plaquecp.api.extraction import Sources, as_paths
from plaquecp.api.messages import log, public_call, spelled, tell
from plaquecp.api.new_cases import ScanOptions, new_cases, role_columns, with_listed_columns
from plaquecp.api.options import (
    LEARNING,
    Names,
    Prevalence,
    class_prevalence,
    items,
    label_options,
    study_options,
    with_options,
)
from plaquecp.api.outputs import checked_output, opened, study_outputs, write_frame
from plaquecp.api.results import ModelCard, Result, RiskResult, Shown
from plaquecp.api.wording import SIMULATED
from plaquecp.cohort.cohort import Cohort
from plaquecp.errors import InputError
from plaquecp.evaluation.card import card
from plaquecp.evaluation.comparators import comparators
from plaquecp.evaluation.external import validate
from plaquecp.evaluation.follow_up import check_follow_up
from plaquecp.evaluation.risk import validate_risks
from plaquecp.io.atomic import replacing
from plaquecp.io.tables.sheets import TableSource
from plaquecp.models.answering import answer_rows, check_options
from plaquecp.models.answers import Answer, answers_frame, risks_frame
from plaquecp.models.local import calibrated
from plaquecp.models.model import TrainedModel
from plaquecp.models.model_file import read_model, write_model
from plaquecp.models.reading import new_cohort
from plaquecp.pipeline.batch import rows_by_case
from plaquecp.report.forecast import model_prevalence
from plaquecp.report.local import local_lines
from plaquecp.report.sources import source_notes
from plaquecp.report.text import answers_summary, cohort_lines, cohort_notes, model_text


class Model(Shown):
    """A trained conformal predictor, from `train` or `load_model`.

    It knows how its features were made, so it measures new scans in the same way.

    Examples
    --------
    >>> import plaquecp
    >>> table = plaquecp.extract("sample_images/")
    >>> answers = plaquecp.train(table[:50]).predict(table[50:])
    >>> answers.columns[:5].tolist()
    ['id', 'prediction', 'confidence', 'credibility', 'prediction_set']
    """

    def __init__(self, trained: TrainedModel) -> None:
        self.trained = trained
        self.path: Path | None = None
        """The file that it was read from, or last saved to."""
        self.name = "not saved"
        """That file's name and checksum, by which pages tell models apart."""

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels that the model tells apart."""
        return self.trained.classes

    @public_call()
    @with_options(ScanOptions)
    def predict(
        self,
        cases: "TableSource | Sources",
        *,
        confidence: float = 0.95,
        sheet: "TableSource | None" = None,
        uncertain: bool = False,
        same_source: bool = False,
        prevalence: Prevalence = None,
        output: str | Path | None = None,
        report: str | Path | None = None,
        **options: Any,
    ) -> DataFrame:
        """Classify new cases, from their features or their scans.

        Parameters
        ----------
        cases : DataFrame, path or list of paths
            A feature table; or folders, scans or case lists.
        confidence : float
            How often a prediction set should hold the true label.
        sheet : DataFrame or path, optional
            The cases' covariates, patients and visits. By default, their case list.
        uncertain : bool
            For `s3vm`: the cases are like the unlabeled ones, so give scores only.
        same_source : bool
            You know that the cases come from the model's source. By default that is checked, and
            cases that differ get no promise: a set of all labels, and no confidence.
        prevalence : float or dict, optional
            The positive class's share, or those of named classes, among cases like these. By
            default, probabilities are for the model's own.
        output : path, optional
            Also write the answers to this table.
        report : path, optional
            Also write a printable page for each case into this folder.

        Returns
        -------
        pandas.DataFrame
            A row for each case, in their order. One that cannot be predicted says why in `error`.
            A model with a horizon gives `risk`, in place of labels and p-values.
        """

        scans, given = ScanOptions(**options), class_prevalence(prevalence)
        check_options(self.trained, confidence, uncertain)
        output = checked_output(output, "table", [self.path, *_inputs(cases, sheet)])
        if isinstance(cases, DataFrame) and not len(cases):
            return self._frame([Answer()])[:0]
        with on_cores(scans.jobs, scans.scheduler), ExitStack() as stack:
            model, pages = self.trained.at(given), None
            if report:
                from plaquecp.report.cases import case_pages

                pages = stack.enter_context(case_pages(Path(report), model, self.name))
            measure = pages.rows_by_case if pages else rows_by_case
            table = new_cases(model, cases, sheet, scans, output, measure)
            answers = answer_rows(model, table, confidence, uncertain, same_source, bool(pages))
            cautions = model.cautions(confidence, uncertain)
            if model.simulated:
                tell([SIMULATED])
            tell(cautions)
            if any(answer.probability for answer in answers):
                log.info("%s", spelled(model_prevalence(model)))
            elif model.horizon:
                log.info("%s", spelled(f"Risks are of {model.horizon.event} by {model.horizon}."))
            tell(source_notes(answers, all(table.role_text("patient"))))
            summary = spelled(answers_summary(answers, confidence))
            failed = [bool(answer.error) for answer in answers]
            frame = self._frame(answers)
            if output and output.is_file() and all(failed):
                raise InputError(
                    f"no case was predicted, so the earlier {output} is kept\n{summary}"
                )
            if output:
                write_frame(frame, output)
            if pages:
                index = pages.write(table, answers, confidence, cautions)
                log.info("Wrote a page for each case; %s lists them.", spelled(str(index)))
        (log.warning if any(failed) else log.info)("%s", summary)
        return frame

    @public_call()
    @with_options(study_options, ScanOptions, without=LEARNING)
    def validate(
        self,
        cases: "TableSource | Sources",
        *,
        compare: Names = None,
        characteristics: Names = None,
        predictions: str | Path | None = None,
        table_one: str | Path | None = None,
        report: str | Path | None = None,
        **options: Any,
    ) -> Result | RiskResult:
        """Test this model, unchanged, on another labeled cohort.

        A patient with a scan that was used in training is left out.

        Parameters
        ----------
        cases : DataFrame, path or list of paths
            A feature table; or folders, scans or case lists.
        compare : str or list of str, optional
            As in `evaluate`, among the model's own columns. Each is trained on the model's cases.
        characteristics : str or list of str, optional
            Further columns to show in Table 1. They do not become predictors.
        predictions : path, optional
            Also write each case's result to this table.
        table_one : path, optional
            Also write Table 1, with the training cases beside these, to this table.
        report : path, optional
            Also write the study page to this HTML file.

        Returns
        -------
        Result
            As from `evaluate`. Its `guarantee_held` says whether the errors stayed as promised.

        Examples
        --------
        >>> import plaquecp
        >>> table = plaquecp.extract("sample_images/")
        >>> plaquecp.train(table[:40]).validate(table[40:]).metrics.cases
        20
        """
        inputs = [self.path, *_inputs(cases, options.get("labels"))]
        cores = on_cores(options.get("jobs"), options.get("scheduler"))
        with cores, study_outputs(inputs, predictions, table_one, report) as deliver:
            given = class_prevalence(options.get("prevalence"))
            sources = [cases] if isinstance(cases, DataFrame) else as_paths(cases)
            design = {"compare": compare, "characteristics": characteristics}
            command = command_line("validate", [self.path or "MODEL", *sources], options | design)
            asked: dict[str, Any] = {"characteristics": items(characteristics), "command": command}
            model = self.trained.at(given)
            cohort, p = self._cohort(
                cases, options, Path(predictions) if predictions else None, **asked
            )
            compared = comparators(cohort, items(compare))
            result: Result | RiskResult
            if model.horizon:
                result = RiskResult(validate_risks(model, cohort, compared))
            else:
                result = Result(validate(model, cohort, bool(given), p), compared)
            deliver(result)
        return result

    @public_call()
    @with_options(study_options, ScanOptions, without=LEARNING)
    def calibrate(
        self, cases: "TableSource | Sources", *, output: str | Path | None = None, **options: Any
    ) -> "Model":
        """Make a model whose guarantee holds at another site, from some of its labeled cases.

        New cases are then ranked among these. This model's cases are still learned from, if
        they are many more. A model with a horizon gets the site's own scale and level of risk.

        Parameters
        ----------
        cases : DataFrame, path or list of paths
            A feature table; or folders, scans or case lists. Answers at 95% confidence need at
            least 19 patients of each class.
        output : path, optional
            Also save the new model to this file.

        Returns
        -------
        Model

        Examples
        --------
        >>> import plaquecp
        >>> model = plaquecp.train(plaquecp.extract("sample_images/", families="sf"))
        >>> local = model.calibrate("sample_other_site/labeled/")
        >>> set(local.predict("sample_other_site/new/").source_check)
        {'passed'}
        """

        output = checked_output(output, "model", _inputs(cases, options.get("labels")))
        with on_cores(options.get("jobs"), options.get("scheduler")):
            earlier = self.trained.at(class_prevalence(options.get("prevalence")))
            cohort, _ = self._cohort(cases, options, output, with_seen=True)
            model = Model(calibrated(earlier, cohort))
            log.info("%s", spelled("\n".join(cohort_lines(cohort, earlier.method.semi_supervised))))
            tell(local_lines(model.trained))
        if output:
            model.save(output)
        return model

    @public_call()
    def describe(self, *, report: str | Path | None = None) -> ModelCard:
        """The model's card: its cohort, predictors, preparation, performance and limits.

        Parameters
        ----------
        report : path, optional
            Also write the card to this HTML file.

        Returns
        -------
        ModelCard
            It shows itself in a notebook, and holds no value of any one patient.

        Examples
        --------
        >>> import plaquecp
        >>> model = plaquecp.train(plaquecp.extract("sample_images/", families="sf"))
        >>> "60 simulated cases" in model.describe().text()
        True
        """
        with on_cores(jobs=1), opened(checked_output(report, "page", [self.path])) as page:
            found = ModelCard(card(self.trained), self.name)
            if page:
                found.write_page(page)
        return found

    @public_call()
    def save(self, path: str | Path) -> None:
        """Write the model file, which `load_model` and the commands read."""
        checked_output(path, "model", [])
        with replacing(path) as file:
            write_model(self.trained, file)
        self._name_after(Path(path))
        log.info("Wrote %s. It holds the training features.", spelled(str(path)))

    def text(self) -> str:
        """What the model is, in a few lines."""

        return model_text(self.trained)

    def _name_after(self, path: Path) -> None:
        if path.is_file():
            with path.open("rb") as file:
                digest = file_digest(file, "sha256").hexdigest()
            self.path, self.name = path, f"{path.name} (SHA-256 {digest[:8]})"

    def _frame(self, answers: list[Answer]) -> DataFrame:
        if self.trained.horizon:
            return risks_frame(answers)
        positive, scored = self.trained.training.positive, self.trained.method.semi_supervised
        return answers_frame(answers, self.classes, positive, scored=scored)

    def _cohort(
        self,
        cases: "TableSource | Sources",
        options: dict[str, Any],
        output: Path | None,
        with_seen: bool = False,
        **asked: Any,
    ) -> tuple[Cohort, ndarray | None]:
        """Labeled cases from elsewhere, read as `predict` reads them; and maybe their p-values."""

        scans = ScanOptions.taken_from(options)
        request = replace(label_options(options), **asked)
        if isinstance(cases, DataFrame) and request.labels is None:
            named = {**self.trained.columns, **request.columns}
            cases = with_listed_columns(cases, [*role_columns(named), *request.characteristics])
        table = new_cases(self.trained, cases, request.labels, scans, output)
        cohort = new_cohort(self.trained, table, request, with_seen)
        p = check_follow_up(cohort, self.trained)
        if self.trained.simulated:
            tell([SIMULATED])
        tell(cohort_notes(cohort))
        return replace(cohort, request=request), p


def _inputs(cases: "TableSource | Sources", sheet: "TableSource | None") -> list[object]:
    return [sheet] if isinstance(cases, DataFrame) else [*as_paths(cases), sheet]


@public_call()
def load_model(path: str | Path) -> Model:
    """Read a model of this or an earlier release. Nothing in the file is run.

    Parameters
    ----------
    path : path
        A file from `Model.save` or `plaquecp train`.

    Returns
    -------
    Model

    Examples
    --------
    >>> import plaquecp
    >>> plaquecp.train(plaquecp.extract("sample_images/")).save("plaques.model")
    >>> plaquecp.load_model("plaques.model").classes
    ('asymptomatic', 'symptomatic')
    """
    model = Model(read_model(path))
    model._name_after(Path(path))
    return model
