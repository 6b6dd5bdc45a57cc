"""How often the contact sheet flags true outlines, and misplaced ones, as following no edge.

Usage: python benchmarks/outlines.py SOURCE...
"""

import sys
from collections import Counter

import cv2
import numpy as np

from plaquecp.api.extraction import as_paths, find_study
from plaquecp.pipeline.job import Job
from plaquecp.pipeline.prepare import prepare_case
from plaquecp.report.flags import follows_no_edge
from plaquecp.scan import Region


def variants(mask, other, rng):
    """An outline, and the ways in which it gets misplaced. A shift is by half its mean side."""
    angle, reach = rng.uniform(0, 2 * np.pi), np.sqrt(mask.sum()) / 2
    move = np.float32([[1, 0, reach * np.cos(angle)], [0, 1, reach * np.sin(angle)]])
    return {
        "true": mask,
        "shifted": cv2.warpAffine(mask, move, mask.shape[::-1], flags=cv2.INTER_NEAREST),
        "upside down": mask[::-1],
        "mirrored": mask[:, ::-1],
        "another's": cv2.resize(other, mask.shape[::-1], interpolation=cv2.INTER_NEAREST),
    }


for source in sys.argv[1:]:
    cases = find_study(as_paths(source), None, None, None).cases
    found = [each for case in cases for each in prepare_case(case, Job()) if each.plaque]
    masks = [
        each.region.within(tuple(slice(0, side) for side in each.scan.shape)).view(np.uint8)
        for each in found
    ]
    flagged, rng = Counter(), np.random.default_rng(0)
    for place, each in enumerate(found):
        for name, mask in variants(masks[place], masks[place - len(masks) // 2], rng).items():
            flagged[name] += follows_no_edge(each.scan, Region.of(mask > 0))
    print(f"{source}, {len(found)} outlines:", ", ".join(f"{k} {n}" for k, n in flagged.items()))
