"""Small studies on disk, for the tests of finding cases."""

import os

import numpy as np
from PIL import Image

from plaquecp.io.studies.finding import find_cases

SCAN = np.random.default_rng(0).integers(0, 256, (24, 24), np.uint8)
MASK = np.pad(np.full((8, 8), 255, np.uint8), 8)


def make(root, *scans, masks=()):
    """Write PNG content under each name, whatever its ending."""
    for names, pixels in ((scans, SCAN), (masks, MASK)):
        for name in names:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(root / name, "PNG")


def pairs(root, *sources, **options):
    """Each case's id, with its outline files as paths under `root`."""
    cases = find_cases([root / source for source in sources or [""]], **options).cases
    assert len({case.id for case in cases}) == len(cases)
    return {c.id: sorted(os.path.relpath(path, root) for path in c.outlines) for c in cases}


def passed_over(root, **options):
    """Each file that is part of no case, with the reason."""
    reasons = find_cases([root], **options).passed_over
    return {name: reason for reason, names in reasons.items() for name in names}
