"""Calipers and lettering in the styles of scanners, drawn across a plaque."""

import cv2
import numpy as np

STYLES = {
    "white, solid": {},
    "white, dotted": {"dots": 5},
    "crosses only": {"dots": 10_000},
    "2 pixels wide": {"width": 2},
    "3 pixels wide, dotted": {"width": 3, "dots": 9},
    "light gray": {"ink": 190, "dots": 4},
    "mid gray": {"ink": 140},
    "antialiased": {"smooth": True},
    "antialiased, dotted": {"smooth": True, "width": 2, "dots": 6},
    "along the plaque": {"upright": False},
    "along, antialiased": {"upright": False, "smooth": True},
    "shadowed": {"shadow": True, "dots": 4},
    "lettering": {"text": "0.42 cm"},
    "antialiased lettering": {"text": "LT ICA", "smooth": True},
}


def drawn(
    image, mask, random, ink=255, width=1, dots=1, upright=True, smooth=False, shadow=False, text=""
):
    """`image` with a caliper from rim to rim of `mask`, or with `text` in its middle."""
    middle = np.argwhere(mask).mean(axis=0)[::-1]
    cover = np.zeros(image.shape, np.uint8)
    if text:
        corner = (middle - (25, -5)).astype(int).tolist()
        cv2.putText(cover, text, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.45, 255, 1, cv2.LINE_AA)
        cover = cover if smooth else (cover > 127) * np.uint8(255)
    else:
        angle = np.pi / 2 * upright + random.choice([0, random.uniform(-0.4, 0.4)])
        along = np.array([np.cos(angle), np.sin(angle)])
        offsets = np.argwhere(mask)[:, ::-1] - middle
        reach = offsets[np.abs(offsets @ (along[1], -along[0])) < 2] @ along
        first, last = reach.min(initial=0), reach.max(initial=0)
        steps = np.arange(first, last, dots if dots > 1 else 0.25)
        points = [middle + step * along for step in steps]
        arms = [(x, 0) for x in range(-5, 6)] + [(0, y) for y in range(-5, 6)]
        points += [middle + end * along + arm for end in (first, last) for arm in arms]
        fine = 4 if smooth else 1
        cover = np.zeros(np.multiply(image.shape, fine), np.uint8)
        for x, y in np.rint(np.multiply(points, fine)).astype(int).clip(0):
            cover[y : y + width * fine, x : x + width * fine] = 255
        cover = cv2.resize(cover, image.shape[::-1], interpolation=cv2.INTER_AREA)
    share = cover / 255
    under = image * (1 - np.roll(share, (1, 1), (0, 1))) if shadow else image
    return np.rint(under * (1 - share) + ink * share).astype(np.uint8)
