import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from plaquecp.learners.smo import Solver

SIGNS = np.tile([1, -1], 30)
X = np.random.default_rng(0).normal(size=(60, 3)) + 0.4 * SIGNS[:, None]


@pytest.mark.parametrize("gamma", [0.001, 0.3, 50])
@pytest.mark.parametrize("C", [0.01, 1, 30])
def test_a_warm_start_reaches_libsvms_optimum(gamma, C):
    gram = rbf_kernel(X, gamma=gamma)
    solver, signs = Solver(gram, C), SIGNS * np.r_[-1, 0, [1] * 58]
    found = solver.solve(signs[None], solver.solve(SIGNS[None]).coefficients[0])
    peer = SVC(C=C, gamma=gamma, tol=1e-9).fit(X[signs != 0], signs[signs != 0])
    assert found.decisions[0] == pytest.approx(peer.decision_function(X), abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
def test_one_label_is_the_answer_everywhere(sign):
    assert (Solver(rbf_kernel(X), 1).solve(np.full((1, 60), sign)).decisions == sign).all()
