"""A model's training cohort, summed up once for all the cases that are shown against it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plaquecp.api.measures import MEASURES, Measure, measure_of
from plaquecp.cohort.exams import averaged
from plaquecp.cohort.predictors import drop_infinities
from plaquecp.cohort.recipe import recipes
from plaquecp.cohort.table import Table
from plaquecp.models.model import TrainedModel
from plaquecp.settings import DEFAULTS

SHARES = tuple(name for name in MEASURES if name.endswith("_share"))
SHOWN = tuple(name for name in MEASURES if name not in (*SHARES, "clinical_dwa_count"))
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)

_MOST_CLASSES = 3
"""More than these are shown as one group."""

Values = Mapping[str, float]


@dataclass(frozen=True)
class Standing:
    """One measure of a case, among those of the cohort."""

    measure: Measure
    value: float
    quantiles: list[list[float]]
    """The `QUANTILES` of each group. Empty where there is nothing to compare with."""
    extremes: tuple[float, float]
    """The least and the greatest of the training cases."""

    @property
    def outside(self) -> bool:
        return not self.extremes[0] <= self.value <= self.extremes[1]

    @cached_property
    def span(self) -> tuple[float, float]:
        known = [self.value, *(value for group in self.quantiles for value in group)]
        return min(known), max(known)

    def place(self, value: float) -> float:
        """Where a value lies in the span, from 2 to 98."""
        low, high = self.span
        return round(2 + 96 * (value - low) / (high - low), 1) if high > low else 50


@dataclass(frozen=True)
class Spectrum:
    """The pattern spectrum of the L, M or H image, as far as it holds anything."""

    image: str
    levels: str
    fraction: float
    own: np.ndarray
    means: list[np.ndarray]
    """Each group's; empty where the cohort has none."""
    step: float
    unit: str

    def points(self, curve: np.ndarray) -> str:
        """For an SVG line in a box that is 1,000 high."""
        heights = (1000 - 1000 * curve / self.top).round().astype(int).tolist()
        return " ".join([f"{step},{height}" for step, height in enumerate(heights)])

    @cached_property
    def top(self) -> float:
        return math.ceil(20 * max(curve.max() for curve in (self.own, *self.means)) or 1) / 20


class Reference:
    def __init__(self, model: TrainedModel | None) -> None:
        """Without a model there is no cohort, and a case stands alone."""
        self.settings, self.shown = DEFAULTS, list(SHOWN)
        self.groups: tuple[str, ...] = ()
        self._recipe = model.recipe if model else None
        self._quantiles: dict[str, list[list[float]]] = {}
        self._ranges: dict[str, tuple[float, float]] = {}
        self._spectra: dict[str, list[np.ndarray]] = {}
        if model:
            self._learn(model)

    @property
    def columns(self) -> list[str]:
        """All that a page shows of a case."""
        spectra = (name for image in "lmh" for name in self._spectrum_columns(image))
        return [*self.shown, *SHARES, *spectra, *(f"morph_{image}_fraction" for image in "lmh")]

    def values(self, table: Table) -> list[Values]:
        """Each row's `columns`. Empty where other settings would give them another meaning."""
        spelled = zip(self.columns, table.spellings(self.columns), strict=True)
        names = {column: name for column, name in spelled if name}
        values = table.matrix(list(names.values()))[0]
        drop_infinities(values)
        return [
            dict(zip(names, row, strict=True))
            if not self._recipe or recipe.settings == self._recipe.settings
            else {}
            for row, recipe in zip(values.tolist(), recipes(table), strict=True)
        ]

    def standings(self, values: Values, compared: bool = True) -> list[Standing]:
        found = []
        for name in self.shown:
            if not math.isnan(value := values.get(name, math.nan)):
                known = compared and name in self._ranges
                extremes = self._ranges[name] if known else (value, value)
                quantiles = self._quantiles[name] if known else []
                found.append(Standing(measure_of(name), value, quantiles, extremes))
        return found

    def spectra(self, values: Values, scaled: bool, compared: bool = True) -> list[Spectrum]:
        own = {
            image: np.array([values.get(name, math.nan) for name in self._spectrum_columns(image)])
            for image in "lmh"
        }
        if np.isnan(list(own.values())).any():
            return []
        means = {image: self._spectra.get(image, []) if compared else [] for image in own}
        curves = [*own.values(), *(mean for each in means.values() for mean in each)]
        last = np.flatnonzero(np.max(curves, axis=0) > 0.005).max(initial=0)
        count = 10 * (last // 10 + 1) + 1
        low, high = self.settings.morph_middle
        levels = {"l": f"under {low}", "m": f"{low} to {high}", "h": f"over {high}"}
        scale = self.settings.resampling_px_per_mm if scaled else 0
        return [
            Spectrum(
                image.upper(),
                levels[image],
                values.get(f"morph_{image}_fraction", math.nan),
                own[image][:count],
                [mean[:count] for mean in means[image]],
                *((1 / scale, "mm") if scale else (1.0, "pixels")),
            )
            for image in own
        ]

    def _spectrum_columns(self, image: str) -> list[str]:
        return [f"morph_{image}_pdf_{scale:02}" for scale in range(self.settings.morph_scales)]

    def _learn(self, model: TrainedModel) -> None:
        training, classes = model.training, model.classes
        self.settings = model.settings
        means = averaged(
            np.column_stack([training.values, *model.clinical.values()]), training.exams
        )
        columns = dict(zip([*training.predictors.columns, *model.clinical], means.T, strict=True))
        labels = training.exam_labels
        members = [labels == place for place in range(len(classes))]
        if not model.recipe:
            features = training.predictors.features
            self.shown = sorted(features, key=lambda name: -_apart(columns[name], members))
            del self.shown[len(SHOWN) :]
        self.groups = classes
        if len(classes) > _MOST_CLASSES:
            members, self.groups = [labels >= 0], ("all classes",)
        for name in columns.keys() & self.shown:
            parts = [columns[name][own & ~np.isnan(columns[name])] for own in members]
            if all(map(len, parts)):
                self._quantiles[name] = [np.quantile(part, QUANTILES).tolist() for part in parts]
                self._ranges[name] = np.nanmin(columns[name]), np.nanmax(columns[name])
        for image in "lmh":
            if columns.keys() >= set(names := self._spectrum_columns(image)):
                spectra = np.nan_to_num([columns[name] for name in names])
                self._spectra[image] = [spectra[:, own].mean(axis=1) for own in members]


def _apart(values: np.ndarray, members: list[np.ndarray]) -> float:
    """How far the classes' means lie apart, in standard deviations."""
    parts = [values[own & ~np.isnan(values)] for own in members]
    if not all(map(len, parts)):
        return 0
    return float(np.ptp([part.mean() for part in parts]) / (np.nanstd(values) or 1))
