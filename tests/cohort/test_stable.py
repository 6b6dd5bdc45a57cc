import numpy as np
import pandas as pd
import pytest

import plaquecp
from plaquecp import InputError
from tests.tables import foreign

ICCS = pd.DataFrame({"feature": [*"abcde"], "icc": [0.95, 0.75, 0.74, np.nan, -0.1]})


def features(**options):
    return plaquecp.train(foreign(), method="nb", **options).trained.training.predictors.features


def test_only_features_that_reach_the_level_are_used():
    assert features(stable=ICCS) == ("a", "b")
    assert features(stable=ICCS, min_icc=0.9) == ("a",)


def test_the_table_that_agreement_writes_serves(tmp_path):
    again = foreign().assign(b=foreign(seed=1).b, e=foreign(seed=1).e)
    plaquecp.agreement(foreign(), again, output=tmp_path / "icc.csv")
    assert features(stable=tmp_path / "icc.csv") == ("a", "c", "d", "f")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_icc": 0.8}, "needs stable="),
        ({"stable": ICCS, "min_icc": 75}, "from 0 to 1"),
        ({"stable": ICCS, "min_icc": 0.99}, "0 of 6 features"),
        ({"stable": foreign()}, "columns feature and icc"),
    ],
)
def test_what_cannot_select_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        features(**options)
