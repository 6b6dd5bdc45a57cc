"""One printable page for each predicted case, and an index of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from plaquecp.api.messages import tell
from plaquecp.api.wording import Wording, worded
from plaquecp.case import Case
from plaquecp.cohort.exams import Identities
from plaquecp.cohort.recipe import recipes
from plaquecp.cohort.simulated import any_simulated
from plaquecp.cohort.table import Table
from plaquecp.columns import Row
from plaquecp.errors import InputError
from plaquecp.evaluation.characteristics import class_names
from plaquecp.io.atomic import replacing
from plaquecp.models.answers import Answer
from plaquecp.models.model import TrainedModel
from plaquecp.phrases import counted
from plaquecp.pipeline.batch import map_cases
from plaquecp.pipeline.job import Job
from plaquecp.report.filenames import INDEX, page_names
from plaquecp.report.folder import keep_foreign, stale_pages
from plaquecp.report.page import render
from plaquecp.report.palette import class_key
from plaquecp.report.pictures import color_key
from plaquecp.report.portraits import Portrait, portray_case
from plaquecp.report.reference import SHARES, Reference, Values
from plaquecp.report.spool import Spool, spooling
from plaquecp.report.text import answers_summary
from plaquecp.settings import DEFAULTS, Settings

_ROLES = ("Patient", "Side", "Visit")
_MOST_PUSHES = 5
_AS_PUBLISHED = (
    "normalization_blood_level",
    "normalization_adventitia_level",
    "clinical_black_below",
)


@dataclass(frozen=True)
class Facts:
    """What a case's row tells its page."""

    about: dict[str, str]
    """The patient, the side and the visit, as far as they are known."""
    covariates: dict[str, str]
    """Those that the model uses. Empty text is a value that is not known."""
    numbers: Values
    normalized: bool | None
    """None where the table does not say."""
    scaled: bool
    simulated: bool


@dataclass(frozen=True)
class Entry:
    """A line of the index."""

    page: str
    about: dict[str, str]
    answer: Answer
    words: Wording
    subject: str


class CasePages:
    """Keeps each scan's portrait while it is measured, until its answer is known."""

    def __init__(self, folder: Path, model: TrainedModel, name: str, spool: Spool) -> None:
        self._folder, self._model, self._name, self._spool = folder, model, name, spool
        self._reference = Reference(model)
        self._groups = class_key(self._reference.groups, model.training.positive)
        if model.horizon:
            names = class_names(model.classes, model.training.positive, model.horizon)
            self._groups = [(key[0], name) for key, name in zip(self._groups, names, strict=True)]

    def rows_by_case(
        self, cases: Sequence[Case], job: Job, jobs: int | None, scheduler: Any
    ) -> Iterator[list[Row]]:
        """Measure scans, and have the same workers make their pictures."""
        job = replace(job, families=tuple(dict.fromkeys([*job.families, "morph", "clinical"])))
        with closing(map_cases(partial(portray_case, job=job), cases, jobs, scheduler)) as done:
            for plaques in done:
                for _, portrait in plaques:
                    self._spool.append(portrait)
                yield [row for row, _ in plaques]

    def _facts(self, table: Table) -> Iterator[Facts]:
        who, images = Identities(table), table.provenance("image")
        rows = zip(self._reference.values(table), recipes(table), strict=True)
        covariates = _covariates(self._model, table)
        for row, (numbers, recipe) in enumerate(rows):
            about = who.patients[row], who.sides[row], who.visits[row]
            yield Facts(
                dict(zip(_ROLES, about, strict=True)),
                {name: cells[row] for name, cells in covariates.items()},
                numbers,
                recipe.normalized if table.is_ours else None,
                recipe.scaled,
                any_simulated([table.ids[row], images[row]]),
            )

    def write(
        self, table: Table, answers: Sequence[Answer], confidence: float, cautions: list[str]
    ) -> Path:
        """Write a page for each row, in place of earlier ones. Returns the path of their index."""
        names, model, folder = page_names(a.id for a in answers), self._model, self._folder
        keep_foreign(folder / name for name in names)
        stale = stale_pages(folder, names)
        if stale and all(answer.error for answer in answers):
            raise InputError(
                f"no case was predicted, so the earlier pages in {folder} are kept\n"
                + answers_summary(answers, confidence)
            )
        folder.mkdir(parents=True, exist_ok=True)
        shared = {
            "model": model,
            "model_name": self._name,
            "today": date.today().isoformat(),
            "sizes": model.training.sizes,
            "level": f"{100 * confidence:g}%",
            "allowed": f"{round(100 * (1 - confidence), 10):g}%",
            "cautions": cautions,
        }
        entries, simulated = [], model.simulated
        for place, facts in enumerate(self._facts(table)):
            answer = answers[place]
            words = worded(answer, model, confidence)
            entry = Entry(names[place], facts.about, answer, words, model.subject(answer))
            portrait = self._spool[place] if len(self._spool) else Portrait()
            with replacing(folder / entry.page, sync=False) as file:
                render(file, "case", **shared, **self._page(entry, facts, portrait))
            entries.append(entry)
            simulated |= facts.simulated
        with replacing(folder / INDEX) as file:
            counts = Counter(entry.words.headline for entry in entries).most_common()
            index = {"title": "Predictions", "simulated": simulated, "counts": counts}
            roles = [role for role in _ROLES if any(entry.about[role] for entry in entries)]
            notes = Counter(note for entry in entries for note in entry.words.notes)
            common = [note for note, count in notes.items() if count == len(entries)]
            render(file, "index", **shared, **index, entries=entries, roles=roles, common=common)
        for path in stale:
            path.unlink()
        if stale:
            tell([f"Removed {counted(len(stale), 'case page')} of an earlier run from {folder}."])
        return folder / INDEX

    def _page(self, entry: Entry, facts: Facts, portrait: Portrait) -> dict[str, Any]:
        reference, numbers, compared = self._reference, facts.numbers, not entry.answer.error
        return {
            "title": entry.answer.id,
            "simulated": facts.simulated or self._model.simulated,
            "answer": entry.answer,
            "words": entry.words,
            "subject": entry.subject,
            "pushes": _pushes(entry.answer),
            "case": facts,
            "portrait": portrait,
            "key": color_key(reference.settings),
            "scale_bar": _scale_bar(portrait.width_mm),
            "groups": self._groups,
            "spectra": reference.spectra(numbers, facts.scaled, compared),
            "standings": reference.standings(numbers, compared),
            "shares": [(c.split("_")[1], numbers[c]) for c in SHARES if numbers.get(c, -1) >= 0],
            "as_published": facts.normalized and _as_published(reference.settings),
        }


@contextmanager
def case_pages(folder: Path, model: TrainedModel, name: str = "unnamed") -> Iterator[CasePages]:
    """A place that pages cannot go to is refused before the work on them starts."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; --report takes a folder, for a page per case.")
    keep_foreign([folder / INDEX])
    with spooling() as spool:
        yield CasePages(folder, model, name, spool)


def _covariates(model: TrainedModel, table: Table) -> dict[str, list[str]]:
    """Each row's values, as the model read them."""
    found = {}
    for covariate in model.training.predictors.covariates:
        if column := table.column(covariate.name):
            found[covariate.name] = list(map(covariate.text, covariate.encode(column)[0]))
    return found


def _pushes(answer: Answer) -> list[tuple[str, float]]:
    """The strongest, each as a share of the longest bar. A weak push never fills one."""
    pushes = sorted(answer.pushes.items(), key=lambda push: -abs(push[1]))[:_MOST_PUSHES]
    longest = max([1, *(abs(push) for _, push in pushes)])
    return [(name, push / longest) for name, push in pushes]


def _as_published(settings: Settings) -> bool:
    return all(getattr(settings, name) == getattr(DEFAULTS, name) for name in _AS_PUBLISHED)


def _scale_bar(width_mm: float | None) -> float | None:
    """A round length that takes at most a third of a picture."""
    lengths = (50, 20, 10, 5, 2, 1, 0.5)
    return next((mm for mm in lengths if width_mm and mm <= width_mm / 3), None)
