"""What `coarse` and `around` add on the two sets of breast scans, and what they cost.

Certainty is the share of held-out cases that are left with one label, averaged over confidences of
93 to 97% in steps of 0.1.
"""

import time

from timing import real_data

# isort: split
import numpy as np

import plaquecp
from plaquecp.columns import DEFAULT_FAMILIES, FAMILIES
from plaquecp.features.registry import measure_plaque
from plaquecp.io.studies.finding import find_cases
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import prepare_case

STUDIES = ("breast-usg/cases.csv", "breast-usg/cases-with-scale.csv", "breast-uclm/cases.csv")


def merits(table, left_out):
    result = plaquecp.evaluate(table, ignore=left_out or None)
    p = result.predictions[["p_benign", "p_malignant"]].dropna().to_numpy()
    certain = np.mean([(p > alpha).sum(axis=1) <= 1 for alpha in np.linspace(0.03, 0.07, 41)])
    return f"certain {certain:.1%}, AUC {result.metrics.auc.value:.3f}"


def feature_seconds(sheet, families):
    """Processor time from the decoded scan on, so that all the work on the surroundings counts."""
    total = 0
    for case in find_cases([sheet]).cases[::2]:
        for prepared in prepare_case(case, Job()):
            if prepared.plaque:
                start = time.process_time()
                measure_plaque(prepared.plaque, families)
                total += time.process_time() - start
    return total


for study in STUDIES:
    sheet = str(real_data() / study)
    table = plaquecp.extract(sheet, families="all", jobs=1)
    print(study)
    for name, left_out in {
        "default": ["coarse", "around"],
        "with coarse": ["around"],
        "with around": ["coarse"],
        "with both": [],
    }.items():
        print(f"  {name:12}{merits(table, left_out)}")
    cost = feature_seconds(sheet, FAMILIES) / feature_seconds(sheet, DEFAULT_FAMILIES)
    print(f"  with both, the features take {cost:.1f} times as long")
