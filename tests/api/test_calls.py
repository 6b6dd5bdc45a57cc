"""The public calls, against the commands."""

import inspect
import io
import json
import tempfile

import pandas as pd
import pytest
from typer.main import get_command

import plaquecp
from plaquecp.api.messages import spelled
from plaquecp.cli import agreement, evaluate, extract, predict, train
from plaquecp.cli.app import app
from tests.cli.invoke import invoke
from tests.tables import foreign, ours


def printed(*arguments):
    return pd.read_csv(io.BytesIO(invoke(*arguments).stdout_bytes), engine="pyarrow")


def assert_same(frame, table):
    assert frame.columns.tolist() == table.columns.tolist()
    assert frame.to_csv(index=False) == table.to_csv(index=False)


@pytest.fixture(scope="module")
def table(samples):
    return plaquecp.extract(samples, families="sf,clinical", jobs=1)


@pytest.fixture(scope="module")
def saved(samples, tmp_path_factory):
    path = tmp_path_factory.mktemp("api") / "features.csv"
    invoke("extract", samples, "--families", "sf,clinical", "-j", 1, "-o", path)
    return path


@pytest.mark.parametrize(
    ("command", "call"),
    [
        (extract, plaquecp.extract),
        (evaluate, plaquecp.evaluate),
        (train, plaquecp.train),
        (predict, plaquecp.Model.predict),
        (agreement, plaquecp.agreement),
    ],
)
def test_every_option_of_a_command_is_a_documented_keyword(command, call):
    arguments = {"sources", "model_file", "json"}  # JSON is a method of the result.
    options = inspect.signature(command.command).parameters.keys() - arguments
    assert options <= inspect.signature(call).parameters.keys()
    assert [name for name in options if name not in call.__doc__] == []


def test_evaluate_gives_the_commands_numbers(table, saved, samples, tmp_path):
    result = plaquecp.evaluate(table, covariates=["age"])
    line = "evaluate", saved, "--labels", samples / "cases.csv", "--covariates", "age"
    command = json.loads(invoke(*line, "--json", "--predictions", tmp_path / "held.csv").stdout)
    assert json.loads(result.json())["metrics"] == command["metrics"]
    assert result.metrics.auc.value == command["metrics"]["auc"]["value"]
    assert_same(result.predictions, pd.read_csv(tmp_path / "held.csv", engine="pyarrow"))


def test_a_model_gives_the_commands_answers_from_tables_and_scans(table, saved, samples, tmp_path):
    plaquecp.train(table, covariates="age").save(tmp_path / "a")
    invoke(
        "train",
        saved,
        "--labels",
        samples / "cases.csv",
        "--covariates",
        "age",
        "-o",
        tmp_path / "b",
    )
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    model, scans = (
        plaquecp.load_model(tmp_path / "a"),
        [samples / f"simulated_0{n}.png" for n in "12"],
    )
    command = printed("predict", tmp_path / "a", *scans)
    assert_same(model.predict(scans), command)
    assert_same(model.predict(table[:2]), command)


def test_the_case_list_gives_only_the_columns_that_a_table_lacks(table):
    swapped = table.assign(label=table.label.to_numpy()[::-1])
    result = plaquecp.evaluate(swapped, covariates="age")
    assert result.predictions.label.tolist() == swapped.label.tolist()


def test_agreement_gives_the_commands_table(save):
    first, second = ours(), ours(seed=1)
    command = printed("agreement", save(first), save(second), "-o", "-")
    assert_same(plaquecp.agreement(first, second).table, command)


def test_growing_an_outline_by_a_pixel_adds_a_rim(samples):
    scan = samples / "simulated_01.png"
    drawn, grown = (plaquecp.extract(scan, families="shape", grow=n) for n in (0, 1))
    assert grown.shape_area_px[0] > drawn.shape_area_px[0]
    assert grown.settings[0] == "outline_grow_px=1"


def test_options_take_python_values():
    table = foreign().assign(label=[0, 1, 0, 2] * 10)
    result = plaquecp.evaluate(table, merge={1: [2]}, positive=1, method="knn", set={"k": 3})
    assert result.details.cohort.classes == ("0", "1")
    assert result.details.method.parameters["k"] == 3


def test_errors_name_keywords_in_python_and_flags_in_the_command(save):
    table = foreign().drop(columns="label")
    with pytest.raises(plaquecp.InputError, match="label_column=") as error:
        plaquecp.evaluate(table)
    assert "--" not in str(error.value)
    assert "--label-column" in invoke("evaluate", save(table)).stderr


def test_results_show_in_a_notebook_with_labels_as_text():
    table = foreign().replace({"label": {"symptomatic": "<b>ill"}})
    for shown in (plaquecp.evaluate(table), plaquecp.train(table)):
        assert "&lt;b&gt;ill" in shown._repr_html_()
        assert "20 <b>ill" in repr(shown)


def test_no_table_passes_through_a_temporary_file(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/nowhere")
    assert plaquecp.evaluate(foreign(), labels=foreign()[["id", "label"]]).metrics.cases == 40


def test_a_message_in_python_shows_every_switch_as_true():
    options = (each for command in get_command(app).commands.values() for each in command.params)
    switches = {each.name for each in options if getattr(each, "is_flag", False)}
    assert {"json", "no_browser", "pooled"} <= switches
    # Python has neither of those two.
    for name in switches - {"json", "no_browser"}:
        assert spelled(f"Add --{name.replace('_', '-')}.") == f"Add {name}=True."
