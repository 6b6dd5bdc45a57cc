"""How often the 95% intervals of `evaluate` hold what the trained model does on fresh patients.

    python benchmarks/intervals.py [--studies 300]

Each cell gives the coverage, then that of plain DeLong or Wilson intervals, then how many times
as wide as those the intervals are.
"""

import argparse
import sys

from timing import ROOT

sys.path.insert(0, str(ROOT))

from tests.evaluation.studies import QUANTITIES, Design, coverage

DESIGNS = [
    *(Design("single", 60, 30, distance) for distance in (0, 1.2, 2.5)),
    *(Design("single", 80, 4, distance, prevalence=0.25) for distance in (0, 1)),
    *(Design("paired", 30, 30, distance) for distance in (0, 1.3)),
    *(Design("several", 30, 30, distance) for distance in (0, 2)),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    studies = parser.parse_args().studies
    print("design | patients | columns | distance |", " | ".join(QUANTITIES))
    for design in DESIGNS:
        covered, widths = coverage(design, studies)
        columns = zip(*covered, widths[0] / widths[1], strict=True)
        cells = [f"{ours:.1%} {plain:.0%} x{wider:.2f}" for ours, plain, wider in columns]
        print(*design[:4], *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
