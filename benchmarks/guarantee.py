"""Error at 95% confidence on fresh simulated patients who give several cases each.

    python benchmarks/guarantee.py [--studies 100] [MEASURE ...]

Each line has the error in % of the asymptomatic and the symptomatic class, over patients and then
over cases, and the largest standard error of the four.
"""

import argparse
import sys
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from plaquecp import ConformalClassifier
from plaquecp.conformal.registry import MEASURES

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.conformal.designs import DESIGNS, error_rates

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("measures", nargs="*", default=[*MEASURES, "logistic"])
parser.add_argument("--studies", type=int, default=100)
options = parser.parse_args()

for name in options.measures:
    measure = LogisticRegression() if name == "logistic" else name
    # Patients in a study, `inductive_above`, and fresh patients to test a study on.
    sizes = [(80, 1000, 12 if name == "ridge" else 100), (240, 0, 100)]
    if name == "ridge":
        sizes.append((380, 1000, 100))  # Large enough for a reference.
    for patients, above, new in sizes:
        for design in DESIGNS:
            studies = options.studies // (4 if patients > 300 else 1)
            model = ConformalClassifier(measure, inductive_above=above)
            rates, spread = error_rates(model, design, patients, studies, new, 0.05)
            errors = " ".join(f"{100 * rate:4.1f}" for rate in rates.ravel())
            kind = f"{name:9}{model.procedure_:10}{patients:4} {design.__name__:21}"
            print(f"{kind}{errors}  ± {100 * spread.max():.1f}", flush=True)
