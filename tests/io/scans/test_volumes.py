"""NIfTI and NRRD, as scans and as masks. nibabel does the turning that other programs would."""

import nibabel
import nrrd
import numpy as np
import pytest
from nibabel.orientations import axcodes2ornt, io_orientation, ornt_transform

from plaquecp.errors import InputError
from plaquecp.io.outlines.reading import marked_frame, read_outlines
from plaquecp.io.scans.pictures import read_scan
from plaquecp.preprocess.scale import scale_of
from plaquecp.scan import Region
from tests.io.forms import (
    BLANK,
    CORNERS,
    OUTLINES,
    dicom,
    ell,
    only_plaque,
    picture,
    rgb,
    save_nrrd,
    speckle,
)

TURNS = ["LPS", "RAS", "LAS", "RPS", "PLS", "ARS", "PRS", "ALI"]
LPS = {"space": "left-posterior-superior"}


def as_itk(pixels, step=1.0, origin=(0, 0, 0)):
    """A picture as ITK-SNAP and 3D Slicer save it, with `origin` in their left, back and head."""
    affine = np.diag([-step, -step, 1, 1])
    affine[:3, 3] = np.multiply(origin, [-1, -1, 1])
    return nibabel.Nifti1Image(np.atleast_3d(pixels.T).astype(np.uint8), affine)


def saved(path, image, codes="LPS"):
    turn = ornt_transform(io_orientation(image.affine), axcodes2ornt(codes))
    image.as_reoriented(turn).to_filename(path.with_suffix(".nii.gz"))
    return path.with_suffix(".nii.gz")


@pytest.mark.parametrize("step", [1, 0.073])
@pytest.mark.parametrize("codes", TURNS)
def test_a_turned_mask_is_placed_by_its_header(codes, step, tmp_path):
    assert np.array_equal(only_plaque(saved(tmp_path / "m", as_itk(ell(), step), codes)), ell())


@pytest.mark.parametrize("space", ["right-anterior-superior", "RAS"])
def test_a_turned_nrrd_mask_is_placed_by_its_header(space, tmp_path):
    header = {"space": space, "space directions": np.eye(3), "space origin": [-63, -47, 0]}
    path = save_nrrd(tmp_path / "m", ell()[::-1, ::-1].T[..., None], **header)
    assert np.array_equal(only_plaque(path), ell())


def tilted(image):
    cos, sin = np.cos(0.02), np.sin(0.02)
    turn = nibabel.affines.from_matvec(np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))
    return nibabel.Nifti1Image(image.dataobj, turn @ image.affine)


@pytest.mark.parametrize(
    "image",
    [
        as_itk(ell(), origin=(5, 0, 0)),
        as_itk(ell()[::2, ::2], 2),
        as_itk(ell()[::2, ::2], 2, (0.5, 0.5, 0)),
        tilted(as_itk(ell())),
    ],
)
def test_a_mask_off_the_pictures_grid_is_refused(image, tmp_path):
    with pytest.raises(InputError, match=r"does not place it|another size"):
        only_plaque(saved(tmp_path / "m", image))


@pytest.mark.parametrize("affine", [None, np.eye(4)])
def test_a_mask_with_no_orientation_is_refused_on_dicom(affine, tmp_path):
    scan = read_scan(dicom(tmp_path / "x", [speckle()]))
    nibabel.Nifti1Image(ell()[::-1].T.astype(np.uint8), affine).to_filename(tmp_path / "m.nii")
    with pytest.raises(InputError, match="no orientation"):
        only_plaque(tmp_path / "m.nii", scan=scan)


def test_a_mask_follows_the_place_of_its_dicom_scan(tmp_path):
    place = {"ImagePositionPatient": [7, -20, 3], "ImageOrientationPatient": [1, 0, 0, 0, 1, 0]}
    scan = read_scan(dicom(tmp_path / "x", [speckle()], **place))
    mask = saved(tmp_path / "m", as_itk(ell(), 0.1, (7, -20, 3)), "LAS")
    assert np.array_equal(only_plaque(mask, scan=scan), ell())
    with pytest.raises(InputError, match="does not place it"):
        only_plaque(mask, scan=BLANK)


@pytest.mark.parametrize("mask_codes", ["LPS", "RAS", "PLS"])
@pytest.mark.parametrize("codes", TURNS)
def test_a_turned_scan_is_upright_and_takes_a_cropped_mask(codes, mask_codes, tmp_path):
    scan = read_scan(saved(tmp_path / "x", as_itk(speckle(), 0.1, (3, 4, 5)), codes))
    crop = saved(tmp_path / "m", as_itk(ell()[5:30, 10:40], 0.1, (4, 4.5, 5)), mask_codes)
    assert np.array_equal(scan.pixels, speckle())
    assert np.array_equal(only_plaque(crop, scan=scan), ell())


def test_a_mask_on_another_grid_than_its_volume_is_refused(tmp_path):
    scan = read_scan(saved(tmp_path / "x", as_itk(speckle(), 0.1)))
    with pytest.raises(InputError, match="resampled"):
        only_plaque(saved(tmp_path / "m", as_itk(ell(), 0.11)), scan=scan)


def test_a_picture_mask_on_a_flipped_volume_is_refused(tmp_path):
    scan = read_scan(saved(tmp_path / "x", as_itk(speckle()), "LAS"))
    with pytest.raises(InputError, match="shows a flip"):
        only_plaque(picture(tmp_path / "m.png", ell()), scan=scan)


def test_a_converted_scan_takes_only_masks_that_were_drawn_on_it(tmp_path):
    nibabel.Nifti1Image(speckle()[::-1].T, None).to_filename(tmp_path / "x.nii")  # As dcm2niix.
    scan = read_scan(tmp_path / "x.nii")
    assert np.array_equal(only_plaque(saved(tmp_path / "m", as_itk(ell())), scan=scan), ell())
    for form in ("png", "roi", "labelme"):
        OUTLINES[form](tmp_path / "m", CORNERS, ell())
        with pytest.raises(InputError, match="no orientation"):
            only_plaque(tmp_path / "m", scan=scan)


def test_a_bare_array_is_laid_on_a_picture_with_a_note(tmp_path):
    (note,) = read_outlines([save_nrrd(tmp_path / "m", ell().T)], BLANK).notes
    assert "no orientation" in note


def test_a_volume_is_a_loop(tmp_path):
    path = saved(tmp_path / "x", as_itk(np.stack([~speckle(), speckle(), ~speckle()])))
    mask = saved(tmp_path / "m", as_itk(np.stack([0 * ell(), ell(), 0 * ell()])), "RAS")
    scan = read_scan(path, marked_frame([mask]))
    assert np.array_equal(scan.pixels, speckle())
    assert np.array_equal(only_plaque(mask, scan=scan), ell())


def test_a_color_nrrd_scan(tmp_path):
    header = {"kinds": ["vector", "domain", "domain"], "space dimension": 2}
    header["space directions"] = [[np.nan, np.nan], [1, 0], [0, 1]]
    scan = read_scan(save_nrrd(tmp_path / "x", rgb(speckle()).transpose(2, 1, 0), **header))
    assert np.array_equal(scan.gray(), speckle())


def test_a_big_endian_scan(tmp_path):
    nrrd.write(str(tmp_path / "x"), (speckle().T * np.uint16(3)).astype(">u2"))
    assert np.array_equal(read_scan(tmp_path / "x").pixels, speckle() * np.uint16(3))


@pytest.mark.parametrize(
    ("header", "scale"),
    [
        (LPS | {"space directions": np.diag([0.1, 0.05, 1])}, (10, 20)),
        (LPS | {"space directions": [[0, 0.1, 0], [0.05, 0, 0], [0, 0, 1]]}, (20, 10)),
        ({"spacings": [0.1, 0.05, 1]}, (10, 20)),
        (LPS | {"space directions": np.eye(3)}, None),
        (LPS | {"space directions": np.eye(3) * 25.4 / 96}, None),
        ({}, None),
    ],
)
def test_spacing_is_a_scale_unless_it_is_a_placeholder(header, scale, tmp_path):
    scan = read_scan(save_nrrd(tmp_path / "x", speckle().T[..., None], **header))
    assert scale_of(scan, Region.of(ell())) == (scale and pytest.approx(scale))
