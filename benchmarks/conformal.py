"""Conformal prediction against online-cp and a scikit-learn refit loop, on simulated cases.

    python benchmarks/conformal.py [--cases 274] [--large 20000]

Our times are whole calls of the public API, input checks and scaling included. A peer's
leave-one-out is timed on a few cases, already scaled, and extrapolated. The refit loop is given
our own saving: it needs n + 1 fits, not 2n.
"""

import argparse
import resource
import sys
import warnings
from functools import partial

from timing import seconds

# isort: split
import numpy as np
import online_cp
from online_cp.preprocessing import StandardScaler
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from plaquecp import ConformalClassifier

FEATURES, PEER_CASES = 15, 10
GROUPS = np.repeat(["texture", "spectra", "shape", "clinical"], [69, 559, 9, 13])
ONLINE_CP = {
    "knn": partial(online_cp.ConformalNearestNeighboursClassifier, k=10),
    "svm": partial(online_cp.ConformalSupportVectorMachine, sigma=np.sqrt(FEATURES / 2)),
}


def simulate(cases, features):
    y = np.arange(cases) % 2
    X = np.random.default_rng(0).normal(size=(cases, features))
    X[:, :FEATURES] += 0.3 * y[:, None]  # About 72% can be told apart, as in the paper.
    return X, y


def refit_scores(name, X, y):
    if name == "knn":
        sums = np.empty((2, len(y)))
        for label in (0, 1):
            near = NearestNeighbors(n_neighbors=11).fit(X[y == label]).kneighbors(X)[0]
            sums[label] = np.where(y == label, near[:, 1:].sum(axis=1), near[:, :-1].sum(axis=1))
        return np.choose(y, sums) / np.choose(1 - y, sums)
    if name == "svm":
        return SVC().fit(X, y).decision_function(X) * (1 - 2 * y)
    network = MLPClassifier((5,), "logistic", solver="lbfgs", random_state=0)
    model = GaussianNB() if name == "nb" else network
    return 1 - model.fit(X, y).predict_proba(X)[np.arange(len(y)), y]


def refit_loop(name, X, y):
    for case in range(PEER_CASES):
        refit_scores(name, X, y ^ (np.arange(len(y)) == case))


def online_cp_loop(name, X, y):
    for case in range(PEER_CASES):
        peer = ONLINE_CP[name]()
        peer.learn_initial_training_set(np.delete(X, case, axis=0), np.delete(y, case))
        peer.predict(X[case], return_p_values=True)


def leave_one_out(measure, X, y, patients=None, **options):
    return ConformalClassifier(measure, **options).fit(X, y, patients).leave_one_out()


def against_peers(cases):
    X, y = simulate(cases, FEATURES)
    print(f"Leave-one-out, {cases} cases, {FEATURES} features (peers extrapolated)")
    for name, target in (("knn", 40), ("nb", 40), ("svm", 8), ("ann", 5)):
        loops = {"refit loop": refit_loop} | (
            {"online-cp": online_cp_loop} if name in ONLINE_CP else {}
        )
        peers = {
            peer: seconds(partial(loop, name, scale(X), y)) * cases / PEER_CASES
            for peer, loop in loops.items()
        }
        show(name, seconds(partial(leave_one_out, name, X, y), 15), peers, target)

    print("One new case (online-cp in its bag mode)")
    new = np.random.default_rng(1).normal(size=FEATURES)
    for name, make in ONLINE_CP.items():
        peer = online_cp.Pipeline(StandardScaler(mode="bag"), make())
        peer.learn_initial_training_set(X, y)
        ours = seconds(partial(ConformalClassifier(name).fit(X, y).predict_p, new[None]), 51)
        show(name, ours, {"online-cp": seconds(partial(peer.predict, new), 51)}, 2)


def show(name, ours, peers, target):
    theirs = ", ".join(f"{peer} {1000 * time:.1f} ms" for peer, time in peers.items())
    ratio = min(peers.values()) / ours
    print(f"  {name:4}{1000 * ours:8.2f} ms   {ratio:5.1f}x (target {target}x)   {theirs}")


def default_measure(patients, plaques=1):
    X, y = simulate(patients * plaques, len(GROUPS))
    groups = np.arange(len(y)) // plaques
    model = ConformalClassifier(feature_groups=GROUPS)
    steps = {
        "fit and one case": lambda: model.fit(X, y, groups).predict_p(X[:1] + 1),
        "each further case": lambda: model.predict_p(X[1:2] + 1),
        "leave-one-out": model.leave_one_out,
    }
    if patients > model.inductive_above:
        steps["predict all"] = lambda: model.predict_p(X)
    times = (
        f"{step} {1000 * seconds(work, 9 if 'further' in step else 1, warm=False):.0f} ms"
        for step, work in steps.items()
    )
    print(f"  {patients} patients x {plaques}:", ", ".join(times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=274)
    parser.add_argument("--large", type=int, default=20_000, help="rows of the largest table")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # The peer's network does not converge in its 200 steps.
    against_peers(options.cases)
    print(f"The default measure, {len(GROUPS)} features in 4 groups")
    default_measure(options.cases)
    default_measure(min(options.large, 1000))
    default_measure(min(options.large, 1000), plaques=2)
    default_measure(options.large)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Peak memory {peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB")


if __name__ == "__main__":
    main()
