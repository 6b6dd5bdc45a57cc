"""The methods paragraph of a study, in the words of a paper."""

import platform
from collections import Counter
from importlib.metadata import version

from plaquecp.cohort.cohort import Cohort
from plaquecp.cohort.gaps import filled_in
from plaquecp.cohort.names import counted
from plaquecp.columns import FAMILIES
from plaquecp.conformal.registry import MEASURES
from plaquecp.evaluation.comparisons import Comparisons
from plaquecp.evaluation.evaluate import Evaluation
from plaquecp.evaluation.paper import PaperTables
from plaquecp.report import external
from plaquecp.report.patients import patients_methods
from plaquecp.settings import Settings
from plaquecp.version import __version__

_LIBRARIES = ("NumPy", "SciPy", "scikit-learn")


def evaluation_methods(result: Evaluation, comparisons: Comparisons) -> str:
    cohort, method = result.cohort, result.method
    patients = len(set(cohort.patients[cohort.labeled]))
    inductive = patients > method.inductive_above
    given = [f"{name} = {value}" for name, value in method.parameters.items() if value is not None]
    baselines = [f"the {variant.name.lower()}" for variant in comparisons.variants[1:]]
    baselines = [name.replace("gsm", "gray-scale median") for name in baselines]
    sentences = [
        *data_sentences(cohort),
        f"Cases were classified by {'inductive' if inductive else 'full'} conformal prediction "
        f"with {'pooled' if method.pooled else 'label-conditional'} p-values and a nonconformity "
        f"measure based on {MEASURES[method.name].description}"
        f"{f' ({_joined(given)})' * bool(given)}.",
        f"It also learned from {counted(int(cohort.pool.sum()), 'unlabeled first visit')}, which "
        "played no part in calibration." * method.semi_supervised,
        external.methods(result.external)
        if result.external
        else "Patients were split into three folds, and each was ranked within its fold by a "
        "measure learned from the other two."
        if inductive
        else "Each patient was held out in turn and predicted as a new one.",
        "In training, one case stood for each patient." * bool(patients < cohort.labeled.sum()),
        "A case's prediction was the label with the largest p-value, and ROC curves ranked cases "
        "by a class's p-value less the largest other.",
        "The 95% confidence intervals are Wilson's for proportions and DeLong's for areas under "
        "the curve and their differences, with the cases of one patient as a cluster.",
        f"The same procedure was run on {_joined(baselines)}." * bool(baselines),
        software(),
    ]
    return " ".join(filter(None, sentences))


def paper_methods(result: PaperTables) -> str:
    sets = [f"{grid.features} ({counted(grid.columns, 'feature')})" for grid in result.grids]
    sentences = [
        *_cases(result.cohort),
        *_preparation(result.cohort),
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
    return [*_cases(cohort), *_preparation(cohort), _predictors(cohort)]


def _cases(cohort: Cohort) -> list[str]:
    sizes = cohort.sizes
    classes = [f"{size:,} {name}" for name, size in zip(cohort.classes, sizes, strict=True)]
    patients = counted(len(set(cohort.patients[cohort.labeled])), "patient")
    noun = "simulated case" if cohort.simulated else "case"
    sentences = [f"We analyzed {counted(sum(sizes), noun)} of {patients}: {_joined(classes)}."]
    if not cohort.names_patients:
        sentences = [f"We analyzed {counted(sum(sizes), noun)}: {_joined(classes)}."]
    sentences += patients_methods(cohort)
    if reasons := Counter(out.reason for out in cohort.flow.excluded):
        why = _joined([f"{count:,} {reason}" for reason, count in reasons.items()])
        sentences.append(f"Of {cohort.flow.rows:,} rows, we left out {reasons.total():,} ({why}).")
    if unlabeled := sum(cohort.unlabeled_counts.values()):
        sentences.append(f"There was no usable label for {counted(unlabeled, 'further case')}.")
    if len(cohort.exams) < len(cohort.values):
        sentences.append("The features of one plaque's pictures at one visit were averaged.")
    if len(cohort.views) > 1:
        sentences.append(f"Each view ({_joined(list(cohort.views))}) was a case of its own.")
    if gaps := filled_in(cohort):
        sentences.append(f"Missing values took their column's median, {gaps}.")
    return sentences


def _preparation(cohort: Cohort) -> list[str]:
    if not (recipe := cohort.recipe):
        return ["The features were measured with other software."]
    settings = Settings.from_changes(recipe.settings)
    blood, wall = settings.normalization_blood_level, settings.normalization_adventitia_level
    levels = f"Gray levels were normalized to {blood:g} for blood and {wall:g} for adventitia"
    if "declared" in cohort.circumstances["normalization"]:
        only = "references" not in cohort.circumstances["normalization"]
        beforehand = "had been normalized beforehand"
        levels = f"Gray levels {beforehand}" if only else f"{levels}, or {beforehand}"
    resampled = recipe.scaled and settings.resampling_px_per_mm
    return [
        f"{levels}." if recipe.normalized else "Gray levels were not normalized.",
        f"Outlined regions were resampled to {settings.resampling_px_per_mm:g} pixels per mm."
        if resampled
        else "Outlined regions were measured at each scan's own resolution.",
        f"Settings other than the defaults were: {recipe.settings}."
        if recipe.settings
        else "Features had their default settings.",
    ]


def _predictors(cohort: Cohort) -> str:
    features, covariates = cohort.predictors.features, cohort.predictors.covariates
    text = f"The predictors were {counted(len(features), 'feature')}"
    if cohort.recipe:
        families = dict.fromkeys(name.partition("_")[0] for name in features)
        words = [FAMILIES[name].words if name in FAMILIES else name for name in families]
        text += f" ({_joined(words)})"
    return text + (f", with {_joined([c.name for c in covariates])}." if covariates else ".")


def software(*others: str) -> str:
    libraries = [f"{name} {version(name)}" for name in (*_LIBRARIES, *others)]
    python = f"Python {platform.python_version()}"
    return f"The analysis used plaquecp {__version__} with {_joined([python, *libraries])}."


def _joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
