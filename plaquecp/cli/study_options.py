"""The options that `evaluate` and `train` share: which cohort, and which method."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Table = Annotated[Path, Argument(metavar="TABLE", help="A feature table, from any tool.")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of text.")]
Prevalence = Annotated[
    str | None,
    Option(
        metavar="X",
        help="Give probabilities for this share of the positive class, or LABEL=X,LABEL=X.  "
        "[default: as in training]",
    ),
]


def _column(what: str) -> Any:
    return Option(metavar="NAME", help=f"The column of {what}.")


def _list(what: str) -> Any:
    return Option(metavar="LIST", help=what)


def result_options(
    *,
    compare: Annotated[
        list[str] | None,
        _list(
            "Other predictors to compare with: stenosis,covariates+gsm+area.  "
            "[default: GSM, the covariates, and both with area]"
        ),
    ] = None,
    characteristics: Annotated[
        list[str] | None, _list("Further columns for Table 1: sex,diabetes.")
    ] = None,
    predictions: Annotated[
        Path | None, Option(metavar="FILE", help="Write each case's result to this table.")
    ] = None,
    table_one: Annotated[
        Path | None, Option(metavar="FILE", help="Write Table 1, the cases' characteristics.")
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write the study page, with its figures.")
    ] = None,
) -> None:
    """What `evaluate` and `validate` add to a result, and where they write it."""


def study_options(
    *,
    labels: Annotated[
        Path | None, Option(metavar="SHEET", help="A sheet of labels and other clinical columns.")
    ] = None,
    method: Annotated[
        str | None,
        Option(metavar="NAME", help="The measure, such as knn, svm or s3vm.  [default: ridge]"),
    ] = None,
    set: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="A parameter of the method, such as k=7."),
    ] = None,
    pooled: Annotated[
        bool, Option("--pooled", help="Bound the error overall, not for each class.")
    ] = False,
    features: Annotated[
        list[str] | None, _list("Families, columns or patterns to use, or none.  [default: all]")
    ] = None,
    ignore: Annotated[
        list[str] | None, _list("Families, columns or patterns to leave out.")
    ] = None,
    stable: Annotated[
        Path | None,
        Option(metavar="TABLE", help="From `agreement`: use only features whose ICC passes."),
    ] = None,
    min_icc: Annotated[
        float | None, Option(metavar="X", help="The level for --stable.  [default: 0.75]")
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
    horizon: Annotated[
        float | None,
        Option(metavar="T", help="Give the risk of the positive class by this time of follow-up."),
    ] = None,
    min_follow_up: Annotated[
        float | None,
        Option(metavar="X", help="Event-free cases followed for less count as unlabeled."),
    ] = None,
    prevalence: Prevalence = None,
    id_column: Annotated[str | None, _column("ids")] = None,
    label_column: Annotated[str | None, _column("labels")] = None,
    patient_column: Annotated[str | None, _column("patients")] = None,
    side_column: Annotated[str | None, _column("sides")] = None,
    plaque_column: Annotated[str | None, _column("plaques within a patient")] = None,
    view_column: Annotated[str | None, _column("views, such as long and transverse")] = None,
    visit_column: Annotated[str | None, _column("visits or dates")] = None,
    site_column: Annotated[str | None, _column("sites or scanners")] = None,
    follow_up_column: Annotated[
        str | None, _column("times to the event or to last contact")
    ] = None,
    later_outcome_column: Annotated[str | None, _column("unlabeled cases' later outcomes")] = None,
) -> None:
    """Its parameters go to the call of the same name as they are."""
