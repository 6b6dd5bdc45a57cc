"""Plaques to test on."""

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage


def speckle(seed, shape):
    """Blotches that reach both 0 and 255."""
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1.5)
    return np.clip(60 + 450 * field, 0, 255).astype(np.uint8)


def ellipse(height, width):
    r, c = np.ogrid[:height, :width]
    return ((2 * r + 1) / height - 1) ** 2 + ((2 * c + 1) / width - 1) ** 2 <= 1


@st.composite
def plaques(draw):
    """An image and a mask, from one pixel to a ragged blob in several pieces."""
    seed = draw(st.integers(0, 2**16))
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, draw(st.sampled_from([48, 14, 4])), 2) + 1)
    image = speckle(seed, shape) // draw(st.sampled_from([1, 3, 100]))
    mask = ndimage.gaussian_filter(random.normal(size=shape), 4)
    mask = mask >= np.quantile(mask, draw(st.sampled_from([0.1, 0, 0.6])))
    return image, mask


def awkward():
    """The plaques on which definitions run out, by name."""
    noise, blob = speckle(0, (40, 44)), ellipse(40, 44)
    holed = blob & ~np.pad(ellipse(10, 12), ((15, 15), (16, 16)))
    r, c = np.indices(blob.shape)
    return {
        "flat": (np.full_like(noise, 37), blob),
        "black": (np.zeros_like(noise), blob),
        "white": (np.full_like(noise, 255), blob),
        "one pixel": (noise, (r == 9) & (c == 5)),
        "row": (noise, r == 9),
        "column": (noise, c == 9),
        "diagonal": (noise, r == c),
        "two rows": (noise, r < 2),
        "holed": (noise, holed),
        "scattered": (noise, (r % 2 == 0) & (c % 2 == 0)),
        "ramp": ((3 * c).astype(np.uint8), blob),
        "checkers": ((255 * ((r + c) % 2)).astype(np.uint8), blob),
    }
