"""How well calipers and lettering are left out, on real breast scans.

Marks are drawn on the unmarked scans of BrEaST. BUS-UCLM has marks of its own.
"""

import sys

from timing import ROOT, real_data

# isort: split
import cv2
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import plaquecp
from plaquecp.features import sgldm
from plaquecp.preprocess.marks import find_marks
from plaquecp.preprocess.standardize import standardize
from plaquecp.scan import Outlines, Region, Scan
from plaquecp.settings import DEFAULTS

sys.path.append(str(ROOT))
from tests.preprocess.calipers import STYLES, drawn

random = np.random.default_rng(0)


def lesions(folder):
    """Each scan and mask, cropped to save time."""
    for case in pd.read_csv(folder / "cases.csv").dropna(subset="mask").itertuples():
        image, mask = (cv2.imread(folder / name, 0) for name in (case.image, case.mask))
        x, y, width, height = cv2.boundingRect(mask)
        box = np.s_[max(y - 32, 0) : y + height + 32, max(x - 32, 0) : x + width + 32]
        yield image[box].copy(), mask[box] > 0


def contrast(image, mask, quality):
    if quality:
        image = cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)
    scan = Scan(image, lossy=bool(quality))
    plaque, _ = standardize(scan, Region.of(mask), None, None, Outlines({}), DEFAULTS)
    return sgldm.measure(plaque)["contrast_mean"]


def changes(style, quality):
    for image, mask in clean:
        try:
            after = contrast(drawn(image, mask, random, **STYLES[style]), mask, quality)
            yield abs(after / contrast(image, mask, quality) - 1)
        except plaquecp.InputError:
            yield np.nan


def auc_on_random_labels(unmarked, marked):
    """With the marks on one class only, averaged over five draws of the labels."""
    found = []
    for seed in range(5):
        labels = np.random.default_rng(seed).integers(2, size=len(unmarked))
        table = pd.DataFrame([pair[y] for y, *pair in zip(labels, unmarked, marked, strict=True)])
        p = plaquecp.ConformalClassifier().fit(table, labels).leave_one_out()
        found.append(roc_auc_score(labels, p[:, 1] - p[:, 0]))
    return np.mean(found)


clean = list(lesions(real_data() / "breast-usg"))
print(f"Found on {sum(find_marks(*each) is not None for each in clean)} of {len(clean)} unmarked")

uclm = real_data() / "breast-uclm"
found = plaquecp.extract(uclm, families="sf", jobs=1)["marked_share"] > 0
print(pd.crosstab(pd.read_csv(uclm / "cases.csv")["marks"], found))

print("Change in SGLDM contrast: median, ninth decile")
compressed = [(s, q) for q in (90, 75) for s in ("white, solid", "white, dotted", "lettering")]
for style, quality in [(style, None) for style in STYLES] + compressed:
    moved = np.array(list(changes(style, quality)))
    median, decile = np.nanpercentile(moved, [50, 90])
    name = f"{style}, JPEG {quality}" if quality else style
    print(f"  {name:28}{median:6.1%}{decile:7.1%}  {np.isnan(moved).sum()} refused")

print("AUC on random labels")
for families in ("default", "all"):
    unmarked = [plaquecp.measure(*each, families) for each in clean]
    print(f"  {families}, no marks: {auc_on_random_labels(unmarked, unmarked):.2f}")
    for style in ("white, solid", "antialiased, dotted", "lettering"):
        marked = [
            plaquecp.measure(drawn(image, mask, random, **STYLES[style]), mask, families)
            for image, mask in clean
        ]
        print(f"  {families}, {style}: {auc_on_random_labels(unmarked, marked):.2f}")
