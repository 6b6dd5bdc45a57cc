"""One printable page for each predicted case, and an index of them."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from plaquecp.case import Case
from plaquecp.cohort.exams import Identities, firsts
from plaquecp.cohort.predictors import drop_infinities
from plaquecp.cohort.recipe import recipes
from plaquecp.cohort.simulated import any_simulated
from plaquecp.cohort.table import Table
from plaquecp.columns import Row
from plaquecp.errors import InputError
from plaquecp.io.atomic import replacing
from plaquecp.models.answers import Answer
from plaquecp.models.model import TrainedModel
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


@dataclass(frozen=True)
class Facts:
    """What a case's row tells its page."""

    about: list[str]
    """The patient, the side and the visit, as far as they are known."""
    numbers: dict[str, float]
    normalized: bool | None
    """None where the table does not say."""
    scaled: bool
    simulated: bool


class CasePages:
    """Keeps each scan's portrait while it is measured, until its answer is known."""

    def __init__(self, folder: Path, model: TrainedModel, spool: Spool) -> None:
        self._folder, self._model, self._spool = folder, model, spool
        self._reference = Reference(model)

    def rows_by_case(
        self, cases: Sequence[Case], job: Job, jobs: int | None
    ) -> Iterator[list[Row]]:
        """Measure scans, and have the same workers make their pictures."""
        job = replace(job, families=tuple(dict.fromkeys([*job.families, "morph", "clinical"])))
        with closing(map_cases(partial(portray_case, job=job), cases, jobs)) as done:
            for plaques in done:
                for _, portrait in plaques:
                    self._spool.append(portrait)
                yield [row for row, _ in plaques]

    def _facts(self, table: Table) -> Iterator[Facts]:
        who, images, columns = Identities(table), table.provenance("image"), self._reference.columns
        spelled = {
            c: name for c, name in zip(columns, table.spellings(columns), strict=True) if name
        }
        values = table.matrix(list(spelled.values()))[0]
        drop_infinities(values)
        for row, recipe in enumerate(recipes(table)):
            # A page's thresholds and units are the model's.
            alike = not self._model.recipe or recipe.settings == self._model.recipe.settings
            yield Facts(
                [who.patients[row], who.sides[row], who.visits[row]],
                dict(zip(spelled, values[row].tolist(), strict=True)) if alike else {},
                recipe.normalized if table.is_ours else None,
                recipe.scaled,
                any_simulated([table.ids[row], images[row]]),
            )

    def write(
        self, table: Table, answers: Sequence[Answer], confidence: float, cautions: list[str]
    ) -> Path:
        """Write a page for each row of the table. Returns the path of their index."""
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
        for place, facts in enumerate(self._facts(table)):
            portrait = self._spool[place] if len(self._spool) else Portrait()
            page = self._page(answers[place], facts, portrait)
            simulated |= page["simulated"]
            far.append(page["far"])
            with replacing(self._folder / names[place]) as file:
                render(file, "case", **shared, **page)
        with replacing(self._folder / INDEX) as file:
            cases = zip(names, answers, far, strict=True)
            render(file, "index", **shared, title="Predictions", simulated=simulated, cases=cases)
        return self._folder / INDEX

    def _page(self, answer: Answer, facts: Facts, portrait: Portrait) -> dict[str, Any]:
        reference, numbers, compared = self._reference, facts.numbers, not answer.error
        standings = reference.standings(numbers, compared)
        return {
            "title": answer.id,
            "simulated": facts.simulated or self._model.simulated,
            "answer": answer,
            "case": facts,
            "portrait": portrait,
            "key": color_key(reference.settings),
            "scale_bar": _scale_bar(portrait.width_mm),
            "groups": reference.groups,
            "spectra": reference.spectra(numbers, facts.scaled, compared),
            "standings": standings,
            "far": [each.measure.name for each in standings if each.far_outside],
            "shares": [(c.split("_")[1], numbers[c]) for c in SHARES if numbers.get(c, -1) >= 0],
            "as_published": facts.normalized and _as_published(reference.settings),
        }


@contextmanager
def case_pages(folder: Path, model: TrainedModel) -> Iterator[CasePages]:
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
