import openpyxl
import pytest

from plaquecp.case import Case
from plaquecp.errors import InputError
from plaquecp.io.studies.finding import find_cases
from tests.io.studies.folders import make, pairs, passed_over


@pytest.fixture
def study(tmp_path):
    root = tmp_path / "study"
    make(root, "Scans/a.png", "Scans/b.png", masks=["Scans/a_mask.png", "m1.png", "m2.png"])
    return root


def listed(root, text, **options):
    (root / "cases.csv").write_text(text, encoding="utf-8")
    return find_cases([root], **options).cases


def test_every_column_reaches_the_case(study):
    (case,) = listed(
        study,
        "ID;Image;Mask;Patient ID;Side;Label;px per mm;Blood;Adventitia;Frame\n"
        "007;Scans/b.png;m1.png;01;left;None;12,5;0;190;3\n",
    )
    image, masks = str(study / "Scans/b.png"), (str(study / "m1.png"),)
    assert case == Case("007", image, masks, str(study), "01", "left", "None", 12.5, 0, 190, 3)


@pytest.mark.parametrize(
    "typed",
    [r"Scans\a.png", "scans/A.PNG", "./Scans/a.png", "Scans/a", "a.png", r"C:\x\Study\Scans\a.png"],
)
def test_a_path_as_people_type_it(study, typed):
    (case,) = listed(study, f"image,label\n{typed},x\n")
    assert (case.id, case.image, case.problem) == ("Scans/a", str(study / "Scans/a.png"), "")


@pytest.mark.parametrize("cell", ["", "NA"])
def test_a_row_with_no_mask_pairs_by_name(study, cell):
    listed(study, f"image,mask\nScans/a.png,{cell}\nScans/b.png,m1.png; m2.png\n")
    assert pairs(study) == {"Scans/a": ["Scans/a_mask.png"], "Scans/b": ["m1.png", "m2.png"]}


def test_a_named_mask_is_joined_by_references_only(study):
    make(study, masks=["Scans/a_lumen.png", "Scans/a.json"])
    listed(study, "image,mask\nScans/a.png,m1.png\n")
    assert pairs(study) == {"Scans/a": ["Scans/a.json", "Scans/a_lumen.png", "m1.png"]}


def test_a_second_readers_folder_wins_over_the_mask_column(study):
    make(study, masks=["r2/a.json"])
    listed(study, "image,mask\nScans/a.png,m1.png\n")
    assert pairs(study, masks=study / "r2") == {"Scans/a": ["r2/a.json"]}


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("gone.png,,10,", "line 2: there is no image file gone.png"),
        (",,10,", "line 2: the image cell is empty"),
        ("Scans/b.png,gone.png,,", "line 2: there is no mask file gone.png"),
        ("Scans/b.png,,1O,", "line 2, column px_per_mm: '1O' is not a number"),
        ("Scans/b.png,,0,", "must be above 0"),
        ("Scans/b.png,,,1.5", "must be a whole number"),
    ],
)
def test_a_bad_row_stops_no_other(study, row, problem):
    bad, good = listed(study, f"image,mask,px_per_mm,frame\n{row}\nScans/a.png,,10,\n")
    assert problem in bad.problem
    assert (good.problem, good.px_per_mm) == ("", 10)


@pytest.mark.parametrize(
    ("rows", "ids"),
    [
        ("a.png,m1.png,\na.png,m2.png,", ["Scans/a#m1", "Scans/a#m2"]),
        ("a.png,,1\na.png,,2", ["Scans/a#frame1", "Scans/a#frame2"]),
        ("a.png,,\na.png,,", ["Scans/a"]),
    ],
)
def test_rows_of_one_scan_are_told_apart(study, rows, ids):
    cases = listed(study, f"image,mask,frame\n{rows}\n")
    assert [(case.id, case.problem) for case in cases] == [(name, "") for name in ids]


def test_rows_that_share_an_id_both_fail(study):
    cases = listed(study, "id,image\nx,a.png\nx,b.png\n")
    assert [case.id for case in cases] == ["x (line 2)", "x (line 3)"]
    assert all("lines 2 and 3 differ" in case.problem for case in cases)


def test_scans_left_out_are_reported(study):
    listed(study, "image\nScans/a.png\n")
    assert passed_over(study)["Scans/b.png"] == "left out of cases.csv"


def test_a_subfolders_list_speaks_for_it(study):
    listed(study, "id,image,label\nx,a.png,yes\n")
    make(study.parent, "loose.png")
    cases = find_cases([study.parent]).cases
    assert [(case.id, case.label) for case in cases] == [("study/x", "yes"), ("loose", "")]


def test_a_list_wins_over_the_same_scan_given_bare(study):
    listed(study, "image,label\na.png,yes\n")
    cases = find_cases([study / "Scans/a.png", study / "cases.csv"]).cases
    assert [case.label for case in cases] == ["yes"]


def test_two_lists_may_outline_one_scan_differently(study):
    for number in "12":
        (study / f"{number}.csv").write_text(f"id,image,mask\nx,a.png,m{number}.png\n")
    assert pairs(study, "1.csv", "2.csv") == {"x": ["m1.png"], "x (2)": ["m2.png"]}


def test_a_csv_and_a_workbook_must_agree(study):
    book = openpyxl.Workbook()
    for row in (["image", "label"], ["a.png", "yes"]):
        book.active.append(row)
    book.save(study / "cases.xlsx")
    assert len(listed(study, "image,label\na.png,yes\n")) == 1
    with pytest.raises(InputError, match="differ"):
        listed(study, "image,label\na.png,no\n")


@pytest.mark.parametrize(
    ("text", "message"), [("id,label\na,x\n", "no `image` column"), ("image\n", "lists no case")]
)
def test_a_list_of_no_scans_is_refused(study, text, message):
    with pytest.raises(InputError, match=message):
        listed(study, text)


def test_a_scan_given_alone_takes_its_row_from_the_list_beside_it(tmp_path):
    make(tmp_path, "a.png", "b.png", "c.png", masks=["a_mask.png", "c_mask.png"])
    (tmp_path / "cases.csv").write_text("id,image,px_per_mm\nfirst,a.png,12\nsecond,b.png,13\n")
    cases = find_cases([tmp_path / "a.png", tmp_path / "c.png"]).cases
    assert [(case.id, case.px_per_mm) for case in cases] == [("first", 12), ("c", None)]


def test_a_column_of_masks_is_found_under_its_own_heading(study):
    listed(study, "image,Mask_tumor_filename,Mask_other,has mask\nScans/b.png,m1.png,m2.png,yes\n")
    assert pairs(study) == {"Scans/b": ["m1.png"]}
    with pytest.raises(InputError, match="mask_a and mask_b each name outline files"):
        listed(study, "image,mask_a,mask_b\nScans/b.png,m1.png,m2.png\n")


def test_the_publishers_sheet_of_the_breast_scans(shared):
    cases = find_cases([shared / "data/breast-usg/clinical.xlsx"]).cases
    assert (
        sum(case.outlines == (case.image.replace(".png", "_tumor.png"),) for case in cases) == 252
    )
