"""The contact sheet: every plaque of a study, with the doubtful ones first."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha1
from typing import BinaryIO

import numpy as np

from plaquecp.api.measures import MEASURES
from plaquecp.case import Case
from plaquecp.cohort.simulated import any_simulated
from plaquecp.columns import Row
from plaquecp.features.registry import measure_plaque
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import Prepared, prepare_case
from plaquecp.pipeline.summary import Summary
from plaquecp.report.flags import Flags, flags_of, odd_sizes
from plaquecp.report.page import render
from plaquecp.report.pictures import color_key, pictures_of
from plaquecp.report.spool import Spool, spooling

_SIZE, _OVERVIEW = (270, 180), (480, 360)
_CONDITIONS = {
    "Not normalized": "No scan is normalized, so gray levels and colors depend on each scan's gain "
    "and cannot be held against published values.",
    "No scale": "No scan has a scale, so there are no sizes in mm.",
    "No lumen marked": "No plaque has a juxtaluminal black area, which needs a marked lumen.",
    "Lossy compression": "Every scan has lossy compression, which alters texture.",
}
"""Flags that are said once where they hold for the whole study."""


@dataclass
class Card:
    row: Row
    """The leading columns and the clinical measures."""
    urls: dict[str, str] = field(default_factory=dict)
    middle_only: bool = False
    flags: Flags = field(default_factory=dict)
    marks: dict[str, object] = field(default_factory=dict)
    """What no other card should share, under the flag that both would get. Gravest first."""


def cards_of(case: Case, job: Job) -> list[Card]:
    """The work of one worker. Every family is measured, to flag all that `extract` would."""
    cards = []
    for prepared in prepare_case(case, job):
        card = Card(prepared.row.copy())
        if pictures := pictures_of(prepared, job.settings, _SIZE, overview=_OVERVIEW):
            card.urls, card.middle_only = pictures.urls(), pictures.middle_only
        if plaque := prepared.plaque:
            features = measure_plaque(plaque, job.families, job.settings)
            card.row |= {name: features[name] for name in MEASURES}
            card.flags = flags_of(prepared, features)
            card.marks = _marks(case, prepared)
        cards.append(card)
    return cards


def _marks(case: Case, prepared: Prepared) -> dict[str, object]:
    row, region, plaque = prepared.row, prepared.region, prepared.plaque
    assert region and plaque
    image, place = (os.path.realpath(case.image), row["frame"]), (region.top, region.left)
    outline = place, _digest(region.mask)
    marks: dict[str, object] = {
        "Same files as another": (image, row["outline"], outline),
        "Same pixels as another": _digest(plaque.pixels),
    }
    # A box of fixed size and place is a way of sampling, and no slip.
    if case.outlines and not region.mask.all():
        marks["Same outline as another scan"] = outline
    return marks


def _digest(array: np.ndarray) -> bytes:
    return sha1(array.tobytes(), usedforsecurity=False).digest()


def write_review(
    file: BinaryIO, cards: Iterable[Card], summary: Summary, job: Job, title: str
) -> int:
    """Write the sheet, and return how many plaques are flagged."""
    with spooling() as spool:
        refused, flags, simulated = _gather(cards, summary, spool)
        shared = _shared_conditions(flags)
        flags = {p: {k: v for k, v in own.items() if k not in shared} for p, own in flags.items()}
        counts = Counter(name for own in flags.values() for name in own)
        flagged = [place for place, own in flags.items() if own]
        flagged.sort(key=lambda place: min(counts[name] for name in flags[place]))
        clear = [place for place, own in flags.items() if not own]

        def recalled(places: list[int]) -> Iterator[Card]:
            for place in places:
                card = spool[place]
                card.flags = flags.get(place, {})
                yield card

        groups = {"Refused": refused, "Flagged": flagged, "Not flagged": clear}
        render(
            file,
            "review",
            title=title,
            simulated=simulated,
            sections=[(name, len(places), recalled(places)) for name, places in groups.items()],
            conditions=[_CONDITIONS[name] for name in shared],
            counts=sorted(counts.items(), key=lambda pair: pair[1]),
            passed_over=summary.study.passed_over,
            key=color_key(job.settings),
            settings=job.settings.changes(),
        )
    return len(flagged)


def _shared_conditions(flags: dict[int, Flags]) -> list[str]:
    counts = Counter(name for own in flags.values() for name in own)
    if counts["No lumen marked"]:
        counts["No lumen marked"] += counts["No scale"]  # Those have no use for one.
    return [name for name in _CONDITIONS if counts[name] == len(flags) > 0]


def _gather(
    cards: Iterable[Card], summary: Summary, spool: Spool
) -> tuple[list[int], dict[int, Flags], bool]:
    """Put the cards away. Gives the refused, the others' flags, and whether any is simulated."""
    refused, flags, areas, simulated = [], {}, [], False
    first: dict[object, tuple[int, str]] = {}
    for place, card in enumerate(cards):
        spool.append(card)
        (row,) = summary.watch([card.row])
        simulated |= any_simulated([row["id"], row["image"]])
        if row["error"]:
            refused.append(place)
            continue
        flags[place] = card.flags
        areas.append(float(row["clinical_area_mm2"] or math.nan))
        for flag, mark in card.marks.items():
            original, name = first.setdefault((flag, mark), (place, str(row["id"])))
            if original != place:
                card.flags[flag] = name
                flags[original].setdefault(flag, str(row["id"]))
                break
    for own, odd in zip(flags.values(), odd_sizes(areas), strict=True):
        if odd:
            own["Unusual size for this study"] = "check its scale and its outline"
    return refused, flags, simulated
