"""Which exams have a label that can be trusted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plaquecp.cohort.exams import Exam, Identities
from plaquecp.cohort.follow_up import (
    FollowUp,
    Horizon,
    exact_spans,
    find_follow_up,
    first_visits,
    longest_spans,
    no_fixed_time,
    shortfall,
    unit_of,
)
from plaquecp.cohort.labels import (
    as_class,
    find_event_free,
    find_labels,
    find_positive,
    remarks,
    spell,
)
from plaquecp.cohort.names import folded
from plaquecp.cohort.patients import link_patients, refuse_lost_patients
from plaquecp.cohort.predictors import candidates, drop_infinities, pick
from plaquecp.cohort.request import Request
from plaquecp.cohort.table import Table
from plaquecp.errors import InputError
from plaquecp.phrases import listed

MAX_CLASSES = 20

_OR = " or "
"""Joins the labels that are censored into the name of one class."""
_BARE = (
    *("0", "1", "2", "yes", "y", "true", "positive"),
    *("label", "class", "status", "outcome", "event", "censored"),
)
"""Labels and column names that do not say what the event is."""


class Labeling:
    """The outcome columns of a table: label, follow-up and later outcome."""

    def __init__(self, table: Table, request: Request, notes: list[str]) -> None:
        self._table, self._request, self._notes = table, request, notes
        self._label = find_labels(table, notes)
        self._follow_up, self._later = find_follow_up(table, request), table.role("later-outcome")
        self._path = self._label.sheet.path
        self.columns = [c.name for c in (self._label, self._follow_up, self._later) if c]
        self.labels = spell(self._label.text(), request)
        """Each row's class."""
        self.follow_up: FollowUp | None = None
        """Known once the labels are settled."""
        if request.horizon and request.min_follow_up is not None:
            raise InputError("A horizon uses every case's follow-up, so drop --min-follow-up.")
        if request.horizon and not self._follow_up:
            raise InputError(
                f"{self._path}: a horizon needs each case's time to the event or to last contact. "
                "Name that column with --follow-up-column, and its sheet with --labels."
            )
        if request.min_follow_up is not None and not self._follow_up:
            raise InputError(
                f"{self._path}: --min-follow-up needs a follow-up column; "
                "name it with --follow-up-column."
            )

    def exams(self, who: Identities, rows: Sequence[int]) -> list[Exam]:
        """Labeled exams, each of the patient that the table names or else gives away."""
        table, ignore = self._table, self._request.ignore
        ignored = pick(table.names, ignore)
        exams = [self._with_label(exam) for exam in who.exams(rows, ignored)]
        if who.kept_apart_by:
            self._notes.append(
                f"Rows of one patient and side differ in {listed(who.kept_apart_by)}, so they are "
                "not averaged. Name a column of visits with --visit-column, or leave it out with "
                "--ignore."
            )
        refuse_lost_patients(table, exams, [*ignored, *self._request.features])
        values = table.matrix(candidates(table, Request(ignore=ignore), []))[0]
        drop_infinities(values)
        return link_patients(exams, values)

    def settle(self, exams: list[Exam]) -> tuple[list[Exam], tuple[str, ...], str | None]:
        """The exams with the labels that hold, the classes in order, and the positive one."""
        classes = self._classes(exams)
        self._notes += remarks(self._label.text(), classes, self._request)
        positive = find_positive(classes, self._request.positive)
        if time := self._request.horizon:
            reversed_flag = "censor" in folded(self._label.name) and not self._request.positive
            if positive is None or reversed_flag:
                raise InputError(
                    f"{self._path}: --horizon must know which of {listed(classes)} is the event. "
                    "Name it with --positive."
                )
            assert self._follow_up
            classes = sorted([positive, _OR.join(c for c in classes if c != positive)])
            names = (name for name in (positive, self._label.name) if folded(name) not in _BARE)
            event = next(names, "the event")
            horizon = Horizon(float(time), unit_of(self._follow_up), event)
            return self._timed(exams, classes, positive, horizon), tuple(classes), positive
        exams = self._untimed(exams, classes, positive)
        if len(classes) == 2 and positive is None:
            positive = classes[1]
            self._notes.append(f"{positive} is taken as positive; --positive changes that.")
        self._check_sizes(exams, classes)
        return self._with_later(exams, classes, positive), tuple(classes), positive

    def settle_for(
        self,
        exams: list[Exam],
        classes: Sequence[str],
        positive: str | None,
        horizon: Horizon | None,
    ) -> list[Exam]:
        """The same, where a model has fixed the classes. Some of them may have no case."""
        found = sorted({exam.label for exam in exams} - {""})
        if not found:
            raise InputError(
                f"{self._path}: the column {self._label.name} gives the usable cases no label. "
                "Check --labels and --label-column."
            )
        known = [*classes, *(_OR.join(classes).split(_OR) if horizon else ())]
        if unknown := [label for label in found if folded(label) not in map(folded, known)]:
            raise InputError(
                f"{self._path}: the model knows {listed(classes)}, and not {listed(unknown)}. Map "
                f"the labels with --merge {classes[-1]}=LABEL, or drop them with --unlabeled."
            )
        if horizon and positive:
            return self._timed(exams, classes, positive, horizon)
        return self._untimed(exams, list(classes), positive)

    def _timed(
        self, exams: list[Exam], classes: Sequence[str], event: str, horizon: Horizon
    ) -> list[Exam]:
        """With a horizon, every label but the event means that the follow-up ended without it."""
        assert self._follow_up
        (free,) = set(classes) - {event}
        exams = [
            e if e.label in ("", event) else replace(e, label=free) for e in first_visits(exams)
        ]
        times = exact_spans(exams, self._follow_up, horizon, self._notes)
        names = self._follow_up.name, self._label.name
        self.follow_up = FollowUp(*names, times, free, np.zeros(len(exams), bool), horizon)
        if why := shortfall(exams, self.follow_up):
            raise InputError(
                f"{self._follow_up.sheet.path}: {why}. Check that the horizon is in the unit of "
                f"{self._follow_up.name}; train with another --horizon, or add cases."
            )
        return exams

    def _untimed(self, exams: list[Exam], classes: list[str], positive: str | None) -> list[Exam]:
        """Without one, a follow-up serves `--min-follow-up`, and the check that it is fair."""
        if not self._follow_up:
            return exams
        least = self._request.min_follow_up
        kept = exams if least is None else self._followed(exams, classes, positive, least)
        aside = np.array([old.label != new.label for old, new in zip(exams, kept, strict=True)])
        free = find_event_free([exam.label for exam in exams], positive)
        names = self._follow_up.name, self._label.name
        self.follow_up = FollowUp(*names, longest_spans(exams, self._follow_up), free, aside)
        self._notes += no_fixed_time(kept, self.follow_up, least)
        return kept

    def _with_label(self, exam: Exam) -> Exam:
        labels = sorted({self.labels[row] for row in exam.rows} - {""})
        if len(labels) > 1:
            raise InputError(
                f"{self._path}: {listed(exam.ids)} show one plaque ({exam.name}), but are labeled "
                f"{' and '.join(labels)}. Correct the labels or, if they are different plaques or "
                "visits, add a plaque, visit or date column."
            )
        if labels:
            return replace(exam, label=labels[0])
        matched = any(self._table.matches[row] for row in exam.rows)
        return replace(exam, why_unlabeled="no label" if matched else "not in the label sheet")

    def _classes(self, exams: list[Exam]) -> list[str]:
        classes = sorted({exam.label for exam in exams} - {""})
        if len(classes) < 2:
            found = f"only the class {classes[0]}" if classes else "no label"
            raise InputError(
                f"{self._path}: the column {self._label.name} gives the usable cases {found}, and "
                "two classes are needed. Check --labels and --label-column."
            )
        if len(classes) > MAX_CLASSES:
            raise InputError(
                f"{self._path}: the column {self._label.name} has {len(classes)} different labels "
                f"({listed(classes, 3)}), and the limit is {MAX_CLASSES}. Name the right column "
                "with --label-column, or join labels with --merge."
            )
        return classes

    def _check_sizes(self, exams: list[Exam], classes: list[str]) -> None:
        for label in classes:
            members = {exam.patient: exam.ids[0] for exam in exams if exam.label == label}
            if len(members) < 2:
                which = (
                    f"only one patient ({listed(members.values())})" if members else "no patient"
                )
                more = "" if self._request.min_follow_up is None else " Or lower --min-follow-up."
                raise InputError(
                    f"{self._path}: {which} counts as {label}, and a class needs at least two. "
                    "Correct the label, join it to another with --merge, drop it with --unlabeled, "
                    f"or add cases.{more}"
                )

    def _followed(
        self, exams: list[Exam], classes: list[str], event: str | None, least: float
    ) -> list[Exam]:
        """Take the label from event-free exams whose follow-up is short or unknown."""
        assert self._follow_up
        if len(classes) != 2:
            raise InputError(
                f"{self._path}: --min-follow-up needs two classes, not {listed(classes)}. "
                "Correct the labels, or join them with --merge."
            )
        if event is None:
            raise InputError(
                f"{self._path}: --min-follow-up must know which of {listed(classes)} is the event. "
                "Name it with --positive."
            )
        spans = self._follow_up.numbers()
        if not least >= 0 or (spans < 0).any():
            raise InputError(f"{self._follow_up.sheet.path}: a follow-up cannot be negative.")
        return [
            exam
            if exam.label in ("", event) or (spans[list(exam.rows)] >= least).any()
            else replace(exam, label="", why_unlabeled=f"event-free but followed under {least:g}")
            for exam in exams
        ]

    def _with_later(
        self, exams: list[Exam], classes: list[str], positive: str | None
    ) -> list[Exam]:
        """Give each unlabeled exam the later outcome of its plaque."""
        if not self._later:
            return exams
        cells, outcomes = spell(self._later.text(), self._request), dict[int, str]()
        for exam in (exam for exam in exams if not exam.label):
            for row in exam.rows:
                outcome = as_class(cells[row], classes, positive)
                if outcome is None:
                    raise InputError(
                        f"{self._later.sheet.path}: the {self._later.name} of "
                        f"{self._table.ids[row]} is {cells[row]}, which is none of "
                        f"{listed(classes)}, yes and no. Correct it, or map it with --merge."
                    )
                if outcome and outcomes.setdefault(exam.plaque, outcome) != outcome:
                    raise InputError(
                        f"{self._later.sheet.path}: the rows of {exam.name} differ in "
                        f"{self._later.name}; give each plaque one later outcome."
                    )
        return [e if e.label else replace(e, later=outcomes.get(e.plaque, "")) for e in exams]
