import pytest
from sklearn.metrics import roc_auc_score

import plaquecp
from plaquecp.evaluation.evaluate import evaluate
from plaquecp.evaluation.importance import importance
from tests.tables import foreign, ours


@pytest.mark.parametrize("cases", [80, 560])
def test_the_group_with_the_signal_comes_first_and_alone_adds(read, cases):
    found = importance(evaluate(read(ours(cases))))
    first, *others = found.groups
    assert (first.name, first.columns) == ("texture", 3)
    assert first.gain.low > 0.1
    assert max(group.gain.value for group in others) < 0.05
    assert found.sample == ((250, 310) if cases > 500 else None)


def test_another_tools_columns_are_grouped_by_their_names(read):
    columns = [f"original_{kind}_F{n}" for kind in ("glcm", "shape") for n in range(8)]
    groups = importance(evaluate(read(foreign(columns=columns)))).groups
    assert [(g.name, g.columns) for g in groups] == [("original_glcm", 8), ("original_shape", 8)]


def test_features_are_named_with_their_direction_for_the_positive_class(read):
    table = foreign(80)
    table["b"] *= -1
    found = {each.name: each for each in importance(evaluate(read(table))).features}
    assert {name: (each.direction, each.label) for name, each in found.items()} == {
        "a": ("higher", "symptomatic"),
        "b": ("lower", "symptomatic"),
        "c": ("higher", "symptomatic"),
    }
    assert found["b"].auc.value == pytest.approx(roc_auc_score(table.label, -table.b))


def test_groups_of_a_fixed_model_are_learned_from_its_own_cases():
    elsewhere = ours(80, seed=1)
    texture = ["sf_mean", "sf_std", "glds_asm"]
    elsewhere[texture] = 1.5 - elsewhere[texture]  # The classes change places.
    groups = importance(plaquecp.train(ours(80)).validate(elsewhere).details).groups
    assert groups[-1].name == "texture" and groups[-1].alone.value < 0.2
