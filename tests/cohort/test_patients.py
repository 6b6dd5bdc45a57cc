"""Patients that no column names."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import plaquecp
from plaquecp import InputError
from plaquecp.cohort import copies
from tests.tables import foreign, ours

RANDOM = np.random.default_rng(0)
TWICE = np.arange(60) // 2
SHUFFLED = RANDOM.permutation(TWICE)
SOME_TWICE = RANDOM.permutation(np.arange(60) % 52)
LONG = RANDOM.integers(4 * 10**9, 5 * 10**9, 60)

PATIENT_COLUMNS = {
    "text": [f"P{number:02}" for number in SHUFFLED],
    "spaced": [f"943 476 {LONG[number] % 10**4:04}" for number in SOME_TWICE],
    "counted": SHUFFLED + 1,
    "counted, few repeats": SOME_TWICE + 1,
    "counted from a year": SHUFFLED + 20_230_001,
    "long": LONG[SOME_TWICE],
    "in runs": np.repeat(RANDOM.permutation(90)[:20] + 7, [1, 2, 3, 6] * 5),
}


def same_groups(found, expected):
    return len(set(zip(found, expected, strict=True))) == len(set(found)) == len(set(expected))


def frames(scans=24, each=3, noise=0.1, columns=20):
    """Near-copies of unrelated scans, whose labels are coin flips."""
    names = [f"f{number}" for number in range(columns)]
    table = foreign(scans, shift=0, columns=names).loc[np.repeat(range(scans), each)]
    table[names] += np.random.default_rng(1).normal(0, noise, (len(table), columns))
    return table.assign(id=[f"case{number}" for number in range(len(table))])


@pytest.mark.parametrize("kind", PATIENT_COLUMNS)
@pytest.mark.parametrize("place", ["foreign", "ours", "sheet"])
def test_a_column_like_patients_stops_the_run_until_it_is_explained(read, kind, place):
    cells = PATIENT_COLUMNS[kind]
    table = foreign(60) if place == "foreign" else ours(60)
    files = (table.assign(Q=cells),)
    if place == "sheet":
        files = table, table[["id", "label"]].assign(Q=cells)
    with pytest.raises(InputError, match=f"Q puts 60 rows into {len(set(cells))} groups"):
        read(*files)
    assert same_groups(read(*files, columns={"patient": "Q"}).patients, cells)
    assert len(set(read(*files, ignore=("Q",)).patients)) == 60


@pytest.mark.parametrize("rows", [30, 100, 600])
def test_ordinary_columns_stop_nothing_whatever_their_names(read, rows):
    random = np.random.default_rng(rows)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) // 3, "D")
    columns = [
        random.choice(["F", "M"], rows),
        random.choice(["Leeds", "Turin", "Oslo", "Porto"], rows),
        random.normal(68, 9, rows).round(),
        random.integers(1935, 1975, rows),
        random.integers(6, 20, rows) * 5,
        random.choice(["2", "3", "4a", "4b", "4c", "5"], rows),
        random.poisson(5, rows),
        days.strftime("%d/%m/%Y"),
        days.strftime("%Y%m%d"),
        days.strftime("%d.%m.%Y"),
    ]
    table = foreign(rows).assign(**{f"q{place}": cells for place, cells in enumerate(columns)})
    assert len(set(read(table).patients)) == rows


def test_a_real_clinical_sheet_stops_nothing(read, shared):
    sheet = pd.read_excel(shared / "data/breast-usg/clinical.xlsx", engine="openpyxl")
    table = foreign(256).assign(id=sheet.Image_filename).drop(columns="label")
    assert len(set(read(table, sheet).patients)) == 256


def test_a_case_list_s_patient_column_survives_extract_without_its_values(samples, tmp_path, read):
    cases = pd.read_csv(samples / "cases.csv").drop(columns="patient")[:24]
    for column in ("image", "mask"):
        cases[column] = [samples / name for name in cases[column]]
    cases.assign(**{"NHS number": LONG[TWICE[:24]], "side": ""}).to_csv(tmp_path / "list.csv")
    table = plaquecp.extract(tmp_path / "list.csv", families="sf", jobs=1)
    assert str(LONG[0]) not in table.to_csv()
    with pytest.raises(InputError, match="case list's column NHS number puts 24 rows into 12"):
        read(table)
    assert same_groups(read(table, columns={"patient": "nhs_number"}).patients, TWICE[:24])
    assert len(set(read(table, ignore=("NHS number",)).patients)) == 24


@pytest.mark.parametrize(("each", "noise", "columns"), [(3, 0.2, 40), (2, 0.02, 6), (30, 0.2, 40)])
def test_near_copies_are_one_patient(read, each, noise, columns):
    cohort = read(frames(24, each, noise, columns))
    assert same_groups(cohort.patients, np.repeat(range(24), each))


def test_near_copies_are_found_by_features_that_are_not_used(read):
    assert len(set(read(frames(), features=("f1",)).patients)) == 24


def test_coin_flips_on_near_copies_do_not_look_predictable():
    result = plaquecp.evaluate(frames())
    assert result.metrics.auc.value < 0.75
    assert len(set(plaquecp.train(frames()).trained.training.patients)) == 24


def test_resaved_and_shifted_scans_are_one_patient(samples, tmp_path, read):
    for number in range(1, 17):
        scan, mask = (Image.open(samples / f"simulated_{number:02}{e}.png") for e in ("", "_mask"))
        scan.save(tmp_path / f"a{number}.png")
        scan.save(tmp_path / f"b{number}.jpg", quality=90)
        Image.fromarray(np.roll(scan, 1, 1)).save(tmp_path / f"c{number}.png")
        for letter in "abc":
            mask.save(tmp_path / f"{letter}{number}_mask.png")
    table = plaquecp.extract(tmp_path, jobs=1)
    scans = table.id.str[1:].astype(int)
    assert same_groups(read(table.assign(label=scans % 2)).patients, scans)


def test_copies_are_found_in_a_table_that_is_compared_in_parts(read, monkeypatch):
    monkeypatch.setattr(copies, "_WINDOW", 200)
    patients = read(frames(400, 2, 0.05)).patients
    assert (patients[::2] == patients[1::2]).all()
    assert len(set(patients)) >= 396


@pytest.mark.parametrize("columns", [1, 2, 6, 50])
@pytest.mark.parametrize("digits", [1, 9])
def test_unrelated_rows_are_no_copies(columns, digits):
    values = np.random.default_rng(columns).lognormal(size=(1000, columns)).round(digits)
    assert len(copies.Likeness(values).near_copies(np.arange(1000), [""] * 1000)) <= 1


def test_a_rare_class_far_from_the_rest_is_no_set_of_copies(read):
    table = foreign(60, shift=0, columns=[f"f{number}" for number in range(30)]).assign(label="a")
    table.iloc[:5, 2:] += np.linspace(-20, 20, 30)
    table.loc[:4, "label"] = "b"
    assert len(set(read(table).patients)) == 60


@pytest.mark.parametrize(("noise", "patients"), [(1, 24), (100, 96)])
def test_ids_that_begin_alike_are_one_patient_if_their_rows_look_alike(read, noise, patients):
    table = frames(24, 4, noise).assign(id=[f"K{n // 4}_{n % 4}" for n in range(96)])
    assert len(set(read(table).patients)) == patients


def test_the_result_opens_by_saying_that_no_patient_is_named(tmp_path):
    result = plaquecp.evaluate(foreign(), report=tmp_path / "study.html")
    said = "each row was taken for a patient"
    assert said in " ".join(result.text().splitlines()[:2])
    assert said in json.loads(result.json())["caution"]
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert page.index(said) < page.index('class="tiles"')
    assert said not in plaquecp.evaluate(foreign().assign(patient=range(40))).text()


def test_an_outside_cohort_is_asked_about_its_patients_too():
    model, cases = plaquecp.train(foreign()), foreign(60, seed=1).assign(Q=PATIENT_COLUMNS["text"])
    with pytest.raises(InputError, match="add patient_column='Q'"):
        model.validate(cases)
    assert model.validate(cases, ignore="Q").metrics.cases == 60
    with pytest.raises(InputError, match="The model predicts from a,"):
        model.validate(cases, ignore="Q,a")
