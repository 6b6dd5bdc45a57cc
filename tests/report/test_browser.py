"""The pages as Chromium shows them."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from plaquecp.annotate.predictor import Predictor
from plaquecp.pipeline.job import Job
from tests.annotate import driver
from tests.cli.invoke import invoke
from tests.tables import foreign, ours


@pytest.fixture
def show(browser):
    with browser.new_page() as page:
        yield lambda path: (page.goto(path.as_uri()), page)[1]


def test_panel_index_and_page_word_an_answer_alike(
    samples, sample_table, save, tmp_path, browser, show
):
    # With 8 cases in a class, no label can be ruled out.
    few = pd.read_csv(sample_table)[1:].groupby("label").head(8)
    invoke("train", save(few), "-o", model := tmp_path / "model")
    (study := tmp_path / "study").mkdir()
    for file in samples.glob("simulated_01*"):
        shutil.copy(file, study)
    pd.read_csv(samples / "cases.csv")[:1].to_csv(study / "cases.csv", index=False)
    invoke("predict", model, study, "--report", tmp_path / "pages")
    with driver.serving(study, predictor=Predictor(model, Job())) as address:
        tab = driver.Tab(browser, address)
        panel = tab.page.locator(".prediction:not(:empty)").inner_text().splitlines()
        tab.page.close()
    page = show(tmp_path / "pages/index.html")
    assert panel[0] == page.inner_text("td b") == "Uncertain"
    page.click("td a")
    assert page.inner_text(".call") == "Uncertain"
    assert "The model was trained on simulated scans." in panel
    assert [line for line in panel if line not in page.inner_text("body")] == []


def test_a_misplaced_outline_is_flagged_named_and_enlarged(tmp_path, show):
    rows, columns = np.mgrid[:300, :400]
    disk = np.hypot(rows - 110, columns - 130) < 35
    speckle = np.random.default_rng(0).integers(80, 140, disk.shape, np.uint8)
    for name, picture in {"scan": speckle >> 2 * disk, "good": disk, "flipped": disk[::-1]}.items():
        Image.fromarray(np.uint8(picture) * (1 if name == "scan" else 255)).save(
            tmp_path / f"{name}.png"
        )
    rows = "id,image,mask", "a,scan.png,good.png", "b,scan.png,flipped.png", "c,scan.png,good.png"
    (tmp_path / "cases.csv").write_text("\n".join(rows))
    invoke("review", tmp_path / "cases.csv", "-o", tmp_path / "sheet.html")
    page = show(tmp_path / "sheet.html")
    cards = {text[0]: text for text in page.locator("article").all_inner_texts()}
    assert [name for name in cards if "follows no edge" in cards[name]] == ["b"]
    assert "scan.png · flipped.png" in cards["b"]
    assert "Same files as another: c" in cards["a"]
    picture = page.locator("article img").first
    small = picture.bounding_box()
    picture.click()
    assert picture.bounding_box()["width"] > 3 * small["width"]
    page.mouse.click(small["x"] + 20, small["y"] + 20)
    assert picture.bounding_box()["width"] == small["width"]


def test_the_index_counts_and_leads_to_this_runs_pages_only(save, tmp_path, show):
    pages, model = tmp_path / "pages", tmp_path / "model"
    invoke("train", save(foreign(60, shift=8)), "-o", model)
    new = foreign(4, shift=8, seed=1).assign(patient=list("PQRS"), side="left")
    invoke("predict", model, save(new.assign(id=["a", "b", "c/d", "e"])), "--report", pages)
    shutil.copy(pages / "a.html", pages / "kept.html")
    (pages / "b.html").write_text("mine")
    invoke("agreement", save(new), save(new, "again.csv"), "--report", pages / "a.html")
    result = invoke("predict", model, save(new.assign(id=list("wxyz"))), "--report", pages)
    assert "Removed 2 case pages" in result.stderr
    assert {path.stem for path in pages.iterdir()} == {"index", "kept", *"abwxyz"}
    page = show(pages / "index.html")
    assert page.locator(".tiles b").all_inner_texts() == ["4", "2", "2"]
    assert page.locator("tbody tr").first.inner_text().split()[:3] == ["w", "P", "left"]
    page.click("text='y'")
    page.click("text=All cases")
    assert page.url.endswith("index.html")


def test_agreement_is_graded_by_its_interval(save, tmp_path, show):
    first = ours(200).assign(clinical_gsm=np.arange(200), clinical_area_mm2=np.arange(200))
    # The variance of 0 to 199 is 3,333. Noise of that variance in one table leaves an ICC of 2/3.
    noise = np.resize([58, -58], 200)
    second = first.assign(clinical_gsm=first.clinical_gsm + noise)
    tables = save(first, "first.csv"), save(second, "second.csv")
    invoke("agreement", *tables, "--report", tmp_path / "page.html")
    page = show(tmp_path / "page.html")
    assert page.locator("td b").all_inner_texts() == ["moderate", "excellent"]
    text = page.inner_text("body")
    assert "Koo TK, Li MY" in text
    assert "Gray-level differences" in text and "glds" not in text


@pytest.mark.parametrize(("details", "classes"), [(6, 2), (25, 6)])
def test_a_crowded_page_fits_one_sheet(
    samples, sample_table, save, tmp_path, show, details, classes
):
    names = [f"a clinical detail with a long name {n}" for n in range(details)]
    values = dict(zip(names, np.random.default_rng(0).normal(size=(details, 60)), strict=True))
    labels = [f"class {n % classes} with a name that goes on and on" for n in range(60)]
    training = pd.read_csv(sample_table).assign(label=labels, **values)[1:]
    invoke("train", save(training), "--covariates", ",".join(names), "-o", tmp_path / "model")
    for file in samples.glob("simulated_01*"):
        shutil.copy(file, tmp_path)
    case = pd.read_csv(samples / "cases.csv").assign(id="W" * 200, patient="W " * 99, **values)[:1]
    invoke("predict", tmp_path / "model", save(case, "cases.csv"), "--report", tmp_path / "pages")
    page = show(next((tmp_path / "pages").glob("W*")))
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    page.set_viewport_size({"width": 688, "height": 1000})  # The text of A4, which is narrower.
    page.emulate_media(media="print")
    assert "Kakkos" in page.inner_text("main")
    assert (
        page.evaluate("(main = document.querySelector('main')).scrollHeight - main.clientHeight")
        < 5
    )
    assert page.locator(".large .view").first.bounding_box()["height"] > 75  # 20 mm.


def test_the_panel_says_why_a_model_cannot_answer(samples, sample_table, tmp_path, browser):
    options = "--labels", samples / "cases.csv", "--covariates", "age", "--features", "sf"
    invoke("train", sample_table, *options, "-o", model := tmp_path / "model")
    (study := tmp_path / "study").mkdir()
    for file in samples.glob("simulated_01*"):
        shutil.copy(file, study)
    with driver.serving(study, predictor=Predictor(model, Job())) as address:
        tab = driver.Tab(browser, address)
        panel = tab.page.locator(".prediction:not(:empty)").inner_text()
        tab.page.close()
    assert panel.startswith("No prediction. The model needs the covariate age")
    assert tab.errors == []
