"""The features as a step of a scikit-learn pipeline."""

import os
import warnings
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from plaquecp.case import Case
from plaquecp.columns import DEFAULT_FAMILIES, Row, split_row
from plaquecp.errors import InputError
from plaquecp.features.registry import feature_names
from plaquecp.io.studies.finding import find_cases, is_sheet
from plaquecp.pipeline.arrays import measure
from plaquecp.pipeline.batch import rows_by_case
from plaquecp.pipeline.job import FamilyNames, Job, OutlineMode, SettingsSource
from plaquecp.pipeline.summary import LISTED

# Clinical sizes are NaN without a scale and a lumen, and most estimators refuse NaN.
_PIPELINE_FAMILIES = tuple(family for family in DEFAULT_FAMILIES if family != "clinical")
_ONE_FORM = (
    "A path is normalized and scaled by what lies beside it, and a pair is not, so their features "
    "differ. Give all plaques in one form."
)


class PlaqueFeatures(TransformerMixin, BaseEstimator):
    """Turn plaques into a row of features each.

    An item of X is the path of a scan with its outline beside it, or an (image, mask) pair of
    paths or of arrays. A path is normalized and scaled as by `plaquecp.extract`, while a pair is
    measured as it is. So `transform` refuses a form that `fit` did not see; `fit` learns no more.

    Parameters
    ----------
    families : str or list of str, optional
        The feature families. By default those of `extract`, less `clinical`.
    px_per_mm, settings, mask_suffix, outline, n_jobs : optional
        As in `plaquecp.extract`.
    errors : {"raise", "nan"}, default="raise"
        If items are refused, name them once all have been tried, or warn and give rows of NaN.

    Examples
    --------
    >>> pair = [[0, 0], [0, 2]], [[True, True], [True, True]]
    >>> features = PlaqueFeatures("sf").set_output(transform="pandas")
    >>> features.fit_transform([pair])["sf_mean"].tolist()
    [0.5]
    """

    def __init__(
        self,
        families: FamilyNames = None,
        *,
        px_per_mm: float | None = None,
        settings: SettingsSource = None,
        mask_suffix: str | None = None,
        outline: OutlineMode = "auto",
        errors: str = "raise",
        n_jobs: int | None = None,
    ) -> None:
        self.families = families
        self.px_per_mm = px_per_mm
        self.settings = settings
        self.mask_suffix = mask_suffix
        self.outline = outline
        self.errors = errors
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> "PlaqueFeatures":
        self._job()
        self.forms_ = _forms(_items(X))
        return self

    def transform(self, X: Any) -> np.ndarray:
        job = self._job()
        items = _items(X)
        forms = _forms(items)
        if unseen := forms - getattr(self, "forms_", forms):
            raise InputError(f"X holds {unseen.pop()}, and `fit` saw none. {_ONE_FORM}")
        table = np.full((len(items), len(feature_names(job.families, job.settings))), np.nan)
        beside = self._cases_by_path([item[0] for item in items if len(item) == 1])
        refused, cases = {}, {}
        for index, item in enumerate(items):
            try:
                if all(map(_is_path, item)):
                    cases[index] = _case(beside, *item)
                else:
                    image, mask = item
                    features = measure(
                        image, mask, job.families, px_per_mm=job.px_per_mm, settings=job.settings
                    )
                    table[index] = list(features.values())
            except InputError as error:
                refused[index] = str(error)
        results = rows_by_case(list(cases.values()), job, self.n_jobs)
        for index, rows in zip(cases, results, strict=True):
            if cause := _refusal(rows):
                refused[index] = cause
            elif len(forms) > 1 and len(items[index]) == 1 and _adjusted(rows[0], job):
                raise InputError(f"X mixes paths and (image, mask) pairs. {_ONE_FORM}")
            else:
                table[index] = split_row(rows[0])[1]
        if refused:
            causes = [f"item {index}: {refused[index]}" for index in sorted(refused)[:LISTED]]
            message = "\n".join([f"{len(refused)} of {len(items)} plaques were refused", *causes])
            if self.errors == "raise":
                raise InputError(message)
            warnings.warn(message, stacklevel=2)
        return table

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        job = self._job()
        return np.array(feature_names(job.families, job.settings), object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    def _job(self) -> Job:
        if self.errors not in ("raise", "nan"):
            raise InputError(f"errors must be 'raise' or 'nan', not {self.errors!r}")
        families = _PIPELINE_FAMILIES if self.families is None else self.families
        return Job.of(families, self.settings, self.outline, self.px_per_mm)

    def _cases_by_path(self, paths: list[str]) -> dict[str, Case]:
        """The scans among `paths`, with the outlines that lie beside them."""
        files = [path for path in paths if os.path.isfile(path) and not is_sheet(path)]
        try:
            study = find_cases(files, mask_suffix=self.mask_suffix)
        except InputError:  # None is a scan, which each item is then told.
            return {}
        uses = Counter(case.image for case in study.cases)
        several = "its case list names it more than once; `plaquecp.extract` gives each a row"
        return {
            case.image: replace(case, problem=f"{case.id}: {several}")
            if uses[case.image] > 1
            else case
            for case in study.cases
        }


def _case(beside: dict[str, Case], image: str, mask: str | None = None) -> Case:
    path = os.path.abspath(image)
    if mask is not None:
        return Case(os.fspath(image), path, (os.path.abspath(mask),))
    if path not in beside:
        raise InputError(f"{image}: {'not a scan' if os.path.exists(path) else 'no such file'}")
    return beside[path]


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def _items(X: Any) -> list[tuple[Any, ...]]:
    if _is_path(X):
        raise InputError("X must list its plaques; `plaquecp.extract` reads a whole folder")
    return [_item(item) for item in (X.to_numpy() if hasattr(X, "to_numpy") else X)]


def _forms(items: list[tuple[Any, ...]]) -> set[str]:
    return {"paths" if len(item) == 1 else "(image, mask) pairs" for item in items}


def _adjusted(row: Row, job: Job) -> bool:
    """Whether a scan was normalized or scaled by something that a pair would not have."""
    own_scale = row["px_per_mm"] is not None and job.px_per_mm is None
    return own_scale or row["normalization"] == "references"


def _item(item: Any) -> tuple[Any, ...]:
    parts = (item,) if _is_path(item) or not np.iterable(item) else tuple(item)
    if len(parts) == 2 or (len(parts) == 1 and _is_path(parts[0])):
        return parts
    raise InputError("each item of X must be a scan's path, or an (image, mask) pair")


def _refusal(rows: list[Row]) -> str:
    if len(rows) > 1:
        return f"{rows[0]['image']} has {len(rows)} plaques; `plaquecp.extract` gives each a row"
    return str(rows[0]["error"])
