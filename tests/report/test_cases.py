import re
import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plaquecp.api.wording import percent_down
from plaquecp.report.filenames import page_names
from tests.cli.invoke import invoke, refusal, table_of
from tests.report.pages import MARKUP, Page, save_case
from tests.tables import foreign, ours, serial


@pytest.fixture
def few(samples, tmp_path):
    """A case list of three sample scans and one that is missing."""
    table = pd.read_csv(samples / "cases.csv")[:4]
    table.loc[3, "image"] = "gone.png"
    for file in samples.glob("simulated_0[1-4]*"):
        shutil.copy(file, tmp_path)
    table.to_csv(tmp_path / "cases.csv", index=False)
    return tmp_path / "cases.csv"


@pytest.fixture
def predict(save, tmp_path):
    """Train on one table, and give the pages and answers for another."""

    def predict(training, new, *options):
        invoke("train", save(training), "-o", tmp_path / "model", *options)
        pages = tmp_path / "pages"
        found = table_of(invoke("predict", tmp_path / "model", save(new), "--report", pages))
        links = [a["href"] for tag, a in Page(pages / "index.html").tags if tag == "a"]
        return [Page(pages / link) for link in links], found

    return predict


def test_pages_from_scans_leave_the_answers_as_they_are(sample_model, few, tmp_path):
    result = invoke("predict", sample_model, few, "--report", tmp_path / "new/pages")
    assert (result.exit_code, result.stdout) == (1, invoke("predict", sample_model, few).stdout)
    first, missing = (Page(tmp_path / f"new/pages/simulated_0{n}.html") for n in (1, 4))
    assert len(first.pictures) == 5
    assert "Simulated data." in first.text and "Kakkos" in first.text
    assert "No prediction" in missing.text and missing.pictures == []


def test_a_table_gives_the_same_measures_without_pictures(sample_model, sample_table, few, save):
    pages, table = few.parent / "pages", pd.read_csv(sample_table)
    texts = []
    for source in (few, save(table[:1])):
        invoke("predict", sample_model, source, "--report", pages)
        page = Page(pages / "simulated_01.html")
        texts.append(page.text.split("Dark, middle and bright")[1])
    medians = " ".join(f"{m:.3g}" for m in table.groupby("label").clinical_gsm.median())
    assert f"Gray-scale median {table.clinical_gsm[0]:g} {medians}" in page.text
    assert texts[0] == texts[1]
    assert page.pictures == []


def test_a_real_scan_is_told_that_its_model_is_simulated(sample_model, tmp_path):
    save_case(tmp_path, "a")
    options = "--normalized", "--px-per-mm", 10, "--report", tmp_path / "pages"
    invoke("predict", sample_model, tmp_path / "a.png", *options)
    assert "trained on simulated scans" in Page(tmp_path / "pages/a.html").text


def test_uncertain_is_said_exactly_where_several_labels_remain(predict):
    pages, found = predict(foreign(60, shift=0.8), foreign(12, shift=0.8, seed=1))
    several = found.prediction_set.str.contains("|", regex=False).tolist()
    assert ["Uncertain" in page.text for page in pages] == several
    assert set(several) == {True, False}


@pytest.mark.parametrize("cases", [60, 24])  # With 12 in a class, no p-value reaches 0.05.
def test_a_case_like_no_class_gets_a_warning(predict, cases):
    new = foreign(2, shift=8, seed=1)
    new.loc[0, list("abc")] = 4
    between, typical = predict(foreign(cases, shift=8), new, "--method", "knn")[0]
    assert "Unlike the training cohort" in between.text
    assert "Unlike" not in typical.text


def test_a_measure_far_beyond_the_cohort_voids_the_promise(predict):
    training = ours().assign(clinical_gsm=range(40, 80))
    near, far = predict(training, ours(2, seed=1).assign(clinical_gsm=[81, 250]))[0]
    assert "No promise Far outside the training cases (" in far.text
    assert "Probability" not in far.text and "clinical_gsm" not in far.text
    assert "No promise" not in near.text


def test_a_confidence_is_never_rounded_up_to_the_level():
    assert [percent_down(share) for share in (0.9497, 1 - 0.05, None)] == ["94.9%", "95.0%", "–"]


@pytest.mark.parametrize(
    ("made", "published"),
    [
        ({}, True),
        ({"normalization": "none"}, False),
        ({"settings": "normalization_adventitia_level=150.0"}, False),
    ],
)
def test_published_findings_need_a_scan_normalized_as_theirs_were(predict, made, published):
    training, new = (ours(n, seed=n).assign(**made) for n in (40, 1))
    (page,), _ = predict(training, new.assign(clinical_gsm=30))
    assert ("Griffin" in page.text) == published
    assert "30 †" in page.text


def test_a_case_of_the_unlabeled_pool_has_a_score_and_no_confidence(predict):
    (page,), found = predict(serial(), serial()[45:46], "--method", "s3vm")
    assert "Uncertain: a score only" in page.text and "Credibility" not in page.text
    assert f"{abs(float(found.score[0])):.2f}" in page.text


def test_any_id_gets_its_own_page_inside_the_folder(predict, tmp_path):
    ids = [MARKUP, "../up", "a/b", "a_b", "A_B", "index", "斑块", "x" * 300]
    pages, _ = predict(foreign(), foreign(len(ids), seed=1).assign(id=ids))
    assert len(list((tmp_path / "pages").iterdir())) == len(ids) + 1
    assert all(name[:100] in page.text for name, page in zip(ids, pages, strict=True))
    assert pages[0].is_inert


@given(
    st.lists(st.text() | st.text("aA_.~2/") | st.sampled_from(["CON", "Index", "nul.x", "\udce9"]))
)
def test_names_are_safe_and_distinct(ids):
    names = page_names(ids + ids)
    assert len({name.lower() for name in names}) == 2 * len(ids)
    for name in names:
        assert re.fullmatch(r"[A-Za-z0-9][\w.~-]{0,100}\.html", name, re.ASCII)
        assert name.split(".")[0].lower() not in ("con", "nul", "index")


@pytest.mark.parametrize("name", ["index.html", "simulated_02.html"])
def test_a_page_of_the_users_own_is_never_replaced(sample_model, few, tmp_path, name):
    (tmp_path / name).write_text("mine")
    result = invoke("predict", sample_model, few, "--report", tmp_path)
    assert result.exit_code == 2 and "not a plaquecp report" in result.stderr
    assert (tmp_path / name).read_text() == "mine"


def test_a_file_is_no_folder(sample_model, few):
    assert "takes a folder" in refusal(invoke("predict", sample_model, few, "--report", few))


def test_a_page_has_its_details_date_and_meaning_in_plain_words(predict):
    training = ours().assign(age=[61, 75, 68, 80, 57] * 8, smoker=["yes", "yes", "no", "no"] * 10)
    new = ours(2, seed=1).assign(age=71, smoker=["", "no"], glds_asm=[None, 0.5])
    (page, _), found = predict(training, new, "--covariates", "age,smoker")
    assert "age: 71 smoker: not known" in page.text
    assert f"Made on {date.today()}" in page.text
    assert "Neither is a risk within a given time" in page.text
    chance = float(found.filter(regex="^probability_").iloc[0, 1])
    assert f": {chance:.0%} (likely range" in page.text
    assert "a measure of gray-level differences" in page.text and "glds" not in page.text


def test_a_push_is_drawn_on_its_side(predict, tmp_path):
    training = foreign(80, shift=0)
    age = np.random.default_rng(0).normal(60, 3, 80) + 10 * (training.label == "symptomatic")
    new = foreign(2, shift=0, seed=1).assign(id=["young", "old"], age=[57, 73])
    predict(training.assign(age=age), new, "--covariates", "age")
    for name, side in (("young", '"away"'), ("old", '"toward"')):
        strongest = (tmp_path / f"pages/{name}.html").read_text("utf-8").split("<tr><td>age")[1]
        assert strongest.split("><i style")[0].endswith(side)
