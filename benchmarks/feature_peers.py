"""`plaquecp.measure` beside its peers, on one real carotid plaque and one core.

Needs Python 3.12 and `pip install pyfeats==1.0.1 pictologics==0.9.0 nyxus`. Every tool gets the
plaque's bounding box, in the array type that it likes best, and all 256 gray levels.
"""

import os
import warnings

from timing import real_data, seconds

os.environ["PICTOLOGICS_DISABLE_WARMUP"] = "1"

import cv2
import numpy as np
import nyxus
import pyfeats
from pictologics.features.intensity import calculate_intensity_features
from pictologics.features.texture import calculate_all_texture_features
from PIL import Image

import plaquecp

cv2.setNumThreads(1)
warnings.simplefilter("ignore")

folder = real_data() / "carotid"
scan, outline = (Image.open(folder / name).convert("L") for name in ("scan.bmp", "scan_mask.png"))
image, mask = np.array(scan.crop(outline.getbbox())), np.array(outline.crop(outline.getbbox())) > 0
ones = mask.astype(np.uint8)
volume, volume_mask = image[..., None] + 1.0, ones[..., None].copy()
engine = nyxus.Nyxus(
    ["*ALL_INTENSITY*", "*ALL_GLCM*", "*ALL_NGTDM*", "*ALL_GLRLM*"],
    coarse_gray_depth=256,
    n_feature_calc_threads=1,
)


def with_pyfeats():
    pyfeats.fos(image, ones)
    pyfeats.glcm_features(image * ones)
    pyfeats.glds_features(image, ones)
    pyfeats.ngtdm_features(image, ones)
    pyfeats.sfm_features(image, ones)
    pyfeats.lte_measures(image, ones)
    pyfeats.fdta(image, ones)
    pyfeats.fps(image, ones)
    pyfeats.glrlm_features(image, ones)
    pyfeats.multilevel_binary_morphology_features(image, ones, 70)
    pyfeats.grayscale_morphology_features(image * ones, 70)


def with_pictologics():
    calculate_intensity_features(volume[..., 0][mask])
    calculate_all_texture_features(volume, volume_mask, 256, families=["glcm", "glrlm", "ngtdm"])


def with_nyxus():
    engine.featurize(image, ones)


for families, peer, work, repeats in [
    ("texture,morph", "pyfeats", with_pyfeats, 3),
    ("sf,sgldm,ngtdm,runl", "pictologics", with_pictologics, 300),
    ("sf,sgldm,ngtdm,runl", "Nyxus", with_nyxus, 50),
]:
    theirs = seconds(work, repeats)
    ours = seconds(lambda: plaquecp.measure(image, mask, families), 300)  # noqa: B023
    print(f"{families}: {ours * 1e3:.2f} ms; {peer} {theirs * 1e3:.2f} ms; {theirs / ours:.1f} x")
