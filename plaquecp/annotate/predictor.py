"""A model's answer for the plaques on the page."""

import threading
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

from plaquecp.annotate.desk import Desk
from plaquecp.annotate.document import Json
from plaquecp.annotate.folder import Stamp, stamp
from plaquecp.cohort.table import read_columns
from plaquecp.io.tables.sheets import Sheet
from plaquecp.models.model_file import load_model
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.rows import full_row

CONFIDENCE = 0.95


class Predictor:
    """Measures as the model's training scans were measured, whatever the page's own settings."""

    def __init__(self, path: Path, job: Job) -> None:
        self._model = model = load_model(path)
        self._job = replace(job, **model.scan_options())
        self._cautions = model.cautions(CONFIDENCE)
        self._lock = threading.Lock()
        self._sheet = lru_cache(maxsize=1)(self._read_sheet)

    def predict(self, desk: Desk, work: Json) -> list[Json]:
        """An answer for each plaque, in the order of `results`."""
        reading, path = desk.reading(work), desk.entry.sheet
        rows = [full_row(one, self._job) for one in reading.prepared(self._job)]
        needs_sheet = path and self._model.training.predictors.covariates
        with self._lock:
            sheet = self._sheet(path, stamp(path)) if path and needs_sheet else None
            answers = self._model.predict(rows, CONFIDENCE, sheet=sheet)
        return [asdict(a) | {"level": CONFIDENCE, "cautions": self._cautions} for a in answers]

    def _read_sheet(self, path: Path, _: Stamp) -> Sheet:
        return read_columns(path, self._model.columns)
