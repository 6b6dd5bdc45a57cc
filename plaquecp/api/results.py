"""Results as users hold them. Each shows itself as text, JSON, figures and a page.

The views are in `report`. Those that need Jinja or matplotlib load when they are asked for.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Generic, TypeVar

from pandas import DataFrame

from plaquecp.api.messages import public_call, spelled
from plaquecp.api.outputs import checked_output, opened
from plaquecp.cohort.cohort import Cohort
from plaquecp.evaluation.agreement import Agreement
from plaquecp.evaluation.card import Card
from plaquecp.evaluation.comparisons import Comparisons, compare_predictors
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.forecast import Forecast
from plaquecp.evaluation.metrics import Metrics
from plaquecp.evaluation.paper import PaperTables
from plaquecp.evaluation.risk import RiskEvaluation
from plaquecp.evaluation.risk_metrics import RiskMetrics
from plaquecp.models.answers import answers_frame
from plaquecp.report.agreement_output import agreement_frame, agreement_json, agreement_text
from plaquecp.report.text import evaluation_text, paper_text
from plaquecp.spreading import spreader, spreading

if TYPE_CHECKING:
    from matplotlib.figure import Figure


Details = TypeVar("Details")


class Shown(ABC):
    """Something that reads the same on a terminal and in a notebook."""

    @abstractmethod
    def text(self) -> str:
        """What the command prints."""

    def __repr__(self) -> str:
        return spelled(self.text())

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


class Reportable(Shown, Generic[Details]):
    def __init__(self, details: Details) -> None:
        self.details = details

    @abstractmethod
    def write_page(self, file: BinaryIO) -> None: ...

    @public_call()
    def report(self, path: str | Path) -> None:
        """Write the page, with its figures, as one HTML file."""
        with opened(checked_output(path, "page", [])) as file:
            assert file
            self.write_page(file)


class StudyResult(Reportable[Details]):
    @cached_property
    def table_one(self) -> DataFrame:
        """The cases' covariates and clinical measures, worded for a paper: overall, by class, and
        by site or beside a validated model's own. The JSON has the numbers."""
        from plaquecp.report import table_one

        return table_one.frame(table_one.tables_of(self.details))


class Result(StudyResult[Evaluation]):
    """How well labels were predicted for patients that the model had not seen.

    Attributes
    ----------
    details : Evaluation
        All that was found, with the cohort and the method.

    Examples
    --------
    >>> import plaquecp
    >>> result = plaquecp.evaluate(plaquecp.extract("sample_images/", families="clinical"))
    >>> auc = result.metrics.auc
    >>> auc.low < auc.value < auc.high
    True
    >>> result.figures()["roc"].savefig("roc.pdf")
    >>> result.report("study.html")
    """

    def __init__(self, details: Evaluation, compared: Mapping[str, Cohort] | None = None) -> None:
        self.details, self._compared, self._spreader = details, compared, spreader.get()

    @property
    def metrics(self) -> Metrics:
        """`accuracy`, `sensitivity`, `specificity` and `auc`, each a `value` with the `low` and
        `high` end of its 95% interval; and in `levels`, certainty and error at each confidence."""
        return self.details.metrics

    @property
    def forecast(self) -> Forecast:
        """The `calibration`, `decision_curve` and `predictive_values` of each label."""
        return self.details.forecast

    @property
    def guarantee_held(self) -> bool | None:
        """After `validate` or `hold_out`: whether each class's error is within chance of 5%."""
        return self.details.external.held if self.details.external else None

    @cached_property
    def predictions(self) -> DataFrame:
        """Each row's held-out answer: the columns of `Model.predict`, and `label`."""
        found = self.details
        classes, positive = found.cohort.classes, found.cohort.positive
        scored = found.method.semi_supervised
        return answers_frame(found.answers(), classes, positive, labeled=True, scored=scored)

    def text(self) -> str:
        """What `plaquecp evaluate` prints."""
        return evaluation_text(self.details, self.comparisons if self._compared else None)

    def json(self) -> str:
        """What `plaquecp evaluate --json` prints."""
        from plaquecp.report.export import as_json

        return as_json(self.details, self.comparisons)

    def figures(self) -> "dict[str, Figure]":
        """The matplotlib figures of the study page, by name."""
        from plaquecp.report.study_charts import study_figures

        return study_figures(self.details, self.comparisons)

    def write_page(self, file: BinaryIO) -> None:
        from plaquecp.report.study import write_study_page

        write_study_page(file, self.details, self.comparisons)

    @cached_property
    def comparisons(self) -> Comparisons:
        """Comparators as `variants`, the `importance` of predictors, and the `learning_curve`."""
        with spreading(self._spreader):
            return compare_predictors(self.details, self._compared)


class RiskResult(StudyResult[RiskEvaluation]):
    """How well the risk by a horizon was predicted for patients that the model had not seen.

    Attributes
    ----------
    details : RiskEvaluation
        All that was found, such as `risk_groups`, `comparators` and `hazard_ratios`.

    Examples
    --------
    >>> import plaquecp
    >>> table = plaquecp.extract("sample_images/", families="clinical")
    >>> result = plaquecp.evaluate(table, label_column="stroke", horizon=36)
    >>> result.metrics.events, result.metrics.events_by_horizon
    (32, 25)
    """

    @property
    def metrics(self) -> RiskMetrics:
        """`c_index`, `auc`, `brier`, `calibration_slope` and `observed_risk`, each a `value` with
        the `low` and `high` end of its 95% interval."""
        return self.details.metrics

    @cached_property
    def predictions(self) -> DataFrame:
        """Each row's held-out `risk` and `risk_third`, with its `label` and `follow_up`."""
        return self.details.predictions()

    def text(self) -> str:
        """What `plaquecp evaluate --horizon` prints."""
        from plaquecp.report.risk_text import risk_text

        return risk_text(self.details)

    def json(self) -> str:
        """The same as JSON."""
        from plaquecp.report.risk_text import risk_json

        return risk_json(self.details)

    def figures(self) -> "dict[str, Figure]":
        """The matplotlib figures of the study page, by name."""
        from plaquecp.report.risk_charts import risk_figures

        return risk_figures(self.details)

    def write_page(self, file: BinaryIO) -> None:
        from plaquecp.report.risk_page import write_risk_page

        write_risk_page(file, self.details)


class PaperResult(StudyResult[PaperTables]):
    """A study's own Tables 2 to 5 of Lambrou et al. (2012).

    Attributes
    ----------
    details : PaperTables
        Its `grids` hold the metrics of every setting.

    Examples
    --------
    >>> import plaquecp
    >>> table = plaquecp.extract("sample_images/", families="sf")
    >>> [grid.features for grid in plaquecp.evaluate(table, protocol="paper").details.grids]
    ['texture']
    """

    def text(self) -> str:
        """The tables, as the command prints them."""
        return paper_text(self.details)

    def json(self) -> str:
        """The same as JSON."""
        from plaquecp.report.export import as_json

        return as_json(self.details)

    def write_page(self, file: BinaryIO) -> None:
        from plaquecp.report.study import write_paper_page

        write_paper_page(file, self.details)


class AgreementResult(Reportable[Agreement]):
    """How well two readers agree, feature by feature.

    Attributes
    ----------
    details : Agreement
        All that was found, with the paired values.

    Examples
    --------
    >>> import plaquecp
    >>> tables = (plaquecp.extract("sample_images/", families="sf", grow=n) for n in (0, 1))
    >>> list(plaquecp.agreement(*tables).figures())
    ['icc', 'bland_altman']
    """

    @cached_property
    def table(self) -> DataFrame:
        """A row for each feature: its ICC, consistency, bias and limits, with 95% intervals."""
        return agreement_frame(self.details)

    def text(self) -> str:
        """What `plaquecp agreement` prints."""
        return agreement_text(self.details)

    def json(self) -> str:
        """What `plaquecp agreement --json` prints."""
        return agreement_json(self.details)

    def figures(self) -> "dict[str, Figure]":
        """The matplotlib figures of the agreement page, by name."""
        from plaquecp.report.agreement import agreement_figures

        return agreement_figures(self.details)

    def write_page(self, file: BinaryIO) -> None:
        from plaquecp.report.agreement import write_agreement_page

        write_agreement_page(file, self.details)


class ModelCard(Reportable[Card]):
    """What a paper's supplement can say of a model. It holds no value of any one patient.

    Attributes
    ----------
    details : Card
        The cohort, the predictors and their ranges, and the held-out `metrics`.

    Examples
    --------
    >>> import plaquecp
    >>> card = plaquecp.train(plaquecp.extract("sample_images/", families="sf")).describe()
    >>> card.details.patients
    60
    """

    def __init__(self, details: Card, name: str) -> None:
        self.details, self._name = details, name

    def text(self) -> str:
        """What `plaquecp describe` prints."""
        from plaquecp.report.card import card_text

        return card_text(self.details, self._name)

    def json(self) -> str:
        """The same as JSON, with the range of every feature."""
        from plaquecp.report.card import card_json

        return card_json(self.details, self._name)

    def write_page(self, file: BinaryIO) -> None:
        from plaquecp.report.card import write_card_page

        write_card_page(file, self.details, self._name)
