import pandas as pd
import pytest

from plaquecp import InputError
from tests.tables import foreign, ours


def labels_of(cohort):
    return {name: exam.label for exam in cohort.exams for name in exam.ids}


def truth(table):
    return dict(zip(table.id, table.label, strict=True))


def test_letter_case_makes_no_new_class(read):
    table = foreign()
    table.loc[:3, "label"] = ["ASYMPTOMATIC", "Symptomatic", " asymptomatic ", "ＳYMPTOMATIC"]
    assert labels_of(read(table)) == truth(foreign())


def test_1_and_1_point_0_are_one_class(read):
    assert read(foreign().assign(label=["0", "1", "0.0", "1.0"] * 10)).classes == ("0", "1")


def test_labels_merge(read):
    table = foreign().assign(label=["none", "Stroke", "none", "TIA", "none"] * 8)
    cohort = read(table, merge={"symptomatic": ("stroke", "tia")})
    assert cohort.classes == ("none", "symptomatic")
    assert cohort.labels.tolist() == [0, 1, 0, 1, 0] * 8


def test_a_label_cannot_merge_two_ways(read):
    with pytest.raises(InputError, match="merged in two ways"):
        read(foreign(), merge={"a": ("symptomatic",), "b": ("symptomatic",)})


@pytest.mark.parametrize("error", ["#NULL!", "#N/A", "#VALUE!", "#DIV/0!", "#BEZUG!", "Err:502"])
def test_an_error_value_is_no_label(read, error):
    cohort = read(foreign().assign(label=["yes", "no", error, "no"] * 10))
    assert (cohort.classes, cohort.unlabeled_counts) == (("no", "yes"), {"no label": 10})


def test_an_error_value_is_no_patient(read):
    assert len({exam.patient for exam in read(foreign().assign(patient="#NULL!")).exams}) == 40


def test_na_is_a_class_until_declared_unlabeled(read):
    table = foreign().assign(label=["yes", "no", "NA", "no"] * 10)
    assert "--unlabeled 'NA'" in " ".join(read(table).notes)
    assert read(table, unlabeled=("na",)).unlabeled_counts == {"no label": 10}


@pytest.mark.parametrize(
    ("labels", "positive"),
    [(("Malignant", "benign"), "Malignant"), (("control", "AD"), "AD"), (("-1", "1"), "1")],
)
def test_the_positive_class_is_known_by_name(read, labels, positive):
    assert read(foreign().assign(label=labels * 20)).positive == positive


def test_a_guessed_positive_class_is_announced(read):
    assert "red is taken as positive" in read(foreign().assign(label=["red", "blue"] * 20)).notes[0]


def test_an_unknown_positive_class_is_refused(read):
    with pytest.raises(InputError, match="--positive stroke is none of"):
        read(foreign(), positive="stroke")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a"] * 40, "only the class a"),
        ([""] * 40, "no labels were found"),
        (["a", "b"] * 19 + ["a", "bb"], r"only one patient \(case039\) counts as bb"),
        (list(range(40)), "40 different labels"),
    ],
)
def test_labels_that_cannot_be_learned_are_refused(read, labels, message):
    with pytest.raises(InputError, match=message):
        read(foreign().assign(label=labels))


def test_two_likely_label_columns_are_not_chosen_between(read):
    table = foreign().rename(columns={"label": "outcome"}).assign(group=[1, 1, 2, 2] * 10)
    with pytest.raises(InputError, match="outcome, group could hold the labels"):
        read(table)


def test_a_sheet_replaces_the_table_s_labels_whatever_its_order(read):
    table = foreign()
    sheet = pd.DataFrame({"No": range(40), "File": table.id + ".PNG", "Class": table.label})[::-1]
    assert labels_of(read(table.assign(label="old"), sheet)) == truth(table)


def test_unmatched_ids_are_listed_both_ways(read):
    sheet = foreign(42)[["id", "label"]][1:]
    cohort = read(foreign(), sheet)
    assert cohort.flow.only_in_table == ("case000",)
    assert cohort.flow.only_in_sheet == ("case040", "case041")
    assert cohort.unlabeled_counts == {"not in the label sheet": 1}


def test_agreeing_duplicates_in_a_sheet_pass(read):
    sheet = foreign()[["id", "label"]]
    twice = pd.concat([sheet, sheet.assign(label=sheet.label.str.upper())])
    assert labels_of(read(foreign(), twice)) == truth(sheet)


def test_conflicting_duplicates_in_a_sheet_are_refused(read):
    sheet = foreign()[["id", "label"]]
    sheet.loc[40] = ["case000", "symptomatic"]
    with pytest.raises(InputError, match=r"case000 .* on line 2 and symptomatic on line 42"):
        read(foreign(), sheet)


def test_a_sheet_may_list_patients_and_sides(read):
    table = foreign().assign(patient=[n // 2 for n in range(40)], side=["L", "R"] * 20)
    sheet = table[["patient", "label"]].assign(side=["left", "Right"] * 20)
    numbered = table.assign(id=range(40))  # Case 3 is not patient 3.
    assert read(numbered.drop(columns="label"), sheet).labels.tolist() == [0, 1] * 20


def test_a_sheet_may_list_the_scans_files(read):
    table = ours()
    sheet = table[["image", "label"]]
    assert read(table.assign(id=range(100, 140)), sheet).labels.tolist() == [0, 1] * 20


def test_plaques_of_one_scan_share_its_row_unless_it_names_one_of_them(read):
    table = ours()
    sheet = table[["id", "image", "label"]]
    more = ours(3, seed=1).assign(id=["case000#1", "case000#2", "case001#2"])
    more["image"] = ["case000.png", "case000.png", "case001.png"]
    assert read(pd.concat([more, table[1:]]), sheet).labels[:4].tolist() == [0, 0, -1, 1]


def test_a_sheet_s_own_numbering_is_not_trusted_over_its_file_names(read):
    table = foreign().assign(id=[f"{n:03}" for n in range(40)])
    sheet = pd.DataFrame({"ID": range(1, 41), "file": table.id + ".png", "label": table.label})
    with pytest.raises(InputError, match="all look like ids"):
        read(table, sheet)


def test_an_age_is_not_taken_for_an_id(read):
    sheet = pd.DataFrame({"age": range(40), "label": foreign().label})
    with pytest.raises(InputError, match="no column names the cases"):
        read(foreign().assign(id=range(40)), sheet)


def test_id_columns_that_disagree_are_not_chosen_between(read):
    table = foreign().assign(id=range(1, 41))
    sheet = pd.DataFrame({"index": range(40), "CaseID": table.id, "label": table.label})
    with pytest.raises(InputError, match="all look like ids"):
        read(table, sheet)
    assert read(table, sheet, columns={"id": "CaseID"}).labels.tolist() == [0, 1] * 20


def test_an_empty_sheet_does_not_fall_back_on_the_table(read):
    with pytest.raises(InputError, match=r"labels\.csv"):
        read(foreign(), foreign()[["id", "label"]][:0])


def test_short_or_unknown_follow_up_unlabels_only_event_free_cases(read):
    table = foreign().assign(follow_up_months=[6, 6, None, None, 24, 24] + [60] * 34)
    cohort = read(table, min_follow_up=24)
    assert cohort.labels[:6].tolist() == [-1, 1, -1, 1, 0, 1]


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"min_follow_up": 2}, "needs a follow-up column"),
        ({"followup": -1}, {"min_follow_up": 2}, "cannot be negative"),
        ({"followup": 1}, {"min_follow_up": 2}, "no patient counts as asymptomatic"),
        ({"followup": 3, "label": ["x", "z"] * 20}, {"min_follow_up": 2}, "which of x, z"),
        ({}, {"columns": {"site": "clinic"}}, "clinic of --site-column is missing"),
    ],
)
def test_options_that_do_not_fit_the_table_are_refused(read, changes, options, message):
    with pytest.raises(InputError, match=message):
        read(foreign().assign(**changes), **options)
