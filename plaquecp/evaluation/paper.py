"""The protocol of Lambrou et al. (2012), which gives a study its own Tables 2 to 5."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.columns import TEXTURE
from plaquecp.errors import InputError
from plaquecp.evaluation import confounders
from plaquecp.evaluation.evaluate import truth_of
from plaquecp.evaluation.metrics import Discrimination, Metrics
from plaquecp.models.method import Method
from plaquecp.models.training import Training
from plaquecp.spreading import spread

MAX_CASES = 1000


@dataclass(frozen=True)
class FeatureSet:
    name: str
    prefixes: tuple[str, ...]
    standardize: bool
    spreads: tuple[float, ...]
    neighbors: range
    table: int
    """The paper's number for the grid's table. The comparison is the next."""

    def grid(self) -> Iterator[tuple[str, str, Method]]:
        """Each predictor's name, each of its settings in words, and the method for it."""

        def method(name: str, **parameters: object) -> Method:
            return Method(name, parameters, pooled=True, standardize=self.standardize, pca=0.98)

        for score in ("output", "ratio"):
            for units in range(11):
                yield f"ann ({score})", f"{units} hidden", method("ann", hidden=units, score=score)
        for width in self.spreads:
            yield "svm", f"spread {width:g}", method("svm", spread=width)
        yield "nb", "", method("nb")
        for k in self.neighbors:
            yield "knn", f"k = {k}", method("knn", k=k)


FEATURE_SETS = (
    FeatureSet(
        name="L-image spectrum",
        prefixes=("morph_l_pdf_", "morph_l_cdf_"),
        standardize=False,
        spreads=tuple(hundredths / 100 for hundredths in range(10, 21)),
        neighbors=range(5, 16),
        table=2,
    ),
    FeatureSet(
        name="texture",
        prefixes=tuple(f"{family}_" for family in TEXTURE),
        standardize=True,
        spreads=tuple(map(float, range(1, 11))),
        neighbors=range(20, 31),
        table=4,
    ),
)


@dataclass(frozen=True)
class Setting:
    """One line of a grid."""

    predictor: str
    setting: str
    method: Method
    metrics: Metrics

    @property
    def merit(self) -> float:
        """The mean of accuracy and the three certainties."""
        certainties = [level.certainty.value for level in self.metrics.levels]
        return float(np.mean([self.metrics.accuracy.value, *certainties]))


@dataclass(frozen=True)
class Comparison:
    """A predictor at its best setting, beside the plain classifier inside it."""

    best: Setting
    plain: Discrimination


@dataclass(frozen=True)
class Grid:
    """Two of the paper's tables."""

    features: str
    columns: int
    table: int
    settings: tuple[Setting, ...]
    comparisons: tuple[Comparison, ...]


@dataclass(frozen=True)
class PaperTables:
    cohort: Cohort
    grids: tuple[Grid, ...]
    confounders: tuple[confounders.Confounder, ...]
    notes: tuple[str, ...]


def paper_tables(cohort: Cohort) -> PaperTables:
    """Run every setting on both feature sets."""
    if len(cohort.classes) != 2 or cohort.labeled.sum() > MAX_CASES:
        raise InputError(
            f"{cohort.source}: the paper's protocol takes two classes and at most {MAX_CASES:,} "
            f"cases, not {len(cohort.classes)} and {cohort.labeled.sum():,}. Join classes with "
            "--merge, or use the default protocol."
        )
    grids, notes = [], list[str]()
    for chosen in FEATURE_SETS:
        columns = [c for c in cohort.predictors.features if c.lower().startswith(chosen.prefixes)]
        if columns:
            grids.append(_grid(cohort.using(columns), chosen, notes))
        else:
            notes.append(
                f"The table lacks the {chosen.name} features, so their tables are missing."
            )
    if not grids:
        raise InputError(
            f"{cohort.source}: the paper's protocol needs the texture or morph features of "
            "`plaquecp extract`."
        )
    return PaperTables(cohort, tuple(grids), confounders.check(cohort), tuple(dict.fromkeys(notes)))


def _grid(cohort: Cohort, chosen: FeatureSet, notes: list[str]) -> Grid:
    truth, training, lines = truth_of(cohort), Method().training(cohort), list(chosen.grid())
    settings, each = [], training.first_rows
    results = spread(partial(_tried, training), [method for *_, method in lines], chosen.name)
    for line, (p, own_notes) in zip(lines, results, strict=True):
        settings.append(Setting(*line, truth.metrics(p[each])))
        notes += own_notes
    comparisons = []
    for _, rivals in groupby(settings, lambda line: line.predictor):
        best = max(rivals, key=lambda line: line.merit)
        calls = best.method.plain_calls(training)[each]
        comparisons.append(Comparison(best, truth.discrimination(calls, np.eye(2)[calls])))
    columns = len(cohort.predictors.features)
    return Grid(chosen.name, columns, chosen.table, tuple(settings), tuple(comparisons))


def _tried(training: Training, method: Method) -> tuple[np.ndarray, list[str]]:
    classifier = method.fit(training)
    return classifier.leave_one_out(), classifier.notes_
