"""Who the cases are: the numbers of a paper's Table 1."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.exams import averaged
from plaquecp.cohort.follow_up import Horizon
from plaquecp.cohort.predictors import Covariate, Predictors
from plaquecp.columns import PLAQUE_TYPE
from plaquecp.evaluation.external import MOST_PARTS
from plaquecp.models.model import TrainedModel

LABEL = "Outcome class"


@dataclass(frozen=True, eq=False)
class Sample:
    """Labeled cases, with a value of each trait or else NaN."""

    patients: np.ndarray
    traits: Mapping[str, np.ndarray]
    levels: Mapping[str, tuple[str, ...]]
    """Of the traits that are categories, whose values are places in these."""

    def __getitem__(self, cases: np.ndarray) -> "Sample":
        traits = {name: values[cases] for name, values in self.traits.items()}
        return Sample(self.patients[cases], traits, self.levels)


@dataclass(frozen=True)
class Cell:
    """One trait in one group."""

    known: int
    missing: int
    counts: dict[str, int]
    """Of each level of a category."""
    median: float = math.nan
    lower_quartile: float = math.nan
    upper_quartile: float = math.nan
    mean: float = math.nan
    sd: float = math.nan


@dataclass(frozen=True)
class Trait:
    name: str
    cells: dict[str, Cell]
    differences: dict[str, float]
    """Standardized, and the largest between two groups: of each level, or of a number under ""."""


@dataclass(frozen=True)
class Characteristics:
    """Groups of cases side by side."""

    by: str
    cases: dict[str, int]
    patients: dict[str, int]
    traits: tuple[Trait, ...]


def table_one(cohort: Cohort, model: TrainedModel | None = None) -> list[Characteristics]:
    """All cases; by class; by site, where there are several; and beside a `model`'s own cases."""
    sample, sites = cohort_sample(cohort), cohort.sites[cohort.labeled]
    labels = enumerate(sample.levels[LABEL])
    classes = {name: sample[sample.traits[LABEL] == place] for place, name in labels}
    tables = [_compared("", {"all": sample}), _compared("class", classes)]
    if 1 < len(names := sorted(set(sites))) <= MOST_PARTS:
        groups = {name or "not given": sample[sites == name] for name in names}
        tables.append(_compared(cohort.request.hold_out or "site", groups))
    if model:
        tables.append(_compared("cohort", {"training": model_sample(model), "validation": sample}))
    return tables


def cohort_sample(cohort: Cohort) -> Sample:
    columns = {Covariate(LABEL): cohort.labels[:, None]}
    if follow_up := cohort.follow_up:
        name = _follow_up(cohort.horizon) if cohort.horizon else follow_up.column
        columns[Covariate(name)] = follow_up.times[:, None]
    columns |= cohort.characteristics
    columns |= _measured(cohort.predictors, cohort.values, cohort.clinical, cohort.owners)
    classes = class_names(cohort.classes, cohort.positive, cohort.horizon)
    return _sample(cohort.patients, columns, classes)[cohort.labeled]


def model_sample(model: TrainedModel) -> Sample:
    training, each = model.training, model.training.first_rows
    columns = {Covariate(LABEL): training.labels[each, None]}
    if model.horizon and model.times is not None:
        columns[Covariate(_follow_up(model.horizon))] = model.times[each, None]
    columns |= _measured(training.predictors, training.values, model.clinical, training.exams)
    classes = class_names(model.classes, training.positive, model.horizon)
    return _sample(training.patients[each], columns, classes)


def class_names(
    classes: tuple[str, ...], positive: str | None, horizon: Horizon | None
) -> tuple[str, ...]:
    """With a horizon, in place of a bare yes and no."""
    if not horizon:
        return classes
    return tuple(horizon.event if name == positive else "event-free" for name in classes)


def _follow_up(horizon: Horizon) -> str:
    return f"Follow-up, {horizon.unit}s" if horizon.unit else "Follow-up"


def _measured(
    predictors: Predictors,
    values: np.ndarray,
    clinical: Mapping[str, np.ndarray],
    owners: np.ndarray,
) -> dict[Covariate, np.ndarray]:
    """Each exam's covariates and clinical measures, as blocks of columns."""
    places = {name: place for place, name in enumerate(predictors.columns)}
    blocks = {c: values[:, [places[name] for name in c.columns]] for c in predictors.covariates}
    blocks |= {Covariate(name): each[:, None] for name, each in clinical.items()}
    return {c: averaged(block, owners) for c, block in blocks.items() if not np.isnan(block).all()}


def _sample(
    patients: np.ndarray, columns: Mapping[Covariate, np.ndarray], classes: tuple[str, ...]
) -> Sample:
    traits, levels = {}, {}
    for column, block in columns.items():
        name, values = column.name, block[:, 0].astype(float)
        if column.levels:
            values = np.where(np.isnan(values), np.nan, block.argmax(axis=1))
            levels[name] = column.levels
        elif name == PLAQUE_TYPE:
            values, levels[name] = values.round() - 1, tuple("1234")
        elif not name.startswith("clinical_") and np.isin(values[~np.isnan(values)], (0, 1)).all():
            levels[name] = "0", "1"
        traits[name] = values
    return Sample(patients, traits, levels | {LABEL: classes})


def _compared(by: str, groups: Mapping[str, Sample]) -> Characteristics:
    first, *others = groups.values()
    traits = []
    for name in first.traits:
        levels = first.levels.get(name, ())
        if all(name in each.traits and each.levels.get(name, ()) == levels for each in others):
            cells = {group: _cell(each.traits[name], levels) for group, each in groups.items()}
            traits.append(Trait(name, cells, _differences(list(cells.values()), levels)))
    return Characteristics(
        by,
        {group: len(each.patients) for group, each in groups.items()},
        {group: len(set(each.patients.tolist())) for group, each in groups.items()},
        tuple(traits),
    )


def _cell(values: np.ndarray, levels: tuple[str, ...]) -> Cell:
    known = values[~np.isnan(values)]
    counts = {level: int((known == place).sum()) for place, level in enumerate(levels)}
    numbers = []
    if len(known) and not levels:
        numbers = [*np.quantile(known, [0.5, 0.25, 0.75]), known.mean()]
        numbers.append(known.std(ddof=1) if len(known) > 1 else math.nan)
    return Cell(len(known), len(values) - len(known), counts, *map(float, numbers))


def _differences(cells: list[Cell], levels: tuple[str, ...]) -> dict[str, float]:
    """A difference of means over the root of the two groups' mean variance (Austin, 2009)."""
    cells = [cell for cell in cells if cell.known]
    moments = {"": [(cell.mean, cell.sd**2) for cell in cells]}
    if levels:
        shares = {level: [cell.counts[level] / cell.known for cell in cells] for level in levels}
        moments = {level: [(p, p * (1 - p)) for p in own] for level, own in shares.items()}
    return {
        level: max(
            (
                abs(a - b) / math.sqrt((u + v) / 2)
                for (a, u), (b, v) in combinations(own, 2)
                if u + v > 0
            ),
            default=math.nan,
        )
        for level, own in moments.items()
    }
