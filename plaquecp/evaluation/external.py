"""Results on cases from elsewhere: a fixed model on another cohort, or each site held out."""

from dataclasses import dataclass, replace

import numpy as np

from plaquecp.cohort.cohort import Cohort
from plaquecp.errors import InputError
from plaquecp.evaluation.evaluate import Evaluation, summed_up, training_truth, truth_of
from plaquecp.evaluation.guarantee import Guarantee, guarantee
from plaquecp.evaluation.metrics import Metrics, Truth
from plaquecp.models.method import Method, Probabilities
from plaquecp.models.model import TrainedModel
from plaquecp.phrases import listed

MOST_PARTS = 50
UNKNOWN_PATIENTS = (
    "A model holds no ids. It knows a training patient by the measurements of a training scan, and "
    "not by a new scan or by covariates. Any such patients here make the results too good."
)


@dataclass(frozen=True, eq=False)
class Fold:
    """A model, and the exams that it is asked about. It knows none of their patients."""

    name: str
    model: TrainedModel
    exams: np.ndarray
    """A Boolean for each exam of the cohort."""


@dataclass(frozen=True)
class Part:
    """Some labeled cases and their results, to set beside others."""

    name: str
    cases: int
    patients: int
    classes: dict[str, int]
    metrics: Metrics
    guarantee: Guarantee


@dataclass(frozen=True, eq=False)
class External:
    """How an evaluation differs from holding out one patient at a time."""

    column: str
    """The column whose values were held out in turn. Empty where one fixed model was validated."""
    folds: tuple[Fold, ...]
    parts: tuple[Part, ...]
    """Each value of the column; or the training cohort, on held-out patients, and then this one."""
    guarantee: Guarantee
    """Over all cases of the cohort."""

    @property
    def held(self) -> bool:
        """Whether the guarantee held overall, and for each part that was held out."""
        parts = self.parts if self.column else ()
        return self.guarantee.held and all(part.guarantee.held for part in parts)

    def predict(self, cohort: Cohort) -> tuple[np.ndarray, Probabilities]:
        """The p-values and probabilities of the same design, for a cohort with other predictors."""
        model, chosen = self.folds[0].model, cohort.predictors
        if self.column:
            folds = _site_models(cohort, model.method, self.column)
        else:
            fewer = model.using(chosen.features, [each.name for each in chosen.covariates])
            folds = [replace(self.folds[0], model=fewer)]
        return _predictions(cohort, folds)


def validate(
    model: TrainedModel, cohort: Cohort, weighted: bool = False, p: np.ndarray | None = None
) -> Evaluation:
    """Predict a cohort from `new_cohort` with that model.

    If `weighted`, its cases count as if they had the model's prevalence. `p` is the model's
    p-values for them, if those are known already.
    """
    folds = [Fold(cohort.source, *each) for each in model.serving(cohort.sites)]
    p = p if model.sites is None else None  # A site's own model gives others.
    return _evaluation(cohort, folds, model.prevalence if weighted else None, fixed=model, known=p)


def site_folds(cohort: Cohort, column: str) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each of `cohort.sites`: its exams, and those of the patients who have none there."""
    names = cohort.site_names(f"--hold-out {column}")
    if not 1 < len(names) <= MOST_PARTS:
        raise InputError(
            f"{cohort.source}: --hold-out needs from 2 to {MOST_PARTS} values, and {column} has "
            f"{len(names)} ({listed(names, 3)}). Name a column of sites or periods."
        )
    sites = {name: cohort.sites == name for name in names}
    return {
        name: (own, ~np.isin(cohort.patients, cohort.patients[own])) for name, own in sites.items()
    }


def hold_out(cohort: Cohort, method: Method, column: str) -> Evaluation:
    """Predict each of `cohort.sites` from the other patients."""
    given = method.shares(method.training(cohort)) if method.prevalence else None
    return _evaluation(cohort, _site_models(cohort, method, column), given, column)


def _site_models(cohort: Cohort, method: Method, column: str) -> list[Fold]:
    folds = []
    for name, (own, others) in site_folds(cohort, column).items():
        rest = cohort.only(others)
        if scarce := rest.scarce_classes:
            raise InputError(
                f"{cohort.source}: without {column} {name}, fewer than two patients are "
                f"{listed(scarce)}, so it cannot be held out. Join it to another, or leave it out."
            )
        folds.append(Fold(name, TrainedModel.train(rest, method), own))
    return folds


def _predictions(
    cohort: Cohort, folds: list[Fold], known: np.ndarray | None = None
) -> tuple[np.ndarray, Probabilities]:
    """The p-values and the probabilities, with a row for each labeled exam."""
    p = np.empty((cohort.labeled.sum(), len(cohort.classes)))
    tables = np.empty((3, *p.shape))
    for fold in folds:
        own, rows = fold.exams[cohort.labeled], (fold.exams & cohort.labeled)[cohort.owners]
        asked = cohort.values[rows], cohort.owners[rows]
        p[own] = fold.model.p_values(*asked) if known is None else known[own]
        tables[:, own] = fold.model.probabilities(p[own])
    return p, Probabilities(*tables)


def _evaluation(
    cohort: Cohort,
    folds: list[Fold],
    prevalence: np.ndarray | None,
    column: str = "",
    fixed: TrainedModel | None = None,
    known: np.ndarray | None = None,
) -> Evaluation:
    method, truth = folds[0].model.method, truth_of(cohort, cross_validated=bool(column))
    p, probabilities = _predictions(cohort, folds, known)
    if fixed:
        parts = [training_part(fixed), _part("this cohort", cohort, cohort.labeled, p, method)]
    else:
        parts = [_part(fold.name, cohort, fold.exams & cohort.labeled, p, method) for fold in folds]
    scores = None
    if method.semi_supervised:
        scores = np.full(len(cohort.exams), np.nan)
        for fold in folds:
            scores[fold.exams] = fold.model.scorer.decision_function(cohort.means[fold.exams])
    procedure = folds[0].model.classifier.procedure_
    return replace(
        summed_up(cohort, method, truth, p, probabilities, prevalence, scores, procedure),
        notes=(UNKNOWN_PATIENTS,) if fixed else (),
        external=External(column, tuple(folds), tuple(parts), guarantee(truth, p, method.pooled)),
    )


def _part(name: str, cohort: Cohort, exams: np.ndarray, p: np.ndarray, method: Method) -> Part:
    """Some labeled exams of a cohort. `p` has a row for every labeled exam."""
    own = cohort.only(exams)
    truth = truth_of(own, cross_validated=False)
    return _summary(name, truth, p[exams[cohort.labeled]], method)


def training_part(model: TrainedModel) -> Part:
    """A model's own cases, each with its patient held out."""
    return _summary("training cohort", training_truth(model.training), model.held_out, model.method)


def _summary(name: str, truth: Truth, p: np.ndarray, method: Method) -> Part:
    sizes = np.bincount(truth.labels, minlength=len(truth.classes)).tolist()
    return Part(
        name,
        len(p),
        len(set(truth.patients)),
        dict(zip(truth.classes, sizes, strict=True)),
        truth.metrics(p),
        guarantee(truth, p, method.pooled),
    )
