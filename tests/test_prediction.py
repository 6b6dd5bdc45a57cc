import numpy as np
import pytest

from plaquecp.errors import InputError
from plaquecp.prediction import Prediction

# The worked example of Lambrou et al. (2012).
PAPER = Prediction(["Y1", "Y2"], [[0.8623, 0.0145], [0.1920, 0.3768]])


def test_the_papers_sets():
    assert PAPER.sets(0.95).tolist() == [[True, False], [True, True]]


def test_the_papers_forced_predictions():
    assert PAPER.forced.tolist() == ["Y1", "Y2"]
    assert PAPER.confidence == pytest.approx([0.9855, 0.8080])
    assert PAPER.credibility == pytest.approx([0.8623, 0.3768])


def test_a_set_is_never_empty():
    assert Prediction([0, 1, 2], [[0.01, 0.03, 0.02]]).sets().tolist() == [[False, True, False]]


@pytest.mark.parametrize(("confidence", "p"), [(0.95, 1 / 20), (0.9, 1 / 10), (0.8, 1 / 5)])
def test_a_p_value_at_the_level_excludes(confidence, p):
    assert Prediction([0, 1], [[p, 1]]).sets(confidence).tolist() == [[False, True]]


@pytest.mark.parametrize("confidence", [0, 1, 95, np.nan])
def test_confidence_is_a_share(confidence):
    with pytest.raises(InputError, match="between 0 and 1"):
        PAPER.sets(confidence)


@pytest.mark.parametrize("p", [[0.5, 0.5], [[0.5, 0.5, 0.5]], [[0.5, np.nan]], [[0.5, 2]]])
def test_malformed_p_values_are_refused(p):
    with pytest.raises(InputError, match="p-values"):
        Prediction([0, 1], p)


def test_a_tie_is_never_certain():
    assert Prediction(["a", "b"], [[0.03, 0.03]]).sets(0.95).tolist() == [[True, True]]
