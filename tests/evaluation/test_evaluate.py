import json

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from plaquecp import InputError
from plaquecp.cohort.exams import Exam
from plaquecp.cohort.reading import read_cohort
from plaquecp.evaluation import paper
from plaquecp.evaluation.evaluate import evaluate
from plaquecp.models.answering import answer_rows
from plaquecp.models.method import Method
from plaquecp.models.model import TrainedModel
from plaquecp.models.reading import new_table
from plaquecp.models.trajectories import changes, trace
from plaquecp.report.export import as_json
from plaquecp.report.text import evaluation_text, paper_text
from tests.tables import OURS, foreign, ours, serial

S3VM = Method("s3vm")


@pytest.mark.parametrize("name", ["ridge", "knn", "nb", "s3vm"])
def test_evaluation_measures_what_a_model_would_say_of_a_new_patient(read, name):
    # Patients have one or two pictures, and the last four have no label.
    table = foreign(48, shift=0.7).assign(patient=np.arange(48) % 30, side="left")
    table.loc[table.patient > 25, "label"] = ""
    result = evaluate(read(table), Method(name))
    for patient in (3, 20):
        model = TrainedModel.train(read(table[table.patient != patient]), Method(name))
        answer = answer_rows(model, new_table(model, table[table.patient == patient]))[0]
        assert answer.p == result.answers()[patient].p


def test_row_order_changes_no_answer(read):
    table = foreign(shift=0.7).assign(patient=np.arange(40) % 30, side=["L"] * 35 + ["R"] * 5)
    one, other = (evaluate(read(rows)).answers() for rows in (table, table[::-1]))
    assert one == other[::-1]


def test_pictures_of_one_patient_do_not_vouch_for_each_other(read):
    patients = foreign(60, shift=0)
    pictures = pd.concat([patients.assign(visit=visit) for visit in range(3)])
    pictures[list("abcdef")] += np.random.default_rng(0).normal(size=(180, 6)) / 100
    assert evaluate(read(pictures), Method("knn", {"k": 1})).metrics.auc.value < 0.7


def test_every_row_keeps_its_place_among_the_answers(read):
    table = ours()
    table.loc[1, "error"], table.loc[2, "label"] = "no outline", ""
    answers = evaluate(read(table)).answers()
    assert [answer.id for answer in answers] == table.id.tolist()
    assert (answers[1].error, answers[2].remarks, answers[2].p) == ("no outline", "no label", {})


def test_three_classes_have_recalls_and_no_sensitivity(read):
    result = evaluate(read(foreign(60).assign(label=["a", "b", "c", "b"] * 15)))
    assert json.loads(as_json(result))["metrics"]["sensitivity"] is None
    assert "recall of c" in evaluation_text(result)


def test_the_smallest_cohort_is_evaluated_with_a_warning(read):
    result = evaluate(read(foreign(4)))
    assert result.metrics.levels[0].certainty.value == 0
    assert "19" in result.notes[0]


def test_an_unknown_parameter_is_refused():
    with pytest.raises(InputError, match="knn has no parameter spread; it has k"):
        Method("knn", {"spread": 1})


def test_other_methods_leave_unlabeled_cases_out_and_say_so(read):
    table = serial()
    with_pool, without = evaluate(read(table)), evaluate(read(table[:40]))
    np.testing.assert_array_equal(with_pool.p, without.p)
    assert "Left out: 60 cases, no label" in evaluation_text(with_pool)


def test_the_pool_holds_first_visits_of_patients_without_a_label(read):
    table = serial()
    table.loc[40, ["patient", "visit", "d"]] = "case000", 5, 2.5  # No near-copy of row 70.
    assert np.flatnonzero(read(table).pool).tolist() == list(range(41, 71))


def test_the_supervised_svm_is_s3vm_without_its_pool(read):
    table = serial()
    assert evaluate(read(table), S3VM).supervised == evaluate(read(table[:40]), S3VM).metrics


@pytest.mark.parametrize("positive", ["symptomatic", "asymptomatic"])
def test_an_uncertain_case_gets_a_score_and_no_confidence(read, positive):
    table = serial()
    answers = evaluate(read(table, positive=positive), S3VM).answers()[40:70]
    assert [answer.resembles for answer in answers] == table.later_outcome[40:70].tolist()
    assert all((answer.score > 0) == (answer.resembles == positive) for answer in answers)
    assert {(answer.confidence, answer.prediction) for answer in answers} == {(None, "")}


def test_later_outcomes_are_judged_once_a_plaque_and_never_learned(read):
    table = serial()
    flipped = table.later_outcome.map({"symptomatic": "no", "asymptomatic": "yes", "": ""})
    right, wrong = (evaluate(read(t), S3VM) for t in (table, table.assign(later_outcome=flipped)))
    np.testing.assert_array_equal(right.scores, wrong.scores)
    found = right.foresight.semi_supervised
    assert (found.cases, found.auc.value, wrong.foresight.semi_supervised.auc.value) == (30, 1, 0)


def test_an_unknown_later_outcome_is_refused(read):
    with pytest.raises(InputError, match="later_outcome of case040_0 is perhaps"):
        read(serial().assign(later_outcome="perhaps"))


def test_scores_of_labeled_cases_are_held_out(read):
    def accuracy(seed):
        noise = foreign(30, shift=0, seed=seed, columns=[f"x{n}" for n in range(100)])
        result = evaluate(read(noise), S3VM)
        return np.mean((result.scores > 0) == result.cohort.labels)

    assert np.mean(list(map(accuracy, range(6)))) < 0.7  # In sample it is 1.


def test_worsening_plaques_have_rising_scores(read):
    stable, worsening = evaluate(read(serial()), S3VM).trends
    assert (worsening.group, worsening.plaques) == ("later symptomatic", 15)
    assert worsening.slope.value == pytest.approx(1000 * stable.slope.value)
    assert worsening.slope.value > 0


def test_a_trajectory_worked_by_hand():
    exams = [Exam((0,), ("x",), 0, 0, "x", time=time) for time in (5.0, 1.0, 3.0)]
    (path,) = trace(exams, np.array([4.0, 1.0, 1.0]))
    assert (path.times, path.scores, path.slope) == ((0, 2, 4), (1, 1, 4), 0.75)
    assert changes([path]) == {2: 0, 0: 3}


def test_s3vm_needs_two_classes(read):
    with pytest.raises(InputError, match="--unlabeled"):
        evaluate(read(foreign().assign(label=["AD", "CN", "MCI", "MCI"] * 10)), S3VM)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    path = tmp_path_factory.mktemp("paper") / "table.csv"
    ours(64, shift=1).to_csv(path, index=False)
    return paper.paper_tables(read_cohort(path))


def test_the_paper_s_grids_are_whole(tables):
    spectrum, texture = tables.grids
    assert [(grid.columns, len(grid.settings)) for grid in tables.grids] == [(2, 45), (3, 44)]
    assert [line.setting for line in spectrum.settings[22:33:10]] == ["spread 0.1", "spread 0.2"]
    assert [line.setting for line in texture.settings[33::10]] == ["k = 20", "k = 30"]


def test_the_paper_s_p_values_are_pooled(tables):
    # True-label p-values are the ranks 1/64 to 64/64, of which 3 are at most 0.05.
    bayes = next(line for line in tables.grids[1].settings if line.predictor == "nb")
    assert bayes.metrics.levels[0].error.value == 3 / 64


def test_the_paper_s_plain_knn_is_scikit_learn_s(tables):
    table, comparison = ours(64, shift=1), tables.grids[1].comparisons[-1]
    X, k = StandardScaler().fit_transform(table[OURS[:3]]), comparison.best.method.parameters["k"]
    votes = KNeighborsClassifier(k).fit(X, table.label).predict_proba(None)
    own = votes[np.arange(64), np.arange(64) % 2]
    assert (own > 0.5).mean() <= comparison.plain.accuracy.value <= (own >= 0.5).mean()


def test_the_paper_s_text_marks_one_best_setting_a_predictor(tables):
    text = paper_text(tables)
    assert [f"Table {number}." in text for number in (2, 3, 4, 5)] == [True] * 4
    assert text.count(" * ") == 10
    assert "optimistic" in text


def test_the_paper_s_protocol_needs_its_features(read):
    with pytest.raises(InputError, match="needs the texture or morph features"):
        paper.paper_tables(read(foreign()))
