"""The options that several calls share: which cohort to make of a table, and by which method."""

import inspect
import json
import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

from plaquecp.errors import InputError

if TYPE_CHECKING:
    from plaquecp.cohort.request import Request
    from plaquecp.io.tables.sheets import TableSource

Names = str | Iterable[str] | None
Pairs = Mapping[str, Any] | Names
Prevalence = float | Pairs
Call = TypeVar("Call", bound=Callable[..., Any])

LEARNING = (
    "method",
    "set",
    "pooled",
    "features",
    "covariates",
    "positive",
    "horizon",
    "stable",
    "min_icc",
)
"""The options that a trained model has fixed."""


def study_options(
    *,
    labels: "TableSource | None" = None,
    method: str | None = None,
    set: Pairs = None,
    pooled: bool = False,
    features: Names = None,
    ignore: Names = None,
    stable: "TableSource | None" = None,
    min_icc: float | None = None,
    covariates: Names = None,
    positive: str | None = None,
    merge: Pairs = None,
    unlabeled: Names = None,
    horizon: float | None = None,
    min_follow_up: float | None = None,
    prevalence: Prevalence = None,
    id_column: str | None = None,
    label_column: str | None = None,
    patient_column: str | None = None,
    side_column: str | None = None,
    plaque_column: str | None = None,
    view_column: str | None = None,
    visit_column: str | None = None,
    site_column: str | None = None,
    follow_up_column: str | None = None,
    later_outcome_column: str | None = None,
) -> "tuple[Request, dict[str, Any]]":
    """The request for a cohort, and those arguments of `Method` that were given.

    Other Parameters
    ----------------
    labels : DataFrame or path, optional
        A sheet of labels and other clinical columns.
    method : str, optional
        `ridge` (the default), `knn`, `nb`, `svm`, `ann` or `s3vm`.
    set : dict, optional
        Parameters of the method, such as `{"k": 7}`.
    pooled : bool
        Bound the error overall, not for each class.
    features, ignore : str or list of str, optional
        Families, columns or patterns to use, or to leave out. By default, all are used.
        `ignore` also says that a column names no patients or visits.
    stable : DataFrame or path, optional
        The `table` of an `agreement`. Only features whose ICC there reaches `min_icc` are used.
    min_icc : float, optional
        0.75 by default.
    covariates : str or list of str, optional
        Clinical columns to add.
    positive : str, optional
        The class that means disease or an event.
    merge : dict, optional
        Labels to join, such as `{"symptomatic": ["stroke", "TIA"]}`.
    unlabeled : str or list of str, optional
        Labels that count as no label.
    horizon : float, optional
        Predict the risk of the positive class by this time, in the follow-up column's unit.
    min_follow_up : float, optional
        Event-free cases followed for less count as unlabeled.
    prevalence : float or dict, optional
        The positive class's share, or those of named classes, in the population that probabilities
        are for. By default, as in training.
    id_column, label_column, patient_column, side_column : str, optional
        The column with that role, where it has none of the usual names.
    plaque_column, view_column : str, optional
        Likewise.
    visit_column, site_column, follow_up_column, later_outcome_column : str, optional
        Likewise.
    """
    from plaquecp.cohort.request import Request

    columns = {
        "id": id_column,
        "label": label_column,
        "patient": patient_column,
        "side": side_column,
        "plaque": plaque_column,
        "view": view_column,
        "visit": visit_column,
        "site": site_column,
        "follow-up": follow_up_column,
        "later-outcome": later_outcome_column,
    }
    merged: dict[str, tuple[str, ...]] = {}
    for new, olds in _pairs(merge, "--merge", "symptomatic=stroke,TIA"):
        merged[new] = merged.get(new, ()) + items(olds)
    request = Request(
        labels=labels,
        columns={role: name for role, name in columns.items() if name},
        features=items(features),
        ignore=items(ignore),
        stable=stable,
        min_icc=min_icc,
        covariates=items(covariates),
        positive=None if positive is None else str(positive),
        merge=merged,
        unlabeled=items(unlabeled),
        horizon=horizon,
        min_follow_up=min_follow_up,
    )
    parameters = {name: _value(text) for name, text in _pairs(set, "--set", "k=7")}
    given = {"name": method, "parameters": parameters, "pooled": pooled}
    given["prevalence"] = class_prevalence(prevalence)
    if horizon is not None:
        if not isinstance(horizon, Real) or not 0 < float(horizon) < math.inf:
            raise InputError(f"--horizon must be a time above 0, like 36, not {horizon!r}.")
        if any(given.values()):
            raise InputError(
                "--horizon has its own model, and takes no --method, --set, --pooled or "
                "--prevalence."
            )
    return request, {name: value for name, value in given.items() if value}


def with_options(
    *shared: Callable[..., Any], without: Collection[str] = ()
) -> Callable[[Call], Call]:
    """Show the keywords of `shared`, and their documentation, in place of a call's `**options`."""

    def decorate(call: Call) -> Call:
        signature = inspect.signature(call)
        *own, _ = signature.parameters.values()
        entries = []
        for each in shared:
            own += [p for p in inspect.signature(each).parameters.values() if p.name not in without]
            call.__annotations__ = each.__annotations__ | call.__annotations__
            section = (inspect.getdoc(each) or "").partition("---\n")[2]
            entries += re.findall(r"^\w.*(?:\n .*)*", section, re.MULTILINE)
        call.__signature__ = signature.replace(parameters=own)  # type: ignore[attr-defined]
        if entries := [entry for entry in entries if re.split(r"\W", entry)[0] not in without]:
            head, examples, tail = (inspect.getdoc(call) or "").partition("Examples\n")
            section = "\n".join(["Other Parameters", "----------------", *entries])
            call.__doc__ = f"{head.rstrip()}\n\n{section}\n\n{examples}{tail}".strip()
        return call

    return decorate


def label_options(options: Mapping[str, Any]) -> "Request":
    """The request for cases whose predictors, classes and method a model has fixed."""
    if fixed := [name for name in options if name in LEARNING]:
        raise TypeError(f"{fixed[0]}= was fixed when the model was trained.")
    return study_options(**options)[0]


def class_prevalence(given: Prevalence) -> dict[str, float]:
    """From `0.1`, `10%` or `stroke=0.1,TIA=0.2`. A share without a label gets an empty one."""
    if isinstance(given, Mapping):
        given = [f"{label}={share}" for label, share in given.items()]
    shares = {}
    for entry in items(given if given is None or isinstance(given, Iterable) else str(given)):
        label, _, text = map(str.strip, entry.rpartition("="))
        try:
            shares[label] = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            shares[label] = 0
        if not 0 < shares[label] < 1:
            raise InputError(
                f"--prevalence takes a share like 0.1, 10% or stroke=0.1, not {entry}."
            )
    return shares


def items(names: Names) -> tuple[str, ...]:
    """The entries of an option that takes a list, or text with commas, or a list of such text."""
    if names is None:
        return ()
    texts = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    return tuple(item for text in texts for item in map(str.strip, str(text).split(",")) if item)


def _pairs(given: Pairs, option: str, example: str) -> list[tuple[str, Any]]:
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    pairs = []
    for text in [given] if isinstance(given, str) else given or ():
        name, _, value = map(str.strip, text.partition("="))
        if not name or not value:
            raise InputError(f"{option} takes a form like {example}, not {text}.")
        pairs.append((name, value))
    return pairs


def _value(given: Any) -> Any:
    """A parameter as a plain value, which a model file can hold."""
    if not isinstance(given, str):
        return given.item() if hasattr(given, "item") else given
    with suppress(ValueError):
        return json.loads(given)
    return float(given) if given.replace(".", "", 1).isdecimal() else given
