"""The methods paragraph of a study, in the words of a paper."""

import platform
from collections import Counter
from importlib.metadata import version

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.gaps import filled_in
from plaquecp.cohort.predictors import Predictors
from plaquecp.cohort.recipe import Recipe
from plaquecp.cohort.request import Request
from plaquecp.columns import FAMILIES
from plaquecp.conformal.registry import MEASURES
from plaquecp.evaluation.characteristics import class_names
from plaquecp.evaluation.comparisons import Comparisons
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.paper import PaperTables
from plaquecp.models.method import Method
from plaquecp.models.model import TrainedModel
from plaquecp.phrases import counted, listed
from plaquecp.report import external, study_text
from plaquecp.report.patients import patients_methods
from plaquecp.settings import Settings
from plaquecp.stats.intervals import WIDER
from plaquecp.version import __version__

MOST_NAMED = 12
_PROCEDURES = {
    "full": "full conformal prediction",
    "cross": "cross-conformal prediction, in folds of whole patients",
    "inductive": "inductive conformal prediction",
}
_HELD_OUT = {
    "full": "Each patient was held out in turn, with all plaques, and predicted as a new one.",
    "cross": "Each patient was predicted, with all their plaques, by measures that had not learned "
    "from them.",
    "inductive": "Patients were split into three folds, and each was ranked within its fold by a "
    "measure learned from the other two.",
}
_LIBRARIES = ("NumPy", "SciPy", "scikit-learn")


def evaluation_methods(result: Evaluation, comparisons: Comparisons) -> str:
    baselines = [variant.name for variant in comparisons.variants[1:]]
    sentences = [
        *data_sentences(result.cohort),
        *classifier_sentences(result.method, result.procedure),
        external.methods(result.external) if result.external else _HELD_OUT[result.procedure],
        *local_sentences(result.fixed_model),
        *_probabilities(result),
        *_semi_supervised(result),
        "ROC curves ranked cases by a class's p-value less the largest other.",
        "The 95% confidence intervals are Wilson's for proportions (Wilson 1927) and DeLong's for "
        "areas under the curve and their differences (DeLong et al. 1988), with the cases of one "
        "patient as a cluster.",
    ]
    if result.truth.cross_validated:
        sentences.append(
            "Those of areas, their differences and the shares called right were widened "
            f"{WIDER}-fold, since held-out patients help to predict each other."
        )
    if baselines:
        names = "; ".join(
            name[0].lower() + name[1:] if name[1:2].islower() else name for name in baselines
        )
        sentences.append(f"The model was compared, on the same patients, with: {names}.")
    return " ".join([*sentences, *_further_fits(comparisons), software()])


def _further_fits(comparisons: Comparisons) -> list[str]:
    sentences = []
    if most := comparisons.learned_from:
        sentences.append(
            f"Those were tested in three folds, each learned from up to {most:,} cases."
        )
    if comparisons.importance.groups:
        sample = study_text.sample(comparisons)
        sentences.append(f"Each group of predictors was tried alone and left out{sample}.")
    sentences.append(
        "Single predictors were screened by rank tests with patients as clusters, at 5% after "
        "Bonferroni's correction, and ordered by forward selection."
    )
    if curve := comparisons.learning_curve:
        sizes = _joined([f"{step.patients:,}" for step in curve.steps[:-1]])
        sentences.append(f"A learning curve used random samples of {sizes} patients.")
    return sentences


def classifier_sentences(method: Method, procedure: str) -> list[str]:
    given = [f"{name} = {value}" for name, value in method.parameters.items() if value is not None]
    measure = MEASURES[method.name].description + (f" ({_joined(given)})" if given else "")
    return [
        f"Cases were classified by {_PROCEDURES[procedure]} (Vovk et al. 2005), with "
        f"{'pooled' if method.pooled else 'label-conditional'} p-values and a nonconformity "
        f"measure based on {measure}.",
        "Where a patient gave several cases, a p-value was the larger of two: with patients and "
        "with cases weighted equally.",
        "A case's prediction was the label with the largest p-value, and its set at a confidence "
        "held that label and every other whose p-value exceeded one less the confidence.",
    ]


def local_sentences(model: TrainedModel | None) -> list[str]:
    """Of a model that was calibrated, or trained by site."""
    sentences = []
    if model and (others := model.training.borrowed):
        patients = counted(len(set(others.patients)), "patient")
        sentences.append(
            f"Its training cases were local ones; it also learned from {patients} elsewhere."
        )
    if model and (sites := len(model.site_models)):
        sentences.append(f"Cases of its {sites} sites were each ranked among their own site's.")
    return sentences


def _probabilities(result: Evaluation) -> list[str]:
    sentences = [
        "Probabilities came from a logistic regression on the normal quantiles of other patients' "
        "held-out p-values, with a shrunken slope. They were judged by the Brier score, the "
        "calibration slope and intercept, and net benefit (Vickers and Elkin 2006)."
    ]
    if result.forecast.prevalence_given:
        shares = [f"{100 * share:.3g}% {c}" for c, share in result.forecast.prevalence.items()]
        sentences.append(f"For these, cases were weighted to a prevalence of {_joined(shares)}.")
    return sentences


def _semi_supervised(result: Evaluation) -> list[str]:
    if not result.method.semi_supervised:
        return []
    cohort, sentences = result.cohort, []
    if result.fixed_model:
        pool = counted(len(result.fixed_model.training.pool), "unlabeled case")
        sentences.append(f"In training, the model had also learned from {pool}.")
    else:
        pool = counted(int(cohort.pool.sum()), "first visit")
        sentences.append(
            f"The machine also learned from the patients with no label ({pool}), who played no "
            "part in the p-values' ranks."
        )
    if result.supervised:
        sentences.append("It was compared with the same machine without them.")
    if not cohort.labeled.all():
        sentences.append("Unlabeled cases got its decision value as a score, and no confidence.")
    if later := result.foresight:
        cases = counted(later.supervised.cases, "unlabeled case")
        sentences.append(
            f"For {cases}, the first visit's score of both machines was held against the later "
            "outcome, which neither had learned from."
        )
    if result.trends:
        sentences.append(
            f"Over serial scans, a plaque's change in score per {cohort.time_unit} was its "
            "least-squares slope, and slopes were averaged by group."
        )
    return sentences


def paper_methods(result: PaperTables) -> str:
    sets = [f"{grid.features} ({counted(grid.columns, 'feature')})" for grid in result.grids]
    sentences = [
        *_cases(result.cohort),
        *_preparation(result.cohort),
        *_choice(result.cohort.request),
        f"Following Lambrou et al. (2012), conformal predictors were built on {_joined(sets)}, "
        "from neural networks, support vector machines, naive Bayes and nearest neighbors.",
        "Texture features were standardized and spectra centered, and principal components kept "
        "98% of the variance.",
        "Each patient was held out in turn, and p-values were pooled over the classes.",
        "The marked settings were chosen on the same cases, so their results are optimistic.",
        software(),
    ]
    return " ".join(sentences)


def data_sentences(cohort: Cohort) -> list[str]:
    """The cases, how they were measured, and the predictors."""
    return [
        *_cases(cohort),
        *(_preparation(cohort) if cohort.predictors.features else ()),
        predictors_sentence(cohort.predictors, cohort.recipe is not None),
        *_choice(cohort.request),
    ]


def _cases(cohort: Cohort) -> list[str]:
    sizes = cohort.sizes
    names = class_names(cohort.classes, cohort.positive, cohort.horizon)
    classes = [f"{size:,} {name}" for name, size in zip(names, sizes, strict=True)]
    patients = counted(cohort.labeled_patients, "patient")
    noun = "simulated case" if cohort.simulated else "case"
    sentences = [f"We analyzed {counted(sum(sizes), noun)} of {patients}: {_joined(classes)}."]
    if not cohort.names_patients:
        sentences = [f"We analyzed {counted(sum(sizes), noun)}: {_joined(classes)}."]
    sentences += patients_methods(cohort)
    if reasons := Counter(out.reason for out in cohort.flow.excluded):
        why = _joined([f"{count:,} {reason}" for reason, count in reasons.items()])
        sentences.append(f"Of {cohort.flow.rows:,} rows, we left out {reasons.total():,} ({why}).")
    sentences += _labels(cohort)
    if len(cohort.exams) < len(cohort.values):
        sentences.append("The features of one plaque's pictures at one visit were averaged.")
    if len(cohort.views) > 1:
        sentences.append(f"Each view ({_joined(list(cohort.views))}) was a case of its own.")
    if gaps := filled_in(cohort):
        how = "were filled in" if cohort.horizon else "took their column's median"
        sentences.append(f"Missing values {how}, {gaps}.")
    sentences.append("Groups of cases were compared by standardized differences (Austin 2009).")
    return sentences


def _preparation(cohort: Cohort) -> list[str]:
    return preparation_sentences(cohort.recipe, set(cohort.circumstances.get("normalization", ())))


def preparation_sentences(recipe: Recipe | None, normalizations: set[str]) -> list[str]:
    """`normalizations` are the values of that column, as far as they are known."""
    if not recipe:
        return ["The features were measured with other software."]
    settings = Settings.from_changes(recipe.settings)
    blood, wall = settings.normalization_blood_level, settings.normalization_adventitia_level
    levels = f"Gray levels were normalized to {blood:g} for blood and {wall:g} for adventitia"
    if "references" not in normalizations or "declared" in normalizations:
        only = normalizations == {"declared"}
        beforehand = "had been normalized beforehand"
        levels = f"Gray levels {beforehand}" if only else f"{levels}, or {beforehand}"
    resampled = recipe.scaled and settings.resampling_px_per_mm
    hidden = "Color, calipers and lettering" if recipe.table_version > 1 else "Colored pixels"
    return [
        f"{hidden} that were found within an outline were left out.",
        f"{levels}." if recipe.normalized else "Gray levels were not normalized.",
        f"Outlined regions were resampled to {settings.resampling_px_per_mm:g} pixels per mm."
        if resampled
        else "Outlined regions were measured at each scan's own resolution.",
        f"Settings other than the defaults were: {recipe.settings}."
        if recipe.settings
        else "Features had their default settings.",
    ]


def _labels(cohort: Cohort) -> list[str]:
    request, follow_up = cohort.request, cohort.follow_up
    sentences = [
        f"Cases labeled {_joined(list(olds), 'or')} counted as {new}."
        for new, olds in request.merge.items()
    ]
    if request.unlabeled:
        sentences.append(f"Those labeled {_joined(list(request.unlabeled), 'or')} were unlabeled.")
    if request.min_follow_up is not None and follow_up:
        sentences.append(
            f"A case counted as {follow_up.event_free} only if its follow-up ({follow_up.column}) "
            f"was at least {request.min_follow_up:g}; events counted whenever they occurred."
        )
    if unlabeled := cohort.unlabeled_counts:
        why = "; ".join(f"{count:,} {reason}" for reason, count in unlabeled.items())
        further = counted(sum(unlabeled.values()), "further case")
        sentences.append(f"Not among the labeled cases: {further} ({why}).")
    if unmatched := len(cohort.flow.only_in_sheet):
        sentences.append(f"The label sheet had {counted(unmatched, 'identifier')} without a scan.")
    if len(cohort.classes) == 2 and not cohort.horizon:
        sentences.append(f"The positive class was {cohort.positive}.")
    return sentences


def predictors_sentence(predictors: Predictors, ours: bool) -> str:
    features, parts = predictors.features, []
    if len(features) > MOST_NAMED and ours:
        families = Counter(name.partition("_")[0] for name in features)
        words = (f"{FAMILIES[f].words if f in FAMILIES else f}, {n}" for f, n in families.items())
        parts.append(f"{counted(len(features), 'feature')} ({'; '.join(words)})")
    elif features:
        parts.append(f"{counted(len(features), 'feature')} ({listed(features, MOST_NAMED)})")
    return f"The predictors were {_joined(parts + [c.name for c in predictors.covariates])}."


def _choice(request: Request) -> list[str]:
    sentences = []
    if request.features and request.features != ("none",):
        sentences.append(f"Features were chosen by the names {_joined(list(request.features))}.")
    if request.stable is not None:
        level = request.icc_level
        sentences.append(f"Features needed an ICC of at least {level:g} between two readings.")
    if request.ignore:
        sentences.append(f"Columns named {_joined(list(request.ignore), 'or')} were not used.")
    return sentences


def software(*others: str) -> str:
    libraries = [f"{name} {version(name)}" for name in (*_LIBRARIES, *others)]
    python = f"Python {platform.python_version()}"
    return f"The analysis used plaquecp {__version__} with {_joined([python, *libraries])}."


def _joined(items: list[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
