"""What a user says about a table before it is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from plaquecp.io.tables.sheets import TableSource

DEFAULT_ICC = 0.75


@dataclass(frozen=True)
class Request:
    """How to make a cohort of a table. A column that is not named is found by its usual names."""

    labels: "TableSource | None" = None
    """A sheet that gives the labels, and maybe other columns, in place of the table."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The column that plays each role of `io.tables.roles.ROLES`."""
    features: tuple[str, ...] = ()
    """Families, columns or patterns to predict from; empty for every feature."""
    ignore: tuple[str, ...] = ()
    stable: "TableSource | None" = None
    """A table from `agreement`. Features whose ICC there is under `min_icc` are left out."""
    min_icc: float | None = None
    covariates: tuple[str, ...] = ()
    positive: str | None = None
    merge: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """A new label, and the labels that it replaces."""
    unlabeled: tuple[str, ...] = ()
    """Labels that count as no label."""
    hold_out: str | None = None
    """A column of sites or periods, to take the place of the site column."""
    horizon: float | None = None
    """The time by which to give the risk of the positive class. In the follow-up column's unit."""
    characteristics: tuple[str, ...] = ()
    """Further columns for Table 1."""
    command: str = ""
    """What repeats the run, for its report."""
    min_follow_up: float | None = None
    """Event-free cases followed for less lose their label. In the follow-up column's unit."""

    @property
    def icc_level(self) -> float:
        return DEFAULT_ICC if self.min_icc is None else self.min_icc
