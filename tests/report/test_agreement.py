import json

import numpy as np
import pandas as pd
import pytest

from plaquecp.evaluation.agreement import compare
from tests.cli.invoke import invoke, refusal, table_of
from tests.report.pages import MARKUP, Page
from tests.tables import foreign, ours

# Mean squares: 2 between cases, 6 between readers, no error. So ICC(2,1) is 2 / (2 + 2 * 6 / 3).
FIRST = pd.DataFrame({"id": ["a", "b", "c"], "x": [1, 2, 3]})
SECOND = pd.DataFrame({"id": ["C.png", "A.png", "B.png"], "x": [5, 3, 4]})


@pytest.fixture
def both(save):
    return lambda first, second: (save(first, "first.csv"), save(second, "second.csv"))


def test_rows_pair_by_id_and_all_outputs_agree(both):
    tables = both(FIRST, SECOND)
    row = table_of(invoke("agreement", *tables, "-o", "-")).iloc[0]
    (feature,) = json.loads(invoke("agreement", *tables, "--json").stdout)["features"]
    assert [float(row.icc), float(row.consistency), float(row.bias)] == pytest.approx([1 / 3, 1, 2])
    assert feature["icc"]["value"] == pytest.approx(1 / 3)
    assert "0.333" in invoke("agreement", *tables).stdout


def test_every_case_that_is_left_out_is_accounted_for(both):
    first, second = ours(), ours(seed=1).drop(index=0)
    second.loc[1, "error"] = "damaged"
    second.loc[2, "sf_mean"] = np.nan
    result = compare(*both(first, second.drop(columns="glds_asm")))
    assert [feature.cases for feature in result.features[:2]] == [37, 38]
    assert result.notes == (
        "Left out, only in first.csv: 1 case (case000).",
        "Left out, not measured in both: 1 case (case001).",
        "Features that only one table has: glds_asm.",
    )


def test_a_difference_in_preparation_is_pointed_out(both):
    (note,) = compare(*both(ours(), ours(seed=1).assign(normalization="none"))).notes
    assert "40 cases are normalized; in second.csv, not normalized" in note


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (SECOND.assign(id=["a", "a", "b"]), "several rows have the id a"),
        (SECOND.assign(id=["x", "y", "z"]), "share 0 measured cases"),
        (SECOND.drop(columns="id").assign(y=1), "no column names the cases"),
        (SECOND.rename(columns={"x": "y"}), "no feature column in common"),
    ],
)
def test_tables_that_cannot_be_paired_are_refused(both, second, cause):
    assert cause in refusal(invoke("agreement", *both(FIRST, second)))


@pytest.mark.parametrize("option", ["-o", "--report"])
def test_a_table_is_never_replaced(both, option):
    tables = both(FIRST, SECOND)
    assert "read as input" in refusal(invoke("agreement", *tables, option, tables[1]))


def test_a_grown_outline_adds_area_on_the_page(samples, sample_table, tmp_path):
    grown, path = tmp_path / "grown.csv", tmp_path / "page.html"
    invoke("extract", samples, "--grow", 1, "--families", "clinical", "-o", grown, "-j", 1)
    assert "60 simulated cases" in invoke("agreement", sample_table, grown, "--report", path).stdout
    added = (
        pd.read_csv(grown).clinical_area_mm2 - pd.read_csv(sample_table).clinical_area_mm2
    ).mean()
    page = Page(path)
    assert f" {added:.2f} (" in page.text.split("Area, mm²")[1].split("Length")[0]
    assert "Juxtaluminal black area" in page.charts[0]
    assert all("Simulated data" in text for text in [page.text, *page.charts])


def test_users_text_stays_text(both, tmp_path):
    tables = both(*(foreign(seed=seed, columns=[MARKUP, *"bcd"]) for seed in (0, 1)))
    invoke("agreement", *tables, "--report", tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert MARKUP in page.text and MARKUP in page.charts[0]
    assert page.is_inert
