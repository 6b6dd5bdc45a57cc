"""Measures and their families as a clinician reads them."""

from dataclasses import dataclass

from plaquecp.columns import FAMILIES
from plaquecp.features.clinical import TISSUES


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str = ""
    form: str = ""
    """A format for its values; empty for three digits."""

    @property
    def title(self) -> str:
        return f"{self.name}, {self.unit}" if self.unit else self.name


MEASURES = {
    "clinical_gsm": Measure("Gray-scale median"),
    "clinical_area_mm2": Measure("Area", "mm²", ".1f"),
    "clinical_length_mm": Measure("Length", "mm", ".1f"),
    "clinical_thickness_mm": Measure("Thickness", "mm", ".1f"),
    "clinical_jba_mm2": Measure("Juxtaluminal black area", "mm²", ".1f"),
    "clinical_recess_mm": Measure("Deepest surface recess", "mm", ".1f"),
    "clinical_dwa_count": Measure("Candidate white areas", "number"),
    "clinical_dwa_mm2": Measure("Candidate white areas", "mm²", ".1f"),
    "clinical_plaque_type": Measure("Plaque type", "1 to 4"),
    **{
        f"clinical_{tissue}_share": Measure(f"{tissue.capitalize()}-like share", form=".1%")
        for tissue in TISSUES
    },
}


_PARTS = {"morph_l": "dark", "morph_m": "middle", "morph_h": "bright"}


def family_title(family: str) -> str:
    """A family in words. Another tool's keeps its name.

    >>> family_title("fdta"), family_title("morph_l")
    ('Fractal dimension', 'Patch sizes of the dark part')
    """
    if family in _PARTS:
        return f"Patch sizes of the {_PARTS[family]} part"
    if family not in FAMILIES:
        return family
    words = FAMILIES[family].words.removeprefix("the ")
    return words[0].upper() + words[1:]


def is_minor(column: str) -> bool:
    """Whether it is a clinical measure that a short table leaves out."""
    is_share = column.startswith("clinical_") and column.endswith("_share")
    return is_share or column == "clinical_dwa_count"


def feature_words(column: str) -> str:
    """One of our features, for a reader who knows no column names."""
    if column in MEASURES:
        return MEASURES[column].title[0].lower() + MEASURES[column].title[1:]
    family = FAMILIES.get(column.partition("_")[0])
    return f"a measure of {family.words}" if family else column


def measure_of(column: str) -> Measure:
    return MEASURES.get(column) or Measure(column)
