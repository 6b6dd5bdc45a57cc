"""How a plaque's score changes over serial scans."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plaquecp.cohort.exams import Exam
from plaquecp.gathering import gathered
from plaquecp.stats.intervals import Estimate, mean


@dataclass(frozen=True)
class Trajectory:
    """One plaque, scanned at least twice, in the order of time."""

    name: str
    patient: int
    group: str
    """Its last label; else `later <class>` where that is known; else `unlabeled`."""
    exams: tuple[int, ...]
    visits: tuple[str, ...]
    times: tuple[float, ...]
    """Since the first of these visits."""
    scores: tuple[float, ...]
    slope: float
    """The least-squares change in score per unit of time."""


@dataclass(frozen=True)
class Trend:
    """The mean slope of a group's trajectories."""

    group: str
    plaques: int
    slope: Estimate


def trace(exams: Sequence[Exam], scores: np.ndarray) -> tuple[Trajectory, ...]:
    """The trajectory of each plaque that has a score at two times or more."""
    times = np.array([exam.time for exam in exams])
    scored = [at for at in np.argsort(times).tolist() if np.isfinite(times[at] + scores[at])]
    plaques = gathered((exams[place].plaque, place) for place in scored)
    found = []
    for _, places in sorted(plaques.items()):
        if len(places) < 2:
            continue
        series = [exams[place] for place in places]
        labels, last = [exam.label for exam in series if exam.label], series[-1]
        without_label = f"later {last.later}" if last.later else "unlabeled"
        since = times[places] - times[places[0]]
        centered = since - since.mean()
        found.append(
            Trajectory(
                name=last.name,
                patient=last.patient,
                group=labels[-1] if labels else without_label,
                exams=tuple(places),
                visits=tuple(exam.visit for exam in series),
                times=tuple(since.tolist()),
                scores=tuple(scores[places].tolist()),
                slope=float(centered @ scores[places] / (centered @ centered)),
            )
        )
    return tuple(found)


def changes(trajectories: Sequence[Trajectory]) -> dict[int, float]:
    """Each later exam's score less the first score of its plaque."""
    return {
        exam: score - path.scores[0]
        for path in trajectories
        for exam, score in zip(path.exams[1:], path.scores[1:], strict=True)
    }


def trends(trajectories: Sequence[Trajectory]) -> tuple[Trend, ...]:
    found = []
    for group in sorted({path.group for path in trajectories}):
        paths = [path for path in trajectories if path.group == group]
        slopes, patients = np.array([(path.slope, path.patient) for path in paths]).T
        found.append(Trend(group, len(paths), mean(slopes, patients)))
    return tuple(found)
