import numpy as np
import pandas as pd
import pytest

from plaquecp import InputError
from tests.tables import OURS, foreign, ours

NOISE = np.random.default_rng(1).normal(size=40)


def test_provenance_and_added_columns_of_our_table_are_no_features(read):
    table = ours().assign(px_per_mm=20 + NOISE, blood=NOISE, age=NOISE, clinical_outcome=NOISE)
    cohort = read(table)
    assert cohort.predictors.features == (*OURS, "clinical_gsm")
    assert list(cohort.clinical) == ["clinical_gsm"]


@pytest.mark.parametrize(
    "name",
    [
        *("index", "Case No", "RID", "MRN", "fold", "outcome", "EventCount", "FollowUp (m)"),
        *("fu_months", "time_to_stroke", "days to death", "survival", "censored", "status"),
        *("diagnostics_Mask-original_VoxelNum", "visit", "site", "px_per_mm"),
    ],
)
def test_a_column_named_like_an_index_or_an_outcome_is_no_feature(read, name):
    assert read(foreign().assign(**{name: NOISE})).predictors.features == tuple("abcdef")


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (np.arange(40) * 3 + 100, "numbers the rows"),
        (np.random.default_rng(0).permutation(40), "numbers the rows"),
        ([0, 1, 0, 2] * 10, "repeats the label"),
        (np.where(np.arange(40) % 2, NOISE, np.nan), "filled for one class only"),
        (["x", "y", "z", "w"] * 10, "text"),
        (np.nan, "empty for every labeled case"),
    ],
)
def test_a_column_that_gives_the_answer_away_is_left_out_with_a_note(read, values, reason):
    cohort = read(foreign().assign(q=values))
    assert cohort.notes == (f"Not used as features ({reason}): q.",)
    assert "q" not in cohort.predictors.features


def test_a_feature_that_separates_the_classes_is_pointed_out(read):
    assert "without one error: q" in read(foreign().assign(q=NOISE + [0, 50] * 20)).notes[0]


def test_a_suspect_column_can_be_asked_for_by_name(read):
    cohort = read(foreign().assign(prior_stroke=NOISE), features=("*", "prior_stroke"))
    assert cohort.predictors.features == (*"abcdef", "prior_stroke")


def test_a_pyradiomics_table(read):
    names = ["original_glcm_Id", "original_glcm_Idm", "wavelet-H_firstorder_Mean"]
    source = foreign(columns=names)
    table = source[names].assign(Image="C:\\study\\" + source.id + ".nrrd", Mask="m", Label=255)
    table["diagnostics_Image-original_Mean"] = NOISE
    cohort = read(table, source[["id", "label"]])
    assert cohort.predictors.features == tuple(names)
    assert cohort.labels.tolist() == [0, 1] * 20


def test_a_table_with_no_ids_names_rows_by_line(read):
    assert read(foreign().drop(columns="id")).exams[0].ids == ("line 2",)


@pytest.mark.parametrize(
    ("options", "features"),
    [
        ({"features": ("texture",)}, OURS[:3]),
        ({"features": ("morph_l", "SF_MEAN")}, ["sf_mean", *OURS[4:]]),
        ({"features": ("*_asm",)}, ["glds_asm"]),
        ({"ignore": ("texture", "clinical")}, OURS[3:]),
    ],
)
def test_features_are_selected(read, options, features):
    assert list(read(ours(), **options).predictors.features) == features


def test_a_selection_that_matches_nothing_is_refused(read):
    with pytest.raises(InputError, match="No feature matches textur"):
        read(ours(), features=("textur",))


def test_covariates_follow_the_features(read):
    table = ours()
    sheet = table[["id", "label"]].assign(
        Age=[60, "not available"] * 20, Sex=["F", "m", "f", ""] * 10
    )
    cohort = read(table, sheet, features=("sf_mean",), covariates=("age", "sex"))
    assert cohort.predictors.columns == ["sf_mean", "Age", "Sex=f", "Sex=m"]
    expected = [[60, 1, 0], [np.nan, 0, 1], [60, 1, 0], [np.nan] * 3]
    np.testing.assert_array_equal(cohort.values[:4, 1:], expected)


@pytest.mark.parametrize(
    ("name", "message"),
    [("label", "tells the outcome"), ("id", "text with 40 values"), ("age", "line 3, column age")],
)
def test_unfit_covariates_are_refused(read, name, message):
    with pytest.raises(InputError, match=message):
        read(ours().assign(age=["60", "6o", *["61"] * 38]), covariates=(name,))


def test_a_cohort_can_use_other_columns(read):
    table = ours().assign(age=NOISE)
    cohort = read(table, features=("texture",), covariates=("age",))
    assert cohort.using(["clinical_gsm"]).values[:, 0].tolist() == table.clinical_gsm.tolist()
    assert cohort.using(covariates=True).values[:, 0].tolist() == NOISE.tolist()


@pytest.mark.parametrize(
    ("column", "odd", "message"),
    [
        ("normalization", "none", r"1 row not normalized \(case000\) with 39 rows normalized"),
        ("px_per_mm", np.nan, "1 row of unknown scale"),
        ("settings", "glds_distance=2", "1 row measured with glds_distance=2"),
        ("table_version", 2, "1 row of table version 2"),
    ],
)
def test_rows_made_in_two_ways_are_refused(read, column, odd, message):
    table = ours()
    table.loc[0, column] = odd
    with pytest.raises(InputError, match=message):
        read(table)


def test_declared_and_measured_normalization_go_together(read):
    assert read(ours().assign(normalization=["declared", "references"] * 20)).recipe.normalized


def test_a_failed_row_is_left_out_and_mixes_nothing(read):
    table = ours()
    table.loc[0, ["error", "normalization", "px_per_mm"]] = "no outline", "", np.nan
    (out,) = read(table).flow.excluded
    assert (out.id, out.detail) == ("case000", "no outline")


def test_infinity_is_missing(read):
    table = foreign()
    table.loc[0, "b"] = -np.inf
    assert np.argwhere(np.isnan(read(table).values)).tolist() == [[0, 1]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (foreign()[["id", "label"]], "no column holds features"),
        (foreign()[["id", "label"]].assign(a=1.5), "no feature differs"),
        (foreign().assign(a=["0.5", "0.5x", *NOISE[2:]]), "line 3, column a"),
        (foreign().assign(id=["same", "same", *range(38)]), "lines 2 and 3 differ"),
        (ours().assign(error="no outline"), "no row can be used. case000: no outline"),
        (foreign()[:0], "rows"),
    ],
)
def test_an_unusable_table_is_refused(read, table, message):
    with pytest.raises(InputError, match=message):
        read(table)


def test_copies_count_once(read):
    table = foreign()
    more = [table[:1], table[1:2].assign(id="copy"), table[2:3].assign(id="x", label="symptomatic")]
    excluded = read(pd.concat([table, *more])).flow.excluded
    assert {out.id: out.reason for out in excluded} == {
        "case000": "listed twice",
        "copy": "identical to another",
        "case002": "identical to a row of another label",
        "x": "identical to a row of another label",
    }


def test_coarse_rows_that_agree_by_chance_are_no_copies(read):
    table = foreign()[["id", "label"]].assign(grade=[2, 2, 3, 3, 4] * 8)
    assert len(read(table).exams) == 40


def four_rows(**columns):
    """Forty cases, whose first four rows are of one patient."""
    table = foreign().assign(patient=["P1", "p1", "P1", "P1", *range(36)])
    table.loc[:3, "label"] = "symptomatic"
    return table.assign(**{name: [*cells, *[""] * 36] for name, cells in columns.items()})


def test_pictures_of_one_side_are_averaged(read):
    table = four_rows(side=["L", "left", "R", "Right"])
    cohort = read(table)
    assert [(exam.rows, exam.patient) for exam in cohort.exams[:2]] == [((0, 1), 0), ((2, 3), 0)]
    assert cohort.means[1, 0] == pytest.approx((table.a[2] + table.a[3]) / 2)


@pytest.mark.parametrize(
    ("column", "cells", "gap"),
    [
        ("visit", [1, 1, 3, 3], 2),
        ("date", [44000, 44000, 44365, 44365], 365),
        ("Visit", ["baseline", "BL", "month 6", "Month 6"], 6),
        ("scan date", ["2020-01-01 09:00", "2020-01-01 09:05", "2024-01-01", "2024-01-01"], 4),
    ],
)
def test_visits_are_not_averaged(read, column, cells, gap):
    first, second = read(four_rows(side=["L"] * 4, **{column: cells})).exams[:2]
    assert (first.rows, second.rows, first.plaque) == ((0, 1), (2, 3), second.plaque)
    assert second.time - first.time == pytest.approx(gap)


def test_visits_in_no_known_order_still_stay_apart(read):
    cohort = read(four_rows(side=["L"] * 4, visit=["6 months", "6 months", "1 year", "1 year"]))
    assert cohort.exams[0].rows == (0, 1)
    assert "Visits cannot be put in order" in cohort.notes[0]


def test_an_id_that_recurs_at_visits_is_one_patient(read):
    table = foreign().assign(id=np.arange(40) // 2, visit=[1, 2] * 20)
    assert read(table).patients.tolist() == (np.arange(40) // 2).tolist()


def test_plaques_on_one_scan_are_of_one_patient(read):
    cohort = read(ours().assign(image=[f"{n // 2}.png" for n in range(40)]))
    assert cohort.patients.tolist() == (np.arange(40) // 2).tolist()


def test_a_patient_s_rows_with_two_labels_and_no_side_are_two_plaques(read):
    cohort = read(foreign().assign(patient=np.arange(40) // 2))
    assert (len(cohort.exams), len(set(cohort.patients))) == (40, 20)


def test_one_plaque_with_two_labels_is_refused(read):
    with pytest.raises(InputError, match="case000, case001 show one plaque"):
        read(foreign().assign(patient=np.arange(40) // 2, side="left"))
