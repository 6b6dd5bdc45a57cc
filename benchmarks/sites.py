"""The source check and `calibrate`, on real scans of two hospitals.

    python benchmarks/sites.py DATA [check] [simulated] [calibrate] [time]

DATA holds `breast-usg` and `breast-uclm`. Tables are kept in `build/sites`.
"""

import logging
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy.ndimage import gaussian_filter

import plaquecp
from plaquecp.cohort.predictors import Predictors
from plaquecp.cohort.reading import read_cohort
from plaquecp.models.local import calibrated
from plaquecp.models.method import Method
from plaquecp.models.model import TrainedModel
from plaquecp.models.source import Source
from plaquecp.models.training import Training

DATA, KEPT = Path(sys.argv[1]).resolve(), Path("build/sites").resolve()
TRIALS = 200
VOID = ["other source", "far outside"]
random = np.random.default_rng(0)

REDRAWN = {
    "smoothed": lambda levels: gaussian_filter(levels.astype(float), 1.2).round(),
    "random pixels": lambda levels: random.integers(0, 256, levels.shape),
}


@cache
def table(name):
    """A hospital's table, or that of some `breast-usg` scans after a change."""
    if not (path := KEPT / f"{name}.csv").exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        folder = DATA / ("breast-uclm" if name == "uclm" else "breast-usg")
        cases = pd.read_csv(folder / ("cases-with-scale.csv" if "scale" in name else "cases.csv"))
        cases = cases.dropna(subset="mask")
        cases[["image", "mask"]] = cases[["image", "mask"]].map(lambda file: folder / file)
        if name == "scale per cm":
            cases["px_per_mm"] *= 10
        if name in REDRAWN:
            cases = cases[::3].copy()
            for row, file in cases.image.items():
                levels = REDRAWN[name](np.asarray(Image.open(file).convert("L")))
                cases.loc[row, "image"] = changed = KEPT / f"{name} {row}.png"
                Image.fromarray(levels.astype(np.uint8)).save(changed, compress_level=1)
        cases.to_csv(KEPT / "list.csv", index=False)
        plaquecp.extract(KEPT / "list.csv", jobs=1).to_csv(path, index=False)
    return pd.read_csv(path)


@cache
def cohort(name, like=None):
    if like is None:
        return read_cohort(table(name))
    return read_cohort(table(name)).using(cohort(like).predictors.features)


def of_patients(cases, count, among=True):
    return np.isin(cases.patients, random.permutation(np.unique(cases.patients[among]))[:count])


def kinds(source, cases, exams, together=True):
    rows = exams[cases.owners]
    patients = cases.patients[cases.owners][rows]
    batch = np.full(rows.sum(), together)
    return np.array(
        [c.kind for c in source.checks(cases.values[rows], patients, 0 * patients, batch)]
    )


def source_of(cases, exams):
    return Source(Method().training(cases.only(exams)))


def check():
    print("Batches of ten patients that get no promise")
    for home, away in (("usg", "uclm"), ("uclm", "usg"), ("usg", "smoothed")):
        known, new = cohort(home), cohort(away, home)
        source = source_of(known, ~np.isin([e.ids[0] for e in known.exams], table(away).id))
        found = [kinds(source, new, of_patients(new, 10, new.labeled)) for _ in range(TRIALS)]
        print(f"  {home} -> {away}: {np.mean([np.isin(each, VOID).all() for each in found]):.1%}")
    print("Single cases that are far outside")
    for home, away in (("usg scale", "scale per cm"), ("usg", "random pixels")):
        known, new = cohort(home), cohort(away, home)
        for count in (60, 252):
            sources = [
                source_of(known, of_patients(known, count, known.labeled)) for _ in range(20)
            ]
            far = [kinds(s, new, new.labeled, False) == "far outside" for s in sources]
            print(f"  {away}, {count} training patients: {np.mean(far):.1%}")
    print("At home: batches called another source, and cases without a promise")
    for home, count in (("usg", 30), ("usg", 60), ("usg", 150), ("uclm", 22)):
        cases, found = cohort(home), {}
        for _ in range(TRIALS):
            known = of_patients(cases, count, cases.labeled)
            source = source_of(cases, known)
            batches = {size: of_patients(cases, size, ~known) for size in (1, 5, 10)}
            batches |= {"all": ~known}
            batches |= {c: ~known & (cases.labels == n) for n, c in enumerate(cases.classes)}
            for name, batch in batches.items():
                found.setdefault(name, []).append(kinds(source, cases, batch))
        print(f"  {home}, {count} training patients")
        for name, trials in found.items():
            print(f"    {name}: {false_alarms(trials)}")


def simulated():
    """Thirty mixed heavy-tailed columns, and a class that lies apart and spreads more."""
    print("At home, simulated: batches called another source, and cases without a promise")
    names = Predictors(tuple(map(str, range(30))))

    def draw(count, share, mixing):
        ill = (random.random(count) < share).astype(int)
        rows = random.standard_t(3, (count, 30)) * (1 + ill[:, None]) + ill[:, None]
        return rows @ mixing, ill, np.arange(count)

    for count in (60, 1000):
        for size in (1, 10, 100, 1000):
            trials = []
            for share in np.resize([0, 0.1, 0.5, 1], TRIALS):
                mixing = random.normal(size=(30, 30))
                values, labels, patients = draw(count, 0.4, mixing)
                known = Training(
                    ("a", "b"), "b", names, values, labels, patients, patients, values[:0]
                )
                values, _, patients = draw(size, share, mixing)
                found = Source(known).checks(values, patients, 0 * patients, patients >= 0)
                trials.append(np.array([each.kind for each in found]))
            print(f"  {count} training patients, {size} new: {false_alarms(trials)}")


def false_alarms(trials):
    batches = np.mean([(each == "other source").any() for each in trials])
    return f"{batches:.1%}, {np.isin(np.concatenate(trials), VOID).mean():.1%}"


def calibrate():
    print("Certain at 95% and 90%; missed of each class at 95%. 20 local patients a class")
    first = cohort("usg")
    unsmoothed = first.only(~np.isin([exam.ids[0] for exam in first.exams], table("smoothed").id))
    calibrate_once("usg -> smoothed", unsmoothed, cohort("smoothed", "usg"))
    calibrate_once("simulated, from 320 patients", weak(320, 0), weak(2000, 0.5))


def weak(count, offset):
    """Forty features that each tell a little, all off by `offset` toward the ill class."""
    ill = np.arange(count) % 2
    values = random.normal(size=(count, 40)) + np.outer(0.4 * ill + offset, [1, -1] * 20)
    return read_cohort(pd.DataFrame(values).add_prefix("x").assign(label=ill))


def calibrate_once(title, source, local, draws=20):
    """Against the model unchanged, and against training on the local cases alone."""
    print(title)
    model, found = TrainedModel.train(source), {}
    for _ in range(draws):
        known = np.any([of_patients(local, 20, local.labels == c) for c in (0, 1)], axis=0)
        few, fresh = local.only(known), local.only(of_patients(local, 44, ~known))
        models = {
            "unchanged": model,
            "local alone": TrainedModel.train(few),
            "calibrated": calibrated(model, few),
        }
        for name, each in models.items():
            p = each.p_values(fresh.values, fresh.owners)
            sets = [(p > level) | (p == p.max(axis=1, keepdims=True)) for level in (0.05, 0.1)]
            missed = [1 - sets[0][fresh.labels == c, c].mean() for c in (0, 1)]
            found.setdefault(name, []).append([*((s.sum(1) == 1).mean() for s in sets), *missed])
    for name, rows in found.items():
        means, errors = np.mean(rows, axis=0), np.std(rows, axis=0, ddof=1) / np.sqrt(draws)
        print(f"  {name}:", *(f"{m:.1%} ± {e:.1%}," for m, e in zip(means, errors, strict=True)))


def timing():
    print("CPU time of the check, as a share of loading a model and predicting")
    rows = table("usg").query("error.isna()").sample(frac=1, random_state=0)
    for known in (60, 150):
        plaquecp.train(rows[:known], output=KEPT / "timed.model")
        for size in (1, 10, 100):
            spent = {False: [], True: []}
            for skipped in (False, True) * 3:
                start = time.process_time()
                plaquecp.load_model(KEPT / "timed.model").predict(rows[-size:], same_source=skipped)
                spent[skipped].append(time.process_time() - start)
            checked, bare = min(spent[False]), min(spent[True])
            print(f"  {known} patients, {size} new: {checked / bare - 1:+.0%} of {bare:.2f} s")


if __name__ == "__main__":
    logging.getLogger("plaquecp").setLevel(logging.ERROR)
    for name, run in {
        "check": check,
        "simulated": simulated,
        "calibrate": calibrate,
        "time": timing,
    }.items():
        if name in sys.argv[2:] or not sys.argv[2:]:
            run()
