"""How a table's features were made. Features made in two ways cannot be compared."""

from dataclasses import dataclass, replace

from plaquecp.cohort.names import folded
from plaquecp.cohort.table import Table
from plaquecp.columns import TABLE_VERSION
from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.phrases import counted, listed

_ASPECTS = {
    "normalized": "Give every scan its blood and adventitia references, or extract scans that "
    "were normalized before with --normalized",
    "scaled": "Give every scan its scale, in a px_per_mm column or with --px-per-mm",
    "settings": "Extract all scans with the same settings",
    "table_version": "Extract all scans with the same release",
}
_GIVEN = {"normalized": "references", "scaled": "scale"}


@dataclass(frozen=True)
class Recipe:
    """The preparation that rows must share."""

    normalized: bool
    scaled: bool
    settings: str = ""
    """As `Settings.changes` writes them."""
    table_version: int = TABLE_VERSION

    def describe(self, aspect: str) -> str:
        return {
            "normalized": "normalized" if self.normalized else "not normalized",
            "scaled": "of known scale" if self.scaled else "of unknown scale",
            "settings": f"measured with {self.settings or 'the default settings'}",
            "table_version": f"of table version {self.table_version}",
        }[aspect]

    def objection(self, other: "Recipe") -> str:
        """Why a model with this recipe cannot take a row made by the other; empty if it can."""
        if other.table_version > TABLE_VERSION:
            return f"This case is {other.describe('table_version')}. Upgrade plaquecp."
        other = replace(other, table_version=self.table_version)  # Models outlive table versions.
        for aspect, remedy in _ASPECTS.items():
            if (ours := getattr(self, aspect)) != getattr(other, aspect):
                if ours is False:
                    remedy = f"Measure it without its {_GIVEN[aspect]}, or train on cases like it"
                return (
                    f"This case is {other.describe(aspect)}, but the model's training cases "
                    f"were {self.describe(aspect)}. {remedy}."
                )
        return ""


def recipes(table: Table) -> list[Recipe]:
    """The recipe of each row of a table that `extract` wrote."""
    names = ("normalization", "px_per_mm", "settings", "table_version")
    return [
        Recipe(
            folded(normalization) in ("references", "declared"),
            bool(scale),
            settings,
            int(folded(version)) if folded(version).isdecimal() else TABLE_VERSION,
        )
        for normalization, scale, settings, version in zip(
            *map(table.provenance, names), strict=True
        )
    ]


def shared_recipe(table: Table, rows: list[int]) -> Recipe | None:
    """The one recipe of some rows. None for another tool's table."""
    if not table.is_ours:
        return None
    made = recipes(table)
    for aspect, remedy in _ASPECTS.items():
        kinds = gathered((made[row].describe(aspect), table.ids[row]) for row in rows)
        if len(kinds) > 1:
            mix = (f"{counted(len(ids), 'row')} {k} ({listed(ids, 3)})" for k, ids in kinds.items())
            raise InputError(
                f"{table.sheet.path} mixes {' with '.join(mix)}. Their features cannot be "
                f"compared. {remedy}; or leave the odd rows out."
            )
    return made[rows[0]]
