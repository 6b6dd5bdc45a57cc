"""The main path, and printing a case page, in Firefox."""

import io
import shutil

import pandas as pd
import pytest
from pypdf import PdfReader

import plaquecp
from tests.annotate import driver
from tests.annotate.firefox import firefox, firefox_path, until
from tests.annotate.study import ADVENTITIA, BLOOD, PLAQUE
from tests.cli.invoke import invoke

PAPERS_CM = [(21, 29.7), (21.59, 27.94)]


@pytest.fixture(scope="module")
def window(tmp_path_factory):
    if not firefox_path():
        pytest.skip("there is no firefox on PATH")
    with firefox(tmp_path_factory.mktemp("profile")) as window:
        yield window


def test_two_scans_from_raw_to_extract(window, folder):
    def outline():
        window.drag(*BLOOD[::2])
        window.drag(*ADVENTITIA[::2])
        window.click(*PLAQUE, (30, 80))
        window.press("Backspace", "Enter")
        window.click((130, 30))

    shutil.copy(folder / "a.png", folder / "b.png")
    with driver.serving(folder) as address:
        window.open(address)
        window.settle()
        outline()
        window.drag(PLAQUE[2], (160, 140))
        window.press("Control+z", "s")
        window.click((190, 5), (190, 139))
        window.press(*"6,7", "Enter")
        window.click_on("#patient")
        window.press(*"007", "Enter", "ArrowRight")
        until(lambda: window.text("#name") == "b")
        outline()
        window.press("u")
        window.command("browsingContext.reload", wait="complete")
        until(lambda: window.text("#count") == "2 of 2 done")
        shown = window.evaluate("() => [...document.querySelectorAll('dd')].map((dd) => +dd.title)")
    table = plaquecp.extract(folder, families="clinical")
    measures = table[["clinical_gsm", "clinical_area_mm2", "clinical_jba_mm2"]].to_numpy().tolist()
    assert measures == [shown, shown] and table.patient[0] == "007"
    assert shown == pytest.approx([60, 10, 0.99], abs=0.02)
    assert window.errors == []


def test_a_crowded_case_page_prints_on_one_sheet(window, samples, save, tmp_path):
    invoke("extract", samples, "-o", tmp_path / "features.csv", "-j", 1)
    table = pd.read_csv(tmp_path / "features.csv")
    table["label"] = [f"class {n % 6} with a name that goes on and on" for n in range(len(table))]
    invoke("train", save(table), "-o", tmp_path / "model")
    for file in samples.glob("simulated_01*"):
        shutil.copy(file, tmp_path)
    case = pd.read_csv(samples / "cases.csv")[:1].assign(id="W" * 200, patient="W " * 99)
    invoke("predict", tmp_path / "model", save(case, "cases.csv"), "--report", tmp_path / "pages")
    window.open(next((tmp_path / "pages").glob("W*")).as_uri())
    for paper in PAPERS_CM:
        (sheet,) = PdfReader(io.BytesIO(window.pdf(*paper))).pages
        assert "medical device" in sheet.extract_text()
