"""Users' text stays text on a terminal."""

import csv
import shutil

import pytest

import plaquecp
from tests.cli.invoke import invoke
from tests.tables import foreign

LABELS = ["\x1b]0;title\x07ill", "\x9b2Jill", "ill\x08\x08\x08", "ill\rwell"]


def controls(text):
    return [letter for letter in text if letter in "\x1b\x07\x08\x9b\r"]


@pytest.mark.parametrize("label", LABELS)
def test_a_label_sends_no_control_code(label, tmp_path):
    table = foreign().replace({"label": {"symptomatic": label}})
    path, model = tmp_path / "table.csv", tmp_path / "model"
    table.to_csv(path, index=False, quoting=csv.QUOTE_ALL)
    runs = [("evaluate", path), ("train", path, "-o", model), ("evaluate", path, "--positive", "x")]
    for line in [*runs, ("predict", model, path)]:
        done = invoke(*line)
        printed = (done.stdout_bytes + done.stderr_bytes).decode()
        assert "ill" in printed
        assert controls(printed) == []
    assert controls(repr(plaquecp.evaluate(table))) == []


def test_a_file_name_sends_no_control_code(samples, tmp_path):
    shutil.copy(samples / "simulated_01.png", tmp_path / "a\x1b[2J.png")
    done = invoke("extract", tmp_path)
    printed = (done.stdout_bytes + done.stderr_bytes).decode()
    assert r"a\x1b[2J" in printed
    assert controls(printed) == []
