import numpy as np
import pandas as pd
import pingouin
import pytest

from plaquecp.stats.reliability import icc, limits_of_agreement

# Table 2 of Shrout and Fleiss (1979): six targets, four judges.
JUDGES = np.array(
    [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
)


def readings(seed, cases=25, readers=2):
    random = np.random.default_rng(seed)
    return random.normal(0, 2, (cases, 1)) + random.normal(size=(cases, readers)) + range(readers)


def test_the_worked_example_of_shrout_and_fleiss():
    assert [round(found.value, 2) for found in icc(JUDGES)] == [0.29, 0.71]


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("ratings", [JUDGES, readings(0), readings(1, 6), readings(2, 40, 3)])
def test_values_and_intervals_match_pingouin(ratings, monkeypatch):
    monkeypatch.setitem(pingouin.options, "round.column.CI95", None)
    long = pd.DataFrame(ratings).reset_index().melt("index")
    theirs = pingouin.intraclass_corr(long, "index", "variable", "value").iloc[1:3]
    expected = np.array([[row.ICC, *row.CI95] for row in theirs.itertuples()])
    assert np.array([[e.value, e.low, e.high] for e in icc(ratings)]) == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_does_not_matter(unit):
    assert vars(icc(JUDGES * unit)[0]) == pytest.approx(vars(icc(JUDGES)[0]))


def test_equal_readings_agree_perfectly():
    for found in icc(np.repeat([[0.1], [0.7], [0.3], [0.2]], 2, axis=1)):
        assert (found.value, found.low, found.high) == pytest.approx((1, 1, 1))


@pytest.mark.parametrize("ratings", [[[0, 0]] * 5, [[0.1, 0.3]] * 7, [[1, 2], [3, 4]]])
def test_no_icc_without_cases_that_differ(ratings):
    assert np.isnan([found.value for found in icc(np.array(ratings, float))]).all()


def test_limits_by_hand():
    # Mean 2, SD 1, and t = 4.303 for 2 degrees of freedom.
    found = limits_of_agreement(np.array([1.0, 2, 3]))
    assert (found.lower.value, found.bias.value, found.upper.value) == pytest.approx(
        (0.04, 2, 3.96)
    )
    assert found.bias.high == pytest.approx(2 + 4.303 / 3**0.5, abs=1e-3)
    assert found.upper.high == pytest.approx(3.96 + 4.303 * (1 / 3 + 1.96**2 / 4) ** 0.5, abs=1e-3)
