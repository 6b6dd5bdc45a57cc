import numpy as np
import pandas as pd
import pytest

import plaquecp
from plaquecp.stats.shift import shifted
from tests.cli.invoke import invoke, table_of
from tests.tables import foreign

BOTH = "asymptomatic|symptomatic"


def aged(table, seed=0):
    return table.assign(age=np.random.default_rng(seed).normal(70, 8, len(table)).round())


@pytest.fixture(scope="module")
def model():
    return plaquecp.train(aged(foreign(80, shift=4)), covariates="age")


def home(cases=20, seed=1):
    return aged(foreign(cases, shift=4, seed=seed), seed)


def away(cases=20):
    table = home(cases)
    return table.assign(e=table.e + 2, f=table.f - 2)


def test_a_batch_from_home_keeps_its_answers(model):
    answers = model.predict(home())
    assert set(answers.source_check) == {"passed"}
    trusted = model.predict(home(), same_source=True)
    assert answers.drop(columns="source_check").equals(trusted.drop(columns="source_check"))


def test_a_batch_from_elsewhere_gets_no_promise(model):
    answers, trusted = model.predict(away()), model.predict(away(), same_source=True)
    assert set(answers.prediction_set) == {BOTH} != set(trusted.prediction_set)
    assert answers.filter(regex="^(confidence|probability)").isna().all(axis=None)
    kept = ["prediction", "credibility", "p_symptomatic", "p_asymptomatic"]
    assert answers[kept].equals(trusted[kept])
    assert all(words in answers.notes[0] for words in ("e ", "f -", "plaquecp calibrate"))


def test_a_shift_past_the_ill_class_is_no_mix_of_classes():
    table = foreign(14, seed=2)
    table[["a", "b", "c"]] += 3
    assert set(plaquecp.train(foreign(44)).predict(table).source_check) == {"other source"}


def test_a_small_batch_is_unchecked_and_keeps_its_answers(model):
    answers = model.predict(home(9))
    assert set(answers.source_check) == {"unchecked"}
    assert answers.confidence.notna().all() and "not checked" in answers.notes[0]


def test_many_scans_of_two_patients_are_two_observations(model):
    scans = away(40).assign(patient=[1, 2] * 20, visit=range(40))
    assert set(model.predict(scans).source_check) == {"unchecked"}


def test_training_cases_are_not_flagged(model):
    darkest = aged(foreign(80, shift=4)).nsmallest(20, "e")
    assert set(model.predict(darkest).source_check) == {"training case"}


@pytest.mark.parametrize(("column", "value"), [("age", 710), ("age", 999), ("age", -1), ("d", 90)])
def test_a_wild_value_voids_its_own_case_only(model, column, value):
    table = home()
    table.loc[3, column] = value
    answers = model.predict(table)
    assert list(answers.source_check) == ["passed"] * 3 + ["far outside"] + ["passed"] * 16
    assert f"({column} {value}, against" in answers.notes[3]


def test_the_site_that_is_like_home_is_cleared(model):
    table = pd.concat([home(20, 2).assign(site="A", id=range(20)), away().assign(site="B")])
    assert list(model.predict(table).source_check) == ["passed"] * 20 + ["other source"] * 20


@pytest.mark.parametrize("size", [5, 150])
@pytest.mark.parametrize("ill_share", [0, 0.5, 1])
def test_no_mix_of_classes_raises_alarms(size, ill_share):
    random = np.random.default_rng(0)

    def draw(ill):
        """Heavy tails, a class that lies apart and spreads more, and a nearly constant column."""
        rows = random.standard_t(2, (len(ill), 8)) * (1 + ill[:, None]) + 5 * ill[:, None]
        return np.column_stack([rows, random.random(len(ill)) < 0.02])

    labels = (np.arange(45) % 3 == 0).astype(int)
    alarms = [
        shifted(draw(labels), labels, draw(random.random(size) < ill_share)) for _ in range(150)
    ]
    assert sum(alarms) <= 3


@pytest.fixture(scope="module")
def scans(samples, tmp_path_factory):
    """A model of the sample study, and the case list of the second site's new scans."""
    path = tmp_path_factory.mktemp("model") / "a.model"
    table = plaquecp.extract(samples, families="sf,sgldm,glds,shape,clinical", jobs=1)
    plaquecp.train(table, method="nb", output=path)
    return path, samples.with_name("sample_other_site") / "new"


def test_the_row_the_terminal_and_the_page_give_one_reason(scans, tmp_path):
    done = invoke("predict", *scans, "--report", tmp_path, "-j", 1)
    row = table_of(done).query("source_check == 'other source'").iloc[0]
    reason = row.notes[row.notes.index("cases differ") :].partition(". ")[0]
    assert "brighter gray levels" in reason and done.exit_code == 0
    assert reason in done.stderr and reason in (tmp_path / f"{row.id}.html").read_text("utf-8")


def test_a_scale_typed_per_cm_is_flagged_case_by_case(scans, samples, tmp_path):
    cases = pd.read_csv(samples / "cases.csv")[:3]
    cases[["image", "mask"]] = cases[["image", "mask"]].map(lambda name: samples / name)
    cases.assign(px_per_mm=10 * cases.px_per_mm).to_csv(tmp_path / "cases.csv", index=False)
    answers = plaquecp.load_model(scans[0]).predict(tmp_path / "cases.csv", jobs=1)
    assert answers.notes.str.contains("far outside .*areas about a hundredth of the usual").all()


def test_a_slightly_older_batch_is_not_blamed_for_a_shift_in_features(model):
    table = away()
    note = model.predict(table.assign(age=table.age + 7, e=table.e + 1)).notes[0]
    assert "(e " in note and "age" not in note


@pytest.mark.parametrize("named", [False, True])
def test_only_unnamed_patients_are_offered_as_the_cause(model, caplog, named):
    model.predict(away().assign(patient=range(20)) if named else away())
    assert ("unless patients are named" in caplog.text) is not named
