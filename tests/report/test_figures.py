import subprocess
import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest

from plaquecp import InputError
from plaquecp.report import figures
from tests.cli.invoke import invoke
from tests.followed import followed
from tests.tables import foreign, ours


def test_figures_show_in_a_notebook_whatever_the_users_settings():
    with matplotlib.rc_context({"text.usetex": True, "font.size": 40}):
        before = dict(matplotlib.rcParams)
        found = figures.study(foreign(), method="knn", k=3)
        assert found["roc"]._repr_png_().startswith(b"\x89PNG")
        assert dict(matplotlib.rcParams) == before
    assert list(found) == [
        "roc",
        "levels",
        "calibration",
        "decision_curve",
        "groups",
        "learning_curve",
    ]


def test_study_figures_take_every_keyword_of_evaluate():
    assert "roc" in figures.study(foreign().assign(site=list("AABB" * 10)), hold_out="site", jobs=1)
    assert "kaplan_meier" in figures.study(followed()[0], horizon=36)


def test_pyplot_is_never_loaded(save):
    code = (
        "import sys; from plaquecp.report import figures;"
        "figures.agreement(*sys.argv[1:] * 2)['icc']._repr_png_();"
        "sys.exit('matplotlib.pyplot' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, save(foreign())]).returncode == 0


def test_bland_altman_plots_differences_against_means():
    first, second = ours(), ours(seed=1)
    (axes,) = figures.agreement(first, second)["bland_altman"].axes
    a, b = first.clinical_gsm, second.clinical_gsm
    assert axes.lines[-1].get_xydata() == pytest.approx(np.column_stack([(a + b) / 2, b - a]))
    assert axes.lines[0].get_ydata()[0] == pytest.approx((b - a).mean())


def test_a_cases_figures_hold_its_row(samples, sample_table, sample_model):
    found = figures.case(samples, "simulated_07", model=sample_model)
    row = pd.read_csv(sample_table).set_index("id").loc["simulated_07"]
    spectrum = found["spectra"].axes[0].lines[0].get_ydata()
    assert spectrum == pytest.approx(row.filter(like="morph_l_pdf").tolist()[: len(spectrum)])
    assert found["measures"].axes[0].lines[-1].get_xdata()[0] == row.clinical_gsm
    assert {figure.get_suptitle() for figure in found.values()} == {"Simulated data"}


def test_a_case_is_measured_as_its_models_cases_were(samples, tmp_path):
    cases = pd.read_csv(samples / "cases.csv")[["id", "image", "mask", "label"]]
    for column in ("image", "mask"):
        cases[column] = [samples / name for name in cases[column]]
    cases.to_csv(tmp_path / "bare.csv", index=False)
    table, model = tmp_path / "features.csv", tmp_path / "model"
    assert invoke("extract", tmp_path / "bare.csv", "-o", table, "-j", 1).exit_code == 0
    assert invoke("train", table, "-o", model).exit_code == 0
    row = pd.read_csv(table).set_index("id").loc["simulated_07"]
    assert row.normalization == "none"
    found = figures.case(samples, "simulated_07", model=model)  # With references and a scale.
    assert found["measures"].axes[0].lines[-1].get_xdata()[0] == row.clinical_gsm


def test_a_study_needs_an_id_to_pick_a_case(samples):
    with pytest.raises(InputError, match="simulated_01, simulated_02"):
        figures.case(samples)
