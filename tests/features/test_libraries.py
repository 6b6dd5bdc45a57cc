"""Agreement with mahotas and scikit-image."""

import mahotas
import numpy as np
import pytest
from hypothesis import given
from PIL import Image
from skimage.feature import graycomatrix, graycoprops
from skimage.measure import regionprops
from skimage.morphology import diamond, opening

from plaquecp import measure
from tests.features.plaques import ellipse, plaques, speckle


@pytest.fixture(params=["simulated", "real"])
def plaque(request):
    if request.param == "simulated":
        return speckle(5, (60, 90)), ellipse(60, 90)
    folder = request.getfixturevalue("shared") / "data/carotid"
    image, mask = (Image.open(folder / name).convert("L") for name in ("scan.bmp", "scan_mask.png"))
    box = mask.getbbox()
    return np.asarray(image.crop(box)), np.asarray(mask.crop(box)) > 0


def test_sgldm_agrees_with_mahotas(plaque):
    image, mask = plaque
    theirs = mahotas.features.haralick(
        (image.astype(np.int32) + 1) * mask, ignore_zeros=True, use_x_minus_y_variance=True
    )
    theirs[:, [7, 8, 10]] *= np.log(2)
    theirs[:, 12] = np.sqrt(1 - (1 - theirs[:, 12] ** 2) ** np.log(2))
    expected = [*theirs.mean(axis=0), *np.ptp(theirs, axis=0)]
    assert list(measure(image, mask, "sgldm").values()) == pytest.approx(expected, rel=1e-7)


def test_pairs_agree_with_scikit_image(plaque):
    image, mask = plaque
    angles = np.arange(4) * np.pi / 4
    shifted = (image.astype(np.uint16) + 1) * mask
    counts = graycomatrix(shifted, [1], angles, levels=257, symmetric=True)[1:, 1:]
    pooled = counts.sum(axis=3, keepdims=True)
    ours = measure(image, mask, ["sgldm", "glds"])
    for name, prop in [("asm", "ASM"), ("idm", "homogeneity"), ("correlation", "correlation")]:
        assert ours[f"sgldm_{name}_mean"] == pytest.approx(graycoprops(counts, prop).mean())
    for name, prop in [("mean", "dissimilarity"), ("contrast", "contrast")]:
        assert ours[f"glds_{name}"] == pytest.approx(graycoprops(pooled, prop).item())


@pytest.mark.parametrize("radius", [1, 2, 3, 7, 12])
def test_spectra_agree_with_scikit_image(plaque, radius):
    image, mask = plaque
    ours = measure(image, mask, "morph")
    for name, layer in [("l", (image < 25) & mask), ("gray", image * mask)]:
        opened = opening(np.pad(layer.astype(np.uint8), radius), diamond(radius))
        lost = 1 - opened.sum() / layer.sum()
        assert ours[f"morph_{name}_cdf_{radius - 1:02}"] == pytest.approx(lost)


@given(plaque=plaques())
def test_shape_agrees_with_scikit_image(plaque):
    image, mask = plaque
    (theirs,) = regionprops(mask.astype(int))
    ours = measure(image, mask, "shape")
    assert ours["shape_perimeter_px"] == pytest.approx(theirs.perimeter_crofton)
    assert ours["shape_solidity"] == pytest.approx(theirs.solidity)
    if theirs.axis_minor_length > 1e-6:
        ellipse_area = np.pi / 4 * theirs.axis_major_length * theirs.axis_minor_length
        assert ours["shape_eccentricity"] == pytest.approx(theirs.eccentricity, abs=1e-7)
        assert ours["shape_ellipse_fill"] == pytest.approx(theirs.area / ellipse_area)


def test_a_disc_has_its_circumference():
    values = measure(np.zeros((100, 100), np.uint8), ellipse(100, 100), "shape")
    assert values["shape_perimeter_px"] == pytest.approx(100 * np.pi, rel=0.02)
    assert values["shape_circularity"] == pytest.approx(1, rel=0.02)
