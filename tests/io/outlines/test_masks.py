import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from plaquecp.errors import InputError
from plaquecp.io.outlines.masks import mask_regions
from plaquecp.io.outlines.reading import read_outlines
from plaquecp.io.scans.pictures import read_scan
from tests.io.forms import BLANK, SIZE, ell, only_plaque, palette, picture, rgb, speckle, spread

WHITE = ell() * np.uint8(255)


def painted(inside, outside, dtype=np.uint8):
    return np.array([outside, inside], dtype)[ell().astype(int)]


def two_labels(first=1, second=2):
    mask = ell() * np.uint8(first)
    mask[35:45, 40:60] = second
    return mask


@pytest.mark.parametrize(
    "mask",
    [
        ell(),
        np.asfortranarray(WHITE),
        painted(1, 0, np.int64),
        painted(2, 1),
        painted(0, 255),
        painted(1, -1, np.int8),
        painted(-1, 0, np.int16),
        painted(65535, 0, ">u2"),
        painted(0.25, 0, np.float16),
        painted(1, np.nan, float),
        painted([255], [0]),
        painted([255, 0, 0], [0, 0, 0]),
        painted([0, 0, 255], [255, 255, 255]),
        painted([253, 231, 37], [68, 1, 84]),
        painted([0, 255], [0, 0]),
        painted([255, 255, 255, 255], [0, 0, 0, 0]),
        painted([255, 255, 255, 255], [0, 0, 0, 255]),
        painted([255, 255, 255, 0], [0, 0, 0, 0]),
        painted([0, 0, 0, 255], [255, 255, 255, 0]),
        painted([255, 0, 0, 100], [0, 0, 0, 0]),
        painted([1, 1, 1, 1], [0, 0, 0, 1], float),
        np.dstack([rgb(speckle()), WHITE]),
    ],
)
def test_two_values_are_binary_however_they_are_held(mask):
    regions = mask_regions(mask)
    assert list(regions) == [""]
    assert np.array_equal(spread(regions[""]), ell())


def test_ones_around_a_hole_stay_the_plaque():
    assert np.array_equal(spread(mask_regions(~ell())[""]), ~ell())


def test_the_phantom_masks_are_not_inverted(shared):
    for path in (shared / "data/ibsi").glob("*_mask.png"):
        mask = np.asarray(Image.open(path))
        assert np.array_equal(spread(mask_regions(mask)[""], mask.shape), mask > 0)


@pytest.mark.parametrize("levels", [(1, 2), (100, 200), (1, 255)])
def test_a_label_map_gives_a_region_for_each_label(levels):
    areas = {name: region.mask.sum() for name, region in mask_regions(two_labels(*levels)).items()}
    assert areas == {str(levels[0]): 450, str(levels[1]): 200}


def test_a_thin_label_is_not_a_soft_edge():
    mask = ell() * np.uint8(2)
    mask[4, 10:40] = 1
    assert mask_regions(mask)["1"].mask.shape == (1, 30)


def test_colors_are_labels():
    colors = np.uint8([[0, 0, 0], [128, 0, 0], [0, 128, 0]])
    assert list(mask_regions(colors[two_labels()])) == ["008000", "800000"]


def test_palette_labels_keep_their_numbers(tmp_path):
    path = palette(tmp_path / "m.png", two_labels(), [[0, 0, 0], [128, 0, 0], [0, 128, 0]])
    assert np.array_equal(spread(read_outlines([path], BLANK).plaques["1"]), ell())


@pytest.mark.parametrize(
    "save",
    [
        lambda path: palette(path, ~ell(), [[255, 255, 255], [0, 0, 0]]),
        lambda path: palette(path, ell(), [[255, 255, 255], [0, 0, 0]]),
        lambda path: palette(path, ell(), [[0, 0, 0], [0, 0, 0]]),
        lambda path: palette(path, ell(), [[9, 9, 9], [9, 9, 9]], transparency=0),
        lambda path: picture(path, ~ell()),
        lambda path: tifffile.imwrite(path, WHITE, photometric="miniswhite"),
        lambda path: tifffile.imwrite(path, ~ell(), photometric="miniswhite"),
        lambda path: picture(path, ell(), "TIFF", compression="group4"),
        lambda path: picture(path, WHITE, "JPEG", quality=60),
        lambda path: picture(path, WHITE // 2, "JPEG", "RGB", quality=80),
        lambda path: picture(path, ~WHITE, "JPEG", quality=60),
    ],
)
def test_a_mask_file_gives_its_plaque(save, tmp_path):
    save(tmp_path / "m")
    assert np.array_equal(only_plaque(tmp_path / "m"), ell())


@pytest.mark.parametrize("blur", [0.4, 1, 2])
@pytest.mark.parametrize("height", [255, 1.0])
def test_soft_edges_are_cut_at_half_height(blur, height):
    disk = np.hypot(*(np.indices(SIZE) - 24)) < 15
    soft = cv2.GaussianBlur(disk * (np.uint8(255) if height > 1 else 1.0), (0, 0), blur)
    assert np.array_equal(spread(mask_regions(soft)[""]), soft >= height / 2)


@pytest.mark.parametrize(
    ("mask", "cause"),
    [
        (np.zeros(SIZE), "empty"),
        (np.zeros((0, 4)), "empty"),
        (painted([0, 0, 0, 255], [0, 0, 0, 255]), "empty"),
        (painted([255, 255, 255, 0], [255, 255, 255, 0]), "empty"),
        (speckle(), "picture"),
        (speckle() // 32, "picture"),
        (speckle() * ell(), "picture"),
        (np.indices(SIZE)[1] * 4, "picture"),
        (np.dstack([rgb(speckle()), ~WHITE]), "picture"),
        (cv2.GaussianBlur(np.pad(two_labels(255, 160), 40), (3, 3), 1), "several levels"),
        (np.ones((5, 6, 7)), "2D"),
    ],
)
def test_what_is_no_mask_is_refused(mask, cause):
    with pytest.raises(InputError, match=cause):
        mask_regions(mask)


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (lambda path: picture(path, WHITE[1:]), "another size"),
        (lambda path: picture(path, (~ell()).astype(np.uint8)), "invert it"),
        (lambda path: picture(path, WHITE.T), "axes may be swapped"),
        (lambda path: picture(path, WHITE // 255, "JPEG"), "faint levels"),
        (lambda path: picture(path, two_labels(255, 128), "JPEG"), "several levels"),
        (lambda path: picture(path, cv2.circle(0 * WHITE, (30, 24), 20, 255)), "not filled"),
    ],
)
def test_a_bad_mask_file_is_named(save, cause, tmp_path):
    with pytest.raises(InputError, match=f"^m: .*{cause}"):
        only_plaque(save(tmp_path / "m"))


def test_real_masks_are_read_and_real_scans_are_not_masks(shared):
    for number in range(1, 20, 3):  # The mask of case 10 has two half-transparent pixels.
        path = shared / f"data/breast-usg/images/case{number:03}.png"
        mask, scan = path.with_stem(f"{path.stem}_tumor"), read_scan(path)
        expected = np.asarray(Image.open(mask))[..., 3] > 127
        assert np.array_equal(only_plaque(mask, scan=scan), expected)
        with pytest.raises(InputError, match="picture"):
            only_plaque(path, scan=scan)
