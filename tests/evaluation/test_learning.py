import pytest
from scipy.stats import norm

from plaquecp.evaluation.evaluate import evaluate
from plaquecp.evaluation.learning import learning_curve
from plaquecp.report.study_text import learning_verdict
from tests.tables import foreign


def test_a_signal_among_many_columns_needs_more_patients(read):
    table = foreign(200, shift=1, columns=[f"x{n}" for n in range(150)])
    curve = learning_curve(result := evaluate(read(table)))
    assert [step.patients for step in curve.steps] == [26, 50, 100, 200]
    areas = [step.auc.value for step in curve.steps]
    assert areas == sorted(areas) and areas[-1] == result.metrics.auc.value
    assert curve.last_gain.value > 0.03 and "help:" in learning_verdict(curve)


def test_a_plain_signal_levels_off_at_the_best_possible_auc(read):
    curve = learning_curve(evaluate(read(foreign(400, columns="abc"))))
    assert curve.steps[-2].auc.value == pytest.approx(norm.cdf(1.5 * 1.5**0.5), abs=0.02)
    assert learning_verdict(curve).startswith("More patients would add little")


def test_a_patients_other_plaques_are_never_learned_from(read):
    table = foreign(40, shift=0).assign(patient=range(40))
    table = table.loc[table.index.repeat(3)].assign(plaque=["a", "b", "c"] * 40)
    table[list("abcdef")] += 0.1 * foreign(120, shift=0, seed=1)[list("abcdef")].to_numpy()
    curve = learning_curve(evaluate(read(table.assign(id=[f"s{n}" for n in range(120)]))))
    assert max(step.auc.value for step in curve.steps[:-1]) < 0.62
    assert "not clearly above chance" in learning_verdict(curve)


def test_a_class_too_small_to_halve_has_no_curve(read):
    assert learning_curve(evaluate(read(foreign(10)))) is None
