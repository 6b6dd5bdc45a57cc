"""A model's answer for the plaques on the page."""

import threading
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path

from plaquecp.annotate.desk import Desk
from plaquecp.annotate.document import Json
from plaquecp.annotate.folder import Stamp, stamp
from plaquecp.api.model import load_model
from plaquecp.api.new_cases import job_like, measured_plaques
from plaquecp.api.wording import SIMULATED, worded
from plaquecp.cohort.table import read_columns
from plaquecp.io.tables.sheets import Sheet
from plaquecp.models.answering import answer_rows
from plaquecp.models.model import TrainedModel
from plaquecp.pipeline.job import Job

CONFIDENCE = 0.95


class Predictor:
    """Measures as the model's training scans were measured, whatever the page's own settings."""

    def __init__(self, path: Path, job: Job) -> None:
        self._model = load_model(path).trained
        self._job = job_like(self._model, job)
        self._cautions = self._model.cautions(CONFIDENCE)
        if self._model.simulated:
            self._cautions.append(SIMULATED)
        self._lock = threading.Lock()

    def predict(self, desk: Desk, work: Json) -> list[Json]:
        """An answer for each plaque, in the order of `results`."""
        plaques = desk.reading(work).prepared(self._job)
        needs_sheet = self._model.training.predictors.covariates or self._model.sites is not None
        path = desk.entry.sheet if needs_sheet else None
        sheet = _case_list(path, stamp(path), self._model) if path else None
        table = measured_plaques(self._model, plaques, self._job, sheet)
        with self._lock:
            answers = answer_rows(self._model, table, CONFIDENCE)
        lines = ([*worded(a, self._model, CONFIDENCE).lines, *self._cautions] for a in answers)
        return [asdict(answer) | {"lines": own} for answer, own in zip(answers, lines, strict=True)]


@lru_cache(maxsize=2)
def _case_list(path: Path, _: Stamp, model: TrainedModel) -> Sheet:
    return read_columns(path, model.columns)
