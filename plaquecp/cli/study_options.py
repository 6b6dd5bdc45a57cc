"""The options that `evaluate` and `train` share: which cohort, and which method."""

import inspect
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, echo

from plaquecp.cohort.request import Request
from plaquecp.errors import InputError

MethodName = Literal["ridge", "knn", "nb", "svm", "ann", "s3vm"]


@dataclass(frozen=True)
class StudyOptions:
    table: Path
    request: Request
    method: dict[str, Any]
    """The arguments of `Method` that were given."""

    @property
    def inputs(self) -> list[Path]:
        return [self.table, *filter(None, [self.request.labels])]


def _column(what: str) -> Any:
    return Option(metavar="NAME", help=f"The column of {what}.")


def _list(what: str) -> Any:
    return Option(metavar="LIST", help=what)


def _parse(
    table: Annotated[Path, Argument(metavar="TABLE", help="A feature table, from any tool.")],
    *,
    labels: Annotated[
        Path | None, Option(metavar="SHEET", help="A sheet of labels and other clinical columns.")
    ] = None,
    method: Annotated[MethodName | None, Option(help="The measure.  [default: ridge]")] = None,
    parameters: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="A parameter of the method, such as k=7."),
    ] = None,
    pooled: Annotated[
        bool, Option("--pooled", help="Bound the error overall, not for each class.")
    ] = False,
    features: Annotated[
        list[str] | None, _list("Families, columns or patterns to use.  [default: all]")
    ] = None,
    ignore: Annotated[
        list[str] | None, _list("Families, columns or patterns to leave out.")
    ] = None,
    covariates: Annotated[list[str] | None, _list("Clinical columns to add: age,sex.")] = None,
    positive: Annotated[
        str | None, Option(metavar="LABEL", help="The class that means disease or an event.")
    ] = None,
    merge: Annotated[
        list[str] | None,
        Option(metavar="NEW=OLD,OLD", help="Join labels: symptomatic=stroke,TIA,AF."),
    ] = None,
    unlabeled: Annotated[list[str] | None, _list("Labels that count as no label.")] = None,
    min_follow_up: Annotated[
        float | None,
        Option(metavar="X", help="Event-free cases followed for less count as unlabeled."),
    ] = None,
    id_column: Annotated[str | None, _column("ids")] = None,
    label_column: Annotated[str | None, _column("labels")] = None,
    patient_column: Annotated[str | None, _column("patients")] = None,
    side_column: Annotated[str | None, _column("sides, or of plaques within a patient")] = None,
    visit_column: Annotated[str | None, _column("visits or dates")] = None,
    site_column: Annotated[str | None, _column("sites or scanners")] = None,
    follow_up_column: Annotated[str | None, _column("follow-up times")] = None,
    later_outcome_column: Annotated[str | None, _column("unlabeled cases' later outcomes")] = None,
) -> StudyOptions:
    columns = {
        "id": id_column,
        "label": label_column,
        "patient": patient_column,
        "side": side_column,
        "visit": visit_column,
        "site": site_column,
        "follow-up": follow_up_column,
        "later-outcome": later_outcome_column,
    }
    merged: dict[str, tuple[str, ...]] = {}
    for new, olds in _pairs(merge, "--merge", "symptomatic=stroke,TIA"):
        merged[new] = merged.get(new, ()) + items([olds])
    request = Request(
        labels=labels,
        columns={role: name for role, name in columns.items() if name},
        features=items(features),
        ignore=items(ignore),
        covariates=items(covariates),
        positive=positive,
        merge=merged,
        unlabeled=items(unlabeled),
        min_follow_up=min_follow_up,
    )
    values = {name: _value(text) for name, text in _pairs(parameters, "--set", "k=7")}
    given = {"name": method, "parameters": values, "pooled": pooled}
    return StudyOptions(table, request, {name: value for name, value in given.items() if value})


def with_study_options(command: Callable[..., None]) -> Callable[..., None]:
    """Put the shared options in place of a command's first parameter, a `StudyOptions`."""
    shared = inspect.signature(_parse).parameters
    _, *own = inspect.signature(command).parameters.values()

    def expanded(**given: Any) -> None:
        command(_parse(**{name: given.pop(name) for name in shared}), **given)

    table, *options = shared.values()
    parameters = [table, *(each.replace(kind=each.KEYWORD_ONLY) for each in own), *options]
    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in parameters}
    expanded.__doc__ = command.__doc__
    return expanded


def show(results: str) -> None:
    """In UTF-8, like the tables: the locale's encoding may not hold a label."""
    echo(results.encode(errors="replace"))


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"note: {note}", file=sys.stderr)


def items(lists: list[str] | None) -> tuple[str, ...]:
    """The entries of a repeatable option that takes lists with commas."""
    return tuple(item for text in lists or () for item in map(str.strip, text.split(",")) if item)


def _pairs(texts: list[str] | None, option: str, example: str) -> list[tuple[str, str]]:
    pairs = []
    for text in texts or ():
        name, _, value = map(str.strip, text.partition("="))
        if not name or not value:
            raise InputError(f"{option} takes a form like {example}, not {text}.")
        pairs.append((name, value))
    return pairs


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return float(text) if text.replace(".", "", 1).isdecimal() else text
