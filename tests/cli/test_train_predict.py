import pandas as pd
import pytest

from tests.cli.invoke import invoke, refusal, table_of
from tests.tables import foreign

ANSWER = ["id", "prediction", "confidence", "credibility", "prediction_set"]
FAMILIES = "--families", "sf,glds,shape,clinical"


@pytest.fixture
def cases(samples):
    """The simulated study, with paths that work from anywhere."""
    cases = pd.read_csv(samples / "cases.csv", dtype=str)
    paths = [column for column in ("image", "mask", "lumen") if column in cases]
    return cases.assign(**{column: f"{samples}/" + cases[column] for column in paths})


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def extract(cases, name, *options):
    cases.to_csv(f"{name}-cases.csv", index=False)
    invoke("extract", f"{name}-cases.csv", "-o", f"{name}.csv", "-j", 1, *FAMILIES, *options)


def test_scans_are_measured_with_the_model_s_settings(cases, here):
    (here / "settings.toml").write_text("[glds]\ndistance = 3\n")
    extract(cases[:16], "old", "--settings", "settings.toml")
    extract(cases[16:19], "new", "--settings", "settings.toml")
    invoke("train", "old.csv", "--labels", "old-cases.csv", "--covariates", "age", "-o", "model")
    from_scans = invoke("predict", "model", "new-cases.csv")
    from_table = invoke("predict", "model", "new.csv", "--sheet", "new-cases.csv")
    assert (from_scans.exit_code, from_scans.stdout) == (0, from_table.stdout)
    assert list(table_of(from_scans))[:7] == [*ANSWER, "p_asymptomatic", "p_symptomatic"]


def test_scans_are_left_raw_and_unscaled_for_a_model_that_was(cases, here):
    bare = cases.drop(columns=["px_per_mm", "blood", "adventitia"])
    extract(bare[:16], "old")
    extract(bare[16:19], "bare")
    extract(cases[16:19], "full")
    invoke("train", "old.csv", "-o", "model")
    from_scans = invoke("predict", "model", "full-cases.csv")
    assert (from_scans.exit_code, from_scans.stdout) == (
        0,
        invoke("predict", "model", "bare.csv").stdout,
    )
    refused = invoke("predict", "model", "full.csv")
    assert refused.exit_code == 2
    assert "This case is normalized" in refused.stderr


def test_a_failed_scan_keeps_its_row(cases, here):
    extract(cases[:16], "old")
    invoke("train", "old.csv", "-o", "model")
    cases.loc[17, "image"], cases.loc[18, ["blood", "adventitia"]] = "gone.png", ""
    cases[16:19].to_csv("new.csv", index=False)
    result = invoke("predict", "model", "new.csv")
    fine, gone, raw = table_of(result).error
    assert (result.exit_code, fine) == (1, "")
    assert "gone.png" in gone and "not normalized" in raw


def test_visits_in_a_case_list_are_not_averaged(cases, here):
    extract(cases[:16], "old")
    invoke("train", "old.csv", "-o", "model")
    cases[16:19].assign(patient="P", side="L", visit=[1, 2, 2]).to_csv("new.csv", index=False)
    notes = table_of(invoke("predict", "model", "new.csv")).notes
    assert notes.str.contains("mean of 2 pictures").tolist() == [False, True, True]


@pytest.fixture
def foreign_model(here):
    foreign(60, shift=3).to_csv("old.csv", index=False)
    foreign(4, shift=3, seed=1).drop(columns="label").to_csv("new.csv", index=False)
    assert invoke("train", "old.csv", "-o", "model").stdout == ""


def test_a_foreign_table_is_predicted(foreign_model):
    found = table_of(invoke("predict", "model", "new.csv"))
    assert found.prediction[:3].tolist() == ["asymptomatic", "symptomatic", "asymptomatic"]


def test_a_higher_confidence_widens_the_sets(foreign_model):
    result = invoke("predict", "model", "new.csv", "--confidence", 0.99)
    assert set(table_of(result).prediction_set) == {"asymptomatic|symptomatic"}
    assert "too few cases" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("predict new.csv model", "new.csv is not a plaquecp model"),
        ("predict model new.csv old.csv", "one table at a time"),
        ("predict model new.csv --uncertain", "trained with --method s3vm"),
        ("predict model new.csv -o model", "is read as input"),
        ("train old.csv -o old.csv", "is read as input"),
    ],
)
def test_slips_are_refused(foreign_model, arguments, message):
    assert message in refusal(invoke(*arguments.split()))


def test_scans_cannot_be_measured_for_a_foreign_model(foreign_model, samples):
    assert "came from another tool" in refusal(invoke("predict", "model", samples))
