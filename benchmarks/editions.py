"""How often the editions of `ridge` are certain, on features of real photographs.

    python benchmarks/editions.py FOLDER

FOLDER holds Fashion-MNIST (Xiao et al. 2017), as in Debian's package dataset-fashion-mnist. Its
garments have outlines and textures, and are many enough for figures that a single study of 250
cases cannot give. They are enlarged, dimmed and given simulated speckle. Judge a new edition on
such data, never on the study whose result is to be reported.
"""

import gzip
import sys
from itertools import combinations
from pathlib import Path

from timing import seconds

# isort: split
import cv2
import numpy as np
import pandas as pd
from scipy import ndimage
from sklearn.metrics import roc_auc_score

import plaquecp
from plaquecp.conformal.kernels import EDITIONS
from plaquecp.conformal.ridge import Ridge
from plaquecp.prediction import Prediction

ALIKE = {0: "T-shirt", 2: "pullover", 3: "dress", 4: "coat", 6: "shirt"}
random = np.random.default_rng(0)


def read(name, header):
    packed = Path(sys.argv[1], f"train-{name}-ubyte.gz").read_bytes()
    return np.frombuffer(gzip.decompress(packed), np.uint8, offset=header)


def features(picture):
    side = random.integers(70, 196)
    image = cv2.resize(picture.astype(np.float32), (side, side), interpolation=cv2.INTER_CUBIC)
    pieces, _ = ndimage.label(ndimage.binary_fill_holes(image > 25))
    mask = pieces == np.bincount(pieces[pieces > 0]).argmax()
    speckle = ndimage.gaussian_filter(random.normal(size=image.shape), 1)
    image *= random.uniform(0.2, 0.5) * (1 + 0.15 * speckle / speckle.std())
    return plaquecp.measure(image.clip(0, 255).astype(np.uint8), mask)


def merits(edition, X, y):
    model = plaquecp.ConformalClassifier(Ridge(edition)).fit(X, y)
    p = model.leave_one_out()
    return {
        "certain at 95%": 100 * (Prediction(model.classes_, p).sets(0.95).sum(axis=1) == 1).mean(),
        "AUC": roc_auc_score(y, p[:, 1] - p[:, 0]),
        "ms a new case": 1e3 * seconds(lambda: model.predict_p(X[:1] + 0.01), 1, warm=False),
    }


pictures, labels = read("images-idx3", 16).reshape(-1, 28, 28), read("labels-idx1", 8)
used = np.flatnonzero(np.isin(labels, list(ALIKE)))[-10_000:]
table, labels = pd.DataFrame(map(features, pictures[used])), labels[used]
results = {}
for pair in combinations(ALIKE, 2):
    rows = random.permutation(np.flatnonzero(np.isin(labels, pair)))
    for study in range(15):
        cases = rows[250 * study :][:250]
        for edition in EDITIONS:
            name = " or ".join(map(ALIKE.get, pair))
            results[edition, name, study] = merits(edition, table.iloc[cases], labels[cases])
means = pd.DataFrame(results).T.groupby(level=[0, 1]).mean().unstack(0)
means.loc["mean"] = means.mean()
print(means.round(3).to_string())
