import json

import numpy as np
import pytest

from tests.cli.invoke import invoke, refusal
from tests.report.pages import MARKUP, Page
from tests.tables import foreign, ours, serial


@pytest.fixture
def report(tmp_path):
    def report(table, *options):
        result = invoke("evaluate", table, "--json", "--report", tmp_path / "page.html", *options)
        assert result.exit_code == 0, result.stderr
        return Page(tmp_path / "page.html"), json.loads(result.stdout)

    return report


def test_the_sample_study_has_the_commands_figures_and_every_baseline(
    report, samples, sample_table
):
    page, found = report(sample_table, "--labels", samples / "cases.csv", "--covariates", "age")
    area = found["metrics"]["auc"]
    assert (
        f"All predictors {area['value']:.2f} ({area['low']:.2f} to {area['high']:.2f})" in page.text
    )
    for text in (page.text, page.charts[0], *page.charts[2:4]):
        assert "GSM alone" in text and "Covariates alone" in text
    assert "texture" in page.charts[4]
    fit, first = found["calibration"]["symptomatic"], found["importance"]["features"][0]
    assert f"Brier score of {fit['brier']['value']:.3f}" in page.text
    assert f"{first['direction']} {first['auc']['value']:.2f}" in page.text
    assert f"From {found['learning_curve']['steps'][-2]['patients']} to 60 patients" in page.text
    assert all("Simulated data" in text for text in (page.text, *page.charts))
    assert "We analyzed 60 simulated cases of 60 patients" in page.text
    assert "not a medical device" in page.text


def test_exclusions_are_in_the_flow_and_the_methods(report, save):
    table = ours()
    table.loc[:1, "error"], table.loc[2, "label"] = "damaged", ""
    text = report(save(table))[0].text
    assert "Left out: 2 rows could not be measured (case000, case001)" in text
    assert "37 labeled cases" in text
    assert "Of 40 rows, we left out 2" in text
    assert "imulated" not in text


def test_the_methods_give_the_settings_that_were_used(report, save):
    table = ours().assign(settings="resampling_px_per_mm=12.0", normalization="declared")
    text = report(save(table), "--method", "knn", "--set", "k=4", "--pooled")[0].text
    for words in ("12 pixels per mm", "normalized beforehand", "k = 4", "pooled p-values", "NumPy"):
        assert words in text
    assert "adventitia" not in text


def test_a_confounder_is_told_before_any_result(report, save):
    table = ours(60)
    table["image_format"] = np.where(table.label == "symptomatic", "JPEG", "PNG")
    text = report(save(table))[0].text
    assert text.index("file format alone predicts the label") < text.index("AUC")


def test_s3vm_shows_its_rival_its_scores_and_their_course(report, save):
    page, _ = report(
        save(serial(24, 12)[["id", "patient", "label", "visit", "later_outcome", "a", "d"]]),
        "--method",
        "s3vm",
    )
    assert "Supervised SVM" in page.text and "Later outcome of 12 unlabeled cases" in page.text
    assert "later symptomatic (6)" in page.charts[-2]
    assert "Since the first scan" in page.charts[-1]


def test_three_classes_with_any_text_each_get_a_panel(report, save):
    table = foreign(60, columns=["$a$", "<b>", "c"])
    table["label"] = [MARKUP, "_斑块", "$\x01^$"] * 20
    page, _ = report(save(table))
    assert MARKUP in page.text and MARKUP in page.charts[0]
    assert "_斑块 (20)" in page.charts[3]
    assert "$a$" in page.charts[4]
    assert page.is_inert


def test_the_papers_protocol_gets_its_tables(report, save):
    page, found = report(save(ours(32)), "--protocol", "paper", "--features", "morph")
    assert "Table 2." in page.text and "Table 3." in page.text
    (line,) = (s for s in found["grids"][0]["settings"] if s["predictor"] == "nb")
    assert f"nb * {line['metrics']['accuracy']['value']:.1%}" in page.text
    assert "optimistic" in page.text


def test_a_failed_run_leaves_the_earlier_report(save, tmp_path):
    (path := tmp_path / "page.html").write_text("earlier")
    refusal(invoke("evaluate", save(foreign().drop(columns="label")), "--report", path))
    assert path.read_text() == "earlier"
