import numpy as np
import pytest
from scipy.spatial.distance import cdist

from plaquecp.learners.distances import nearest_by_class, squared_distances

X = np.random.default_rng(0).normal(size=(600, 7)) + 1e4  # More rows than one block holds.


def test_distances_keep_their_digits_far_from_the_origin():
    found = squared_distances(X[:9], X)
    np.testing.assert_allclose(found, cdist(X[:9], X, "sqeuclidean"), rtol=1e-12, atol=0)


@pytest.mark.parametrize(("rows", "skipped"), [(None, 1), (X, 0)])
def test_only_a_member_is_not_its_own_neighbor(rows, skipped):
    found = nearest_by_class(X, np.zeros(600, int), (2, 3), 99.0, rows)
    np.testing.assert_allclose(found[0].T, np.sort(cdist(X, X))[:, skipped : skipped + 3])
    assert (found[1] == 99).all()
