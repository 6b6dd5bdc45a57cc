"""What the check of a case's source found, and the one wording of it."""

from dataclasses import dataclass
from typing import Literal

ENOUGH_PATIENTS = 10
"""A smaller batch may be flagged, but never passes."""

Kind = Literal[
    "passed", "unchecked", "training case", "skipped", "far outside", "other source", "other site"
]

TRAITS = {
    "size": ("clinical_area_mm2", "shape_area_px"),
    "roughness": ("glds_contrast", "sgldm_contrast_mean", "sfm_contrast", "ngtdm_contrast"),
    "brightness": ("clinical_gsm", "sf_median", "sf_mean"),
    "spread": ("sf_std", "sgldm_variance_mean"),
}
"""What can be said in plain words, and the columns that show it, best first."""

_WORDS = {
    "roughness": ("smoother texture", "rougher texture"),
    "brightness": ("darker gray levels", "brighter gray levels"),
    "spread": ("more even gray levels", "more varied gray levels"),
}
_FRACTIONS = {2: "half", 3: "a third", 5: "a fifth", 10: "a tenth", 30: "a thirtieth"}
_FRACTIONS |= {100: "a hundredth", 1000: "a thousandth"}


@dataclass(frozen=True)
class Difference:
    """A column in which a case, or a batch's median, differs from the training cases."""

    column: str
    value: float
    usual: float
    """The training cases' median."""
    least: float
    greatest: float
    trait: str = ""

    def __str__(self) -> str:
        if self.trait in _WORDS:
            return _WORDS[self.trait][self.value > self.usual]
        if self.trait == "size" and self.value > 0 and (ratio := self.usual / self.value) > 1.6:
            nearest = min(_FRACTIONS, key=lambda part: max(part / ratio, ratio / part))
            return f"areas about {_FRACTIONS[nearest]} of the usual"
        if self.trait == "size" and self.value > 1.6 * self.usual > 0:
            return f"areas about {float(f'{self.value / self.usual:.1g}'):,.0f} times the usual"
        if self.least <= self.value <= self.greatest:
            return f"{self.column} {self.value:.3g}, against a usual {self.usual:.3g}"
        span = f"{self.least:.3g} to {self.greatest:.3g}"
        return f"{self.column} {self.value:.4g}, against {span} in training"


@dataclass(frozen=True)
class Check:
    """Whether a case is like those that the model's promise is about."""

    kind: Kind
    differences: tuple[Difference, ...] = ()
    sites: tuple[str, ...] = ()
    """For `other site`: those that the model was trained for."""
    few_in_training: bool = False
    """For `unchecked`: the model has too few patients, whatever the batch."""

    @property
    def voids_promise(self) -> bool:
        return self.kind in ("far outside", "other source", "other site")

    def __str__(self) -> str:
        return f"No promise: {self.reason}" if self.voids_promise else self.reason

    @property
    def reason(self) -> str:
        """The finding and the way out, as a sentence or two. Empty where nothing needs saying."""
        what = "; ".join(map(str, self.differences))
        what = f" ({what})" if what else ""
        calibrate = "Give `plaquecp calibrate` some labeled cases from this source"
        few = "The model has too few patients"
        if not self.few_in_training:
            few = f"Fewer than {ENOUGH_PATIENTS} new patients are too few"
        return {
            "far outside": f"far outside the training cases{what}. Check the scan, "
            "its outline and scale, and the values that were typed",
            "other source": "these cases differ from the training cases as those of "
            f"another scanner or site do{what}. {calibrate}",
            "other site": "the model was trained for the sites "
            f"{', '.join(self.sites)}. Name one of them in a site column. "
            f"If they are of none: {calibrate}",
            "unchecked": f"Source not checked. {few} to show a change of scanner or site",
        }.get(self.kind, "")
