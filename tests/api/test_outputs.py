"""No command writes over what it did not write."""

import shutil

import pytest

import plaquecp
from tests.cli.invoke import invoke, refusal
from tests.tables import foreign, ours


@pytest.fixture
def study(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "study"
    folder.mkdir()
    for name in ("simulated_01.png", "simulated_01_mask.png"):
        shutil.copy(samples / name, folder)
    shutil.copy(samples / "simulated_01.png", tmp_path / "IM0001")
    (folder / "cases.csv").write_text("image\nsimulated_01.png\n")
    (tmp_path / "outline.json").write_text('{"shapes": []}')
    (tmp_path / "clinic.csv").write_text("MRN;age\n1;70\n")
    foreign().to_csv("f.csv", index=False)
    plaquecp.train("f.csv", output="a.model")
    for name, target in {"link.csv": "cases.csv", "scan.csv": "simulated_01.png"}.items():
        (tmp_path / name).symlink_to(folder / target)
    (tmp_path / "link.html").symlink_to(folder / "cases.csv")
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        "train f.csv -o study/simulated_01.png",
        "train f.csv -o IM0001",
        "train f.csv -o outline.json",
        "train f.csv -o study/cases.csv",
        "extract study -o link.csv",
        "extract study -o scan.csv",
        "extract study -o clinic.csv",
        "review study -o link.html",
        "evaluate f.csv --predictions study/cases.csv",
        "evaluate f.csv --report link.html",
        "predict a.model f.csv -o link.csv",
        "agreement f.csv f.csv -o clinic.csv",
    ],
)
def test_a_users_file_is_kept(study, line):
    target = study / line.split()[-1]
    before = target.read_bytes()
    assert "write to another file" in refusal(invoke(*line.split()))
    assert target.read_bytes() == before


@pytest.mark.parametrize(
    "line",
    [
        "train f.csv -o model.zip",
        "evaluate f.csv --predictions held.xlsx",
        "predict a.model f.csv -o answers.csv",
        "agreement f.csv f.csv -o icc.csv",
        "extract study -o table.parquet",
    ],
)
def test_an_earlier_output_is_replaced(study, line):
    assert [invoke(*line.split()).exit_code for _ in range(2)] == [0, 0]


def test_answers_are_kept_when_every_case_fails(study):
    plaquecp.train(ours(), output="ours.model").predict(ours(2, seed=1), output="answers.csv")
    before = (study / "answers.csv").read_bytes()
    ours(2).assign(error="no outline").to_csv("failed.csv", index=False)
    assert "is kept" in refusal(invoke("predict", "ours.model", "failed.csv", "-o", "answers.csv"))
    assert (study / "answers.csv").read_bytes() == before


@pytest.mark.parametrize("name", ["measured.csv", "measured.xlsx"])
@pytest.mark.parametrize("option", ["predictions", "table_one"])
def test_only_extract_writes_over_a_feature_table(study, name, option):
    for _ in range(2):
        plaquecp.extract("study", families="sf", output=name, jobs=1)
    with pytest.raises(plaquecp.InputError, match="is a feature table, and would be lost"):
        plaquecp.evaluate("f.csv", **{option: name})
