"""What `coarse` and `around` add on the two sets of breast scans.

Certainty is the share of held-out cases that are left with one label, averaged over confidences of
93 to 97% in steps of 0.1.
"""

from timing import real_data

# isort: split
import numpy as np

import plaquecp

STUDIES = ("breast-usg/cases.csv", "breast-usg/cases-with-scale.csv", "breast-uclm/cases.csv")


def merits(table, left_out):
    result = plaquecp.evaluate(table, ignore=left_out or None)
    p = result.predictions[["p_benign", "p_malignant"]].dropna().to_numpy()
    certain = np.mean([(p > alpha).sum(axis=1) <= 1 for alpha in np.linspace(0.03, 0.07, 41)])
    return f"certain {certain:.1%}, AUC {result.metrics.auc.value:.3f}"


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
