import pytest

from plaquecp.io.tables.ids import match_ids


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("a", "A.PNG"),
        ("a.dcm", "a"),
        ("jos\u00e9", "JOSE\u0301"),
        ("x/a", r"x\a.png"),
        ("images/x/a", "a"),
        ("a", r"C:\study\a.png"),
        ("1.2.840.5", "1.2.840.5.dcm"),
        ("007", "7"),
        ("=1+1", "'=1+1"),
    ],
)
def test_two_spellings_of_one_id(ours, theirs):
    assert match_ids([ours, "other"], ["another", theirs]) == [[1], []]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["1.2.840.5"], ["1.2.840.6"]),
        (["p1.left"], ["p1.right"]),
        (["x/a"], ["y/a"]),
        (["x/a", "y/a"], ["a"]),
        (["a"], ["x/a", "y/a"]),
        (["07", "007"], ["7"]),
        (["7"], ["07", "007"]),
        (["a.png", "a.bmp"], ["a"]),
        (["ba"], ["a"]),
        ([""], [""]),
    ],
)
def test_different_or_unclear_ids_do_not_match(ours, theirs):
    assert not any(match_ids(ours, theirs))


def test_an_exact_match_is_not_shared():
    assert match_ids(["a", "A", "x/a"], ["A", "a"]) == [[1], [0], []]


def test_repeats_are_all_returned():
    assert match_ids(["a", "a"], ["a", "b", "a"]) == [[0, 2], [0, 2]]


def test_an_exact_match_leaves_other_spellings_unmatched():
    assert match_ids(["a", "b"], ["a", "A.png"]) == [[0], []]
