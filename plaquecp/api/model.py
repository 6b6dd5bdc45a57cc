"""A model as users hold it."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from pandas import DataFrame

from plaquecp.api.extraction import Sources, as_paths, find_study
from plaquecp.api.messages import log, public_call, spelled, tell
from plaquecp.api.new_cases import feature_table, measured_study
from plaquecp.api.outputs import checked_output, write_frame
from plaquecp.api.results import Shown
from plaquecp.errors import InputError
from plaquecp.io.atomic import replacing
from plaquecp.io.tables.sheets import TableSource
from plaquecp.models.answers import Answer, answers_frame
from plaquecp.models.model import TrainedModel
from plaquecp.models.model_file import read_model, write_model
from plaquecp.pipeline.batch import rows_by_case
from plaquecp.pipeline.job import Job, OutlineMode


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

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels that the model tells apart."""
        return self.trained.classes

    @public_call()
    def predict(
        self,
        cases: "TableSource | Sources",
        *,
        confidence: float = 0.95,
        sheet: "TableSource | None" = None,
        uncertain: bool = False,
        masks: str | Path | None = None,
        mask_suffix: str | None = None,
        outline: OutlineMode = "auto",
        px_per_mm: float | None = None,
        normalized: bool = False,
        jobs: int | None = None,
        output: str | Path | None = None,
        report: str | Path | None = None,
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
        masks, mask_suffix, outline, px_per_mm, normalized, jobs
            For scans, as in `extract`.
        output : path, optional
            Also write the answers to this table.
        report : path, optional
            Also write a printable page for each case into this folder.

        Returns
        -------
        pandas.DataFrame
            A row for each case, in their order. One that cannot be predicted says why in `error`.
        """
        from plaquecp.report.text import answers_summary

        model = self.trained
        model.check(confidence, uncertain)
        sources = [] if isinstance(cases, DataFrame) else as_paths(cases)
        output = checked_output(output, "table", [*sources, sheet])
        scored = model.method.semi_supervised
        if isinstance(cases, DataFrame) and not len(cases):
            return answers_frame([Answer()], model.classes, scored=scored)[:0]
        table = feature_table(model, cases, sheet)
        with ExitStack() as stack:
            pages = None
            if report:
                from plaquecp.report.cases import case_pages

                pages = stack.enter_context(case_pages(Path(report), model))
            if table is None:
                study = find_study(sources, masks, mask_suffix, output)
                job = Job(outline=outline, px_per_mm=px_per_mm, normalized=normalized)
                measure = partial(pages.rows_by_case if pages else rows_by_case, jobs=jobs)
                table = measured_study(model, sources, study, job, sheet, measure)
            answers = model.answers(table, confidence, uncertain)
            cautions = model.cautions(confidence, uncertain)
            if model.simulated:
                tell(["The model was trained on simulated scans."])
            tell(cautions)
            summary = spelled(answers_summary(answers, confidence))
            failed = [bool(answer.error) for answer in answers]
            frame = answers_frame(answers, model.classes, scored=scored)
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
    def save(self, path: str | Path) -> None:
        """Write the model file, which `load_model` and the commands read."""
        checked_output(path, "model", [])
        with replacing(path) as file:
            write_model(self.trained, file)

    def text(self) -> str:
        """What the model is, in a few lines."""
        from plaquecp.report.text import model_text

        return model_text(self.trained)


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
    return Model(read_model(path))
