"""Risks by a horizon, on simulated follow-up.

python benchmarks/survival.py peer    held-out C and time, beside a tuned penalized Cox model
python benchmarks/survival.py truth   the error of held-out risks at 800 patients
python benchmarks/survival.py null    one hazard for all, and large plaques followed longer

`peer` needs `pip install scikit-survival`, which is under the GPL and is no dependency.
"""

import argparse
import logging
import time
import warnings

import timing  # noqa: F401

# isort: split
import numpy as np
import pandas as pd

import plaquecp

HORIZON, NOISE = 36, 650
DESIGNS = {  # Patients, true features, the log hazard ratio of each, and the monthly hazard.
    "40 events, 3 strong features": (300, 3, 0.7, 0.0018),
    "150 events, 5 features": (400, 5, 0.5, 0.0085),
    "250 events, 5 weak features": (800, 5, 0.3, 0.008),
}


def study(seed, patients, true, effect, hazard):
    """A table, and each patient's true risk by the horizon."""
    random = np.random.default_rng([16, seed])
    X = random.normal(size=(patients, NOISE + true))
    hazards = hazard * np.exp(effect * X[:, random.permutation(X.shape[1])[:true]].sum(axis=1))
    table = followed(X, random.exponential(1 / hazards), random.uniform(12, 84, patients))
    return table, -np.expm1(-HORIZON * hazards)


def followed(X, event, last_contact):
    outcome = {
        "patient": [f"P{number}" for number in range(len(X))],
        "label": np.where(event <= last_contact, "stroke", "none"),
        "follow_up_months": np.minimum(event, last_contact),
    }
    return pd.DataFrame(outcome).join(pd.DataFrame(X).add_prefix("x"))


def tuned_cox(table):
    """The lasso-like elastic net of scikit-survival, its penalty chosen by C in five folds."""
    from sklearn.model_selection import StratifiedKFold
    from sksurv.linear_model import CoxnetSurvivalAnalysis as Coxnet
    from sksurv.util import Surv

    X, events = table.filter(regex="^x").to_numpy(), table.label == "stroke"
    y = Surv.from_arrays(events, table.follow_up_months)
    whole = Coxnet(l1_ratio=0.9, n_alphas=20, alpha_min_ratio=0.2).fit(X, y)
    found = []
    for fit, test in StratifiedKFold(5).split(X, events):
        path = Coxnet(l1_ratio=0.9, alphas=whole.alphas_).fit(X[fit], y[fit])
        found.append([harrell(table.iloc[test], X[test] @ each) for each in path.coef_.T])
    return whole.coef_[:, np.mean(found, axis=0).argmax()]


def harrell(table, risks):
    """Written out, for speed and so that neither side is judged by its own code."""
    times, risks = table.follow_up_months.to_numpy(), np.asarray(risks)
    events = (table.label == "stroke").to_numpy()
    known = times[events, None] < times
    return (1 + np.sign(risks[events, None] - risks)[known].mean()) / 2


def peer(runs):
    warnings.simplefilter("ignore")
    print(f"Mean of {runs} studies: C on 2,000 new patients, and CPU seconds to train")
    for name, (patients, *design) in DESIGNS.items():
        found = []
        for seed in range(-1, runs):  # The first warms both up.
            table, truth = study(seed + 1, patients + 2000, *design)
            old, new = table[:patients], table[patients:]
            start = time.process_time()
            model = plaquecp.train(old, horizon=HORIZON)
            middle = time.process_time()
            coefficients = tuned_cox(old)
            end = time.process_time()
            model.trained.using(["x*"], covariates=False)  # Fits again, with no table to read.
            seconds = time.process_time() - end, middle - start, end - middle
            X = new[list(model.trained.training.predictors.features)].to_numpy()
            scores = model.trained.risk.risks(X), X @ coefficients, truth[patients:]
            found.append([*(harrell(new, each) for each in scores), *seconds])
        ours, theirs, best, quick, whole, slow = np.mean(found[1:], axis=0)
        print(
            f"{name}: plaquecp {ours:.3f} in {quick:.3f} s ({whole:.3f} s with checking "
            f"the table); scikit-survival {theirs:.3f} in {slow:.3f} s; the true model {best:.3f}"
        )


def truth(runs):
    for true, effect in ((3, 0.7), (5, 0.5), (5, 0.3)):
        found = []
        for seed in range(runs):
            table, risks = study(seed, 800, true, effect, 0.006)
            result = plaquecp.evaluate(table, horizon=HORIZON)
            error = np.abs(result.predictions.risk - risks).mean()
            found.append([error, result.metrics.calibration_slope.value])
        error, slope = np.mean(found, axis=0)
        print(
            f"{true} features of log hazard ratio {effect}: mean error {error:.3f} (at worst "
            f"{np.max(found, axis=0)[0]:.3f}), calibration slope {slope:.2f}"
        )


def null(runs):
    for name, link in (("Large plaques followed longer", 0.8), ("Follow-up by chance", 0)):
        found, refused = [], 0
        for seed in range(runs):
            random = np.random.default_rng([17, seed])
            size = random.normal(size=300)
            X = random.normal(size=(300, 24)) + np.outer(size, np.arange(24) < 8)
            last = 30 * np.exp(link * size + random.normal(scale=1 - link, size=300))
            table = followed(X, random.exponential(120, 300), last)
            found.append(plaquecp.evaluate(table, horizon=HORIZON).metrics.c_index)
            try:
                plaquecp.train(table)
            except plaquecp.InputError:
                refused += 1
        values = [each.value for each in found]
        misses = sum(not each.low <= 0.5 <= each.high for each in found)
        print(
            f"{name}: C {np.mean(values):.3f} (SD {np.std(values):.3f}), and {misses} of {runs} "
            f"intervals miss 0.5; without a horizon, {refused} are refused"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["peer", "truth", "null"])
    parser.add_argument("--runs", type=int, default=10)
    arguments = parser.parse_args()
    logging.getLogger("plaquecp").setLevel(logging.ERROR)
    globals()[arguments.what](arguments.runs)
