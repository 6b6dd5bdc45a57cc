"""What is known of a scan before any file is opened."""

from dataclasses import dataclass, field

UNRELATED = "not a scan or an outline"
"""Why a file is passed over that nobody would expect to be measured."""


class Unlisted(str):
    """Why a file is passed over that its folder's case list has no row for."""


class NoOutline(str):
    """The problem of a scan that lacks nothing but an outline."""


@dataclass(frozen=True, slots=True)
class Case:
    """One scan to measure. It gives a row for each plaque that its outline files hold."""

    id: str
    image: str
    """The scan's path, ready to open."""
    outlines: tuple[str, ...] = ()
    """Masks and outline files, ready to open; none for a cut-out."""
    root: str = ""
    """The folder that rows and messages give paths relative to."""
    patient: str = ""
    side: str = ""
    label: str = ""
    px_per_mm: float | None = None
    blood: float | None = None
    adventitia: float | None = None
    frame: int | None = None
    """The frame of a cine loop, counted from 1."""
    problem: str = ""
    """Why the case cannot be measured, where its sheet row or its file names already show it."""
    visit: str = ""
    plaque: str = ""
    view: str = ""
    unexplained: str = ""
    """How its case list's other columns group it; see `columns.PROVENANCE`."""
    follow_up: float | None = None
    follow_up_unit: str = ""


@dataclass(frozen=True)
class Study:
    """The cases under some sources, in a stable order, with unique ids."""

    cases: list[Case]
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    """Every file that is part of no case, under the reason why."""
