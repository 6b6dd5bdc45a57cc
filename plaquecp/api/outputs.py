"""The files that a call writes, kept off every scan, outline, sheet and other input."""

import os
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

from plaquecp.api.messages import tell
from plaquecp.columns import ANSWER_MARKS
from plaquecp.errors import InputError
from plaquecp.io.atomic import is_stream, replacing
from plaquecp.io.studies.finding import CASE_LISTS, is_sheet
from plaquecp.io.studies.listing import describe
from plaquecp.io.tables.roles import ROLES

if TYPE_CHECKING:
    from pandas import DataFrame

Kind = Literal["features", "table", "model", "page"]

_FEATURES = "a feature table"
_OF_RESULTS = (*ANSWER_MARKS, "icc_low")
_OF_SHEETS = ("image", "label", *ROLES["id"], *ROLES["patient"])


def checked_output(
    output: str | Path | None, kind: Kind, inputs: Iterable[object], other: Path | None = None
) -> Path | None:
    """Refuse an output, before any work, that would lose a user's file or the `other` output."""
    if output is None:
        return None
    path = Path(output)
    if str(path) == "-" or is_stream(path):
        return path
    target = Path(os.path.realpath(path))
    if other and target == Path(os.path.realpath(other)):
        raise InputError(f"{path} is named for two outputs; give each its own file")
    sources = [Path(source) for source in inputs if isinstance(source, str | os.PathLike)]
    if any(_is_read(target, source) for source in sources):
        raise InputError(f"{path} is read as input; write to another file")
    if kind == "page" and path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a report is a web page, so end its name in .html.")
    if target.is_file() and target.stat().st_size and (what := _precious(target, kind)):
        raise InputError(f"{path} is {what}, and would be lost; write to another file")
    return path


def _is_read(target: Path, source: Path) -> bool:
    """Whether `target` is the source, or would be taken for its case list."""
    is_list = target.name.lower() in CASE_LISTS
    if source.is_dir():
        return is_list and target.is_relative_to(source.resolve())
    if not (target.is_file() and source.exists()):
        return False
    beside = is_list and not is_sheet(source) and target.parent == source.parent.resolve()
    return beside or target.samefile(source)


def _precious(target: Path, kind: Kind) -> str:
    """What an existing file is, unless it may be an earlier output of this kind."""
    if _is_model(target):
        return "" if kind == "model" else "a model"
    if describe(str(target.parent), target.name).kind != "other":
        return "a scan or an outline"
    if not is_sheet(target):
        return ""
    if kind not in ("features", "table"):
        return "a table"
    what = _kind_of_table(target)
    return "" if what == _FEATURES and kind == "features" else what


def _kind_of_table(path: Path) -> str:
    """Empty for a table of results, which are soon made again."""
    from plaquecp.io.tables.sheets import read_sheet

    with path.open("rb") as file:
        if b"table_version" in file.readline(1 << 20):  # Spares reading a large table.
            return _FEATURES
    with suppress(InputError):
        sheet = read_sheet(path, _OF_SHEETS)
        if sheet.find("table_version"):
            return _FEATURES
        if sheet.find(*_OF_SHEETS) and not sheet.find(*_OF_RESULTS):
            return "a case list or a label sheet"
    return ""


def _is_model(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as archive:
        return "model.json" in archive.namelist()
    return False


def opened(path: Path | None) -> AbstractContextManager[BinaryIO | None]:
    """Open an output before the work on it starts, so that a wrong place is refused at once."""
    return nullcontext() if path is None else replacing(path)


@contextmanager
def study_outputs(
    inputs: list[object],
    predictions: str | Path | None,
    table_one: str | Path | None,
    report: str | Path | None,
) -> Iterator[Callable[[Any], None]]:
    """Check a study's outputs before the work. Gives the function that delivers its result."""
    answers = checked_output(predictions, "table", inputs)
    characteristics = checked_output(table_one, "table", inputs, answers)

    def deliver(result: Any) -> None:
        tell(result.details.notes)
        if answers:
            write_frame(result.predictions, answers)
        if characteristics:
            write_frame(result.table_one, characteristics)
        if page:
            result.write_page(page)

    with opened(checked_output(report, "page", inputs)) as page:
        yield deliver


def write_frame(frame: "DataFrame", path: Path) -> None:
    from plaquecp.io.tables.writing import write_table

    types = {name: {"f": float, "i": int}.get(frame[name].dtype.kind, str) for name in frame}
    write_table(frame.to_dict("records"), path, types)
