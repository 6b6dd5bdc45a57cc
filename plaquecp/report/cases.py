"""One printable page for each predicted case, and an index of them."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from plaquecp.case import Case
from plaquecp.cohort.cells import Cells
from plaquecp.cohort.exams import Identities, firsts
from plaquecp.cohort.predictors import drop_infinities
from plaquecp.cohort.recipe import recipes
from plaquecp.cohort.simulated import any_simulated
from plaquecp.cohort.table import Table
from plaquecp.columns import Row
from plaquecp.errors import InputError
from plaquecp.io.atomic import replacing
from plaquecp.models.answers import Answer
from plaquecp.models.model import UNLIKE, Model
from plaquecp.pipeline.batch import map_cases
from plaquecp.pipeline.job import Job
from plaquecp.report.filenames import INDEX, page_names
from plaquecp.report.page import render
from plaquecp.report.pictures import color_key
from plaquecp.report.portraits import Portrait, portray_case
from plaquecp.report.reference import SHARES, Reference
from plaquecp.report.spool import Spool, spooling
from plaquecp.settings import DEFAULTS, Settings

_SIGNATURE = b'<meta name="generator" content="plaquecp '
_AS_PUBLISHED = (
    "normalization_blood_level",
    "normalization_adventitia_level",
    "clinical_black_below",
)


class CasePages:
    """Keeps each case's portrait while it is measured or read, until its answer is known."""

    def __init__(self, folder: Path, model: Model, spool: Spool) -> None:
        self._folder, self._model, self._spool = folder, model, spool
        self._reference = Reference(model)

    def rows_by_case(
        self, cases: Sequence[Case], job: Job, jobs: int | None
    ) -> Iterator[list[Row]]:
        """Measure scans, and have the same workers make their pictures."""
        job = replace(job, families=tuple(dict.fromkeys([*job.families, "morph", "clinical"])))
        work = partial(portray_case, job=job, columns=self._reference.columns)
        with closing(map_cases(work, cases, jobs)) as done:
            for plaques in done:
                for _, portrait in plaques:
                    self._spool.append(portrait)
                yield [row for row, _ in plaques]

    def read(self, features: Cells, sheet: Cells | None) -> None:
        """Take the cases from a feature table, which has no pictures."""
        table = Table(features, sheet, self._model.columns).without_absent_roles()
        who, images, columns = Identities(table), table.provenance("image"), self._reference.columns
        spelled = {
            c: name for c, name in zip(columns, table.spellings(columns), strict=True) if name
        }
        values = table.matrix(list(spelled.values()))[0]
        drop_infinities(values)
        for row, recipe in enumerate(recipes(table)):
            portrait = Portrait(
                [who.patients[row], who.sides[row], who.visits[row]],
                dict(zip(spelled, values[row].tolist(), strict=True)),
                recipe.normalized if table.is_ours else None,
                recipe.scaled,
                any_simulated([table.ids[row], images[row]]),
            )
            if self._model.recipe and recipe.settings != self._model.recipe.settings:
                portrait.numbers = {}  # A page's thresholds and units are the model's.
            self._spool.append(portrait)

    def write(self, answers: Sequence[Answer], confidence: float, cautions: list[str]) -> Path:
        """Write the pages, given an answer for each portrait. Returns the path of their index."""
        names, model = page_names(answer.id for answer in answers), self._model
        for name in names:
            _keep_if_foreign(self._folder / name)
        self._folder.mkdir(parents=True, exist_ok=True)
        shared = {
            "model": model,
            "sizes": np.bincount(model.training.labels[firsts(model.training.exams)]).tolist(),
            "level": f"{100 * confidence:g}%",
            "allowed": f"{round(100 * (1 - confidence), 10):g}%",
            "cautions": cautions,
        }
        simulated, far = model.simulated, []
        for place, (name, answer) in enumerate(zip(names, answers, strict=True)):
            page = self._page(answer, self._spool[place])
            simulated |= page["simulated"]
            far.append(page["far"])
            with replacing(self._folder / name) as file:
                render(file, "case", **shared, **page)
        with replacing(self._folder / INDEX) as file:
            cases = zip(names, answers, far, strict=True)
            render(file, "index", **shared, title="Predictions", simulated=simulated, cases=cases)
        return self._folder / INDEX

    def _page(self, answer: Answer, portrait: Portrait) -> dict[str, Any]:
        reference, numbers, compared = self._reference, portrait.numbers, not answer.error
        standings = reference.standings(numbers, compared)
        return {
            "title": answer.id,
            "simulated": portrait.simulated or self._model.simulated,
            "answer": answer,
            "unlike": UNLIKE in answer.notes,
            "notes": answer.notes.removeprefix(UNLIKE).removeprefix("; "),
            "case": portrait,
            "key": color_key(reference.settings),
            "scale_bar": _scale_bar(portrait.width_mm),
            "groups": reference.groups,
            "spectra": reference.spectra(numbers, portrait.scaled, compared),
            "standings": standings,
            "far": [each.measure.name for each in standings if each.far_outside],
            "shares": [(c.split("_")[1], numbers[c]) for c in SHARES if numbers.get(c, -1) >= 0],
            "as_published": portrait.normalized and _as_published(reference.settings),
        }


@contextmanager
def case_pages(folder: Path, model: Model) -> Iterator[CasePages]:
    """A place that pages cannot go to is refused before the work on them starts."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; --report takes a folder, for a page per case.")
    _keep_if_foreign(folder / INDEX)
    with spooling() as spool:
        yield CasePages(folder, model, spool)


def _as_published(settings: Settings) -> bool:
    return all(getattr(settings, name) == getattr(DEFAULTS, name) for name in _AS_PUBLISHED)


def _scale_bar(width_mm: float | None) -> float | None:
    """A round length that takes at most a third of a picture."""
    lengths = (50, 20, 10, 5, 2, 1, 0.5)
    return next((mm for mm in lengths if width_mm and mm <= width_mm / 3), None)


def _keep_if_foreign(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if _SIGNATURE not in file.read(200):
                raise InputError(
                    f"{path} is not a plaquecp report, and would be replaced; move it, or give "
                    "--report another folder."
                )
