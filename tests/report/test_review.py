import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from plaquecp.case import Case
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import prepare_case
from plaquecp.report.flags import odd_sizes
from plaquecp.report.pictures import pictures_of
from plaquecp.settings import Settings
from tests.cli.invoke import invoke, refusal
from tests.report.pages import MARKUP, Page, save_case


@pytest.fixture
def review(tmp_path):
    def review(*options, status=0):
        result = invoke("review", tmp_path, "-o", tmp_path / "sheet.html", *options)
        assert result.exit_code == status, result.stderr
        return Page(tmp_path / "sheet.html")

    return review


def views(folder, job=None, mask=True):
    case = Case("a", str(folder / "a.png"), (str(folder / "a_mask.png"),) * mask)
    (prepared,) = prepare_case(case, job := job or Job())
    found = pictures_of(prepared, job.settings, (288, 288), with_layers=True)
    return {name: np.asarray(image.convert("RGB")) for name, image in found.images.items()}


def test_refused_then_flagged_then_the_rest(tmp_path, review):
    save_case(tmp_path, "a_fine")
    save_case(tmp_path, "b_tiny", box=(90, 98, 90, 98), seed=1)
    save_case(tmp_path, "c_bare", box=None, seed=2)
    text = review(status=1).text
    assert text.index("c_bare") < text.index("b_tiny") < text.index("a_fine")
    assert "Refused1 Flagged1 Not flagged1" in text
    assert "Very few pixels: 64" in text


def test_what_holds_for_every_case_is_said_once(tmp_path, review):
    for seed, name in enumerate("ab"):
        save_case(tmp_path, name, seed=seed)
    text = review().text
    assert "No scan is normalized" in text
    assert "Flagged0" in text


def test_why_features_are_missing_is_said_once(tmp_path, review):
    save_case(tmp_path, "a", box=(90, 91, 90, 91))
    assert "are missing: the plaque is too small or too thin Made" in review().text


def test_copies_name_each_other(tmp_path, review):
    for name in ("one", "two"):
        save_case(tmp_path, name)
    text = review().text
    assert "Same pixels as another: one" in text
    assert "Same pixels as another: two" in text


def test_a_scale_that_is_off_tenfold_makes_an_odd_size():
    areas = [*np.linspace(25, 50, 12), np.nan, 3500]
    assert np.flatnonzero(odd_sizes(areas)).tolist() == [13]


def test_a_refused_case_without_an_outline_has_no_picture(tmp_path, review):
    save_case(tmp_path, "a", box=None, lettering=True)
    page = review(status=2)
    assert "no outline" in page.text
    assert page.pictures == []


def test_a_refused_case_with_an_outline_shows_it(tmp_path, review):
    save_case(tmp_path, "a")
    (tmp_path / "cases.csv").write_text("image,blood,adventitia\na.png,200,10\n")
    page = review(status=2)
    assert "swapped" in page.text
    assert len(page.pictures) == 2  # In its scan, and close up.


@pytest.mark.parametrize(
    ("box", "outline"),
    [
        ((80, 120, 90, 210), "auto"),
        ((21, 179, 31, 269), "auto"),  # Its margin would take in the lettering.
        ((0, 200, 0, 280), "auto"),
        (None, "whole"),
        (None, "nonzero"),
    ],
)
def test_lettering_at_the_edges_is_never_shown(tmp_path, box, outline):
    save_case(tmp_path, "a", box, lettering=True)
    found = views(tmp_path, Job(outline=outline), mask=bool(box))
    assert found["scan"].min(axis=2).max() < 240
    assert not (found["colored"] == (215, 30, 30)).all(axis=2).any()  # White would be red.


def test_the_picture_is_the_plaque_and_a_tenth_around_it(tmp_path):
    # 120 x 40 pixels and a margin of 12 are 144 x 64, which is doubled.
    save_case(tmp_path, "a")
    found = views(tmp_path)
    rows, columns = np.nonzero((found["colored"] != found["colored"][0, 0]).any(axis=2))
    assert found["scan"].shape == (128, 288, 3)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (24, 103, 24, 263)
    assert found["scan"][23, 100].tolist() == [240, 228, 66]


def test_a_grown_outline_is_shown_grown(tmp_path):
    save_case(tmp_path, "a")
    grown = views(tmp_path, Job(settings=Settings(outline_grow_px=20)))
    assert grown["scan"].shape == (168, 288, 3)  # 160 x 80, and a margin of 16.


def test_l_m_and_h_lie_where_their_levels_do(tmp_path):
    save_case(tmp_path, "a")
    thirds = np.repeat(np.array([10, 40, 90], np.uint8), [130, 40, 130])
    Image.fromarray(np.tile(thirds, (200, 1))).save(tmp_path / "a.png")
    found = views(tmp_path, Job(px_per_mm=13))
    dark = [(found[name][64, [64, 144, 224], 0] < 128).tolist() for name in "LMH"]
    assert dark == np.eye(3, dtype=bool).tolist()


def test_users_text_stays_text(tmp_path, review):
    save_case(tmp_path, "a")
    sheet = {"id": [MARKUP], "image": "a.png", "patient": MARKUP, "label": MARKUP}
    pd.DataFrame(sheet).to_csv(tmp_path / "cases.csv", index=False)
    page = review()
    assert page.text.count(MARKUP) == 3
    assert page.is_inert


def test_only_simulated_scans_are_called_simulated(tmp_path, samples, review):
    save_case(tmp_path, "a")
    assert "Simulated data" not in review().text
    for file in samples.glob("simulated_01*"):
        shutil.copy(file, tmp_path)
    assert "Simulated data." in review().text


def test_a_scan_is_never_replaced(tmp_path):
    save_case(tmp_path, "a")
    before = (tmp_path / "a.png").read_bytes()
    assert ".html" in refusal(invoke("review", tmp_path, "-o", tmp_path / "a.png"))
    assert (tmp_path / "a.png").read_bytes() == before


def test_workers_give_the_same_bytes(tmp_path, run, review):
    for seed in range(3):
        save_case(tmp_path, f"case{seed}", seed=seed)
    assert run("review", tmp_path, "-o", "/dev/stdout", "-j", 2).stdout == (
        review("-j", 1) and (tmp_path / "sheet.html").read_text("utf-8")
    )


def test_252_real_cases_stay_under_15_mb(shared, tmp_path):
    sheet, page = shared / "data/breast-usg/cases.csv", tmp_path / "sheet.html"
    assert invoke("review", sheet, "-o", page, "-j", 1).exit_code == 0
    assert page.read_text("utf-8").count("<img") == 3 * 252
    assert page.stat().st_size < 15e6


def test_the_overview_hides_lettering_that_reaches_further_in(tmp_path, review):
    save_case(tmp_path, "a", lettering=True)
    scan = np.array(Image.open(tmp_path / "a.png"))
    scan[:29] = 255
    Image.fromarray(scan).save(tmp_path / "a.png")
    overview = review().pictures[0]
    assert overview.shape[:2] == (320, 480)  # The middle 140 x 210.
    assert overview.min(axis=2).max() < 200
