"""The definitions, pixel by pixel and slowly. They share nothing with the package."""

import itertools
import math
from collections import Counter

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist
from skimage.morphology import diamond, dilation, erosion

UNIT = [(0, 1), (1, 1), (1, 0), (1, -1)]
NAN = math.nan


def points(image, mask):
    return {(r, c): int(image[r, c]) for r, c in zip(*np.nonzero(mask), strict=True)}


def pairs(levels, offset):
    down, across = offset
    return [
        (level, levels[r + down, c + across])
        for (r, c), level in levels.items()
        if (r + down, c + across) in levels
    ]


def mean(values):
    values = list(values)
    return sum(values) / len(values) if values else NAN


def divide(top, bottom):
    return top / bottom if bottom else NAN


def ent(shares):
    return -sum(p * math.log(p) for p in shares if p)


def slope(values):
    if not all(value > 0 for value in values):
        return NAN
    return np.polyfit(np.log(np.arange(1, len(values) + 1)), np.log(values), 1)[0]


def windows(image, mask, side):
    corners = itertools.product(*(range(n - side + 1) for n in mask.shape))
    return {
        (r, c): image[r : r + side, c : c + side].astype(int)
        for r, c in corners
        if mask[r : r + side, c : c + side].all()
    }


def sf(image, mask):
    x = image[mask].astype(float)
    z = (x - x.mean()) / x.std() if x.std() else 0 * x
    return [x.mean(), np.median(x), x.std(), mean(z**3), mean(z**4)]


def sgldm(image, mask, distance=1):
    levels, rows = points(image, mask), []
    for down, across in UNIT:
        found = [(a + 1, b + 1) for a, b in pairs(levels, (down * distance, across * distance))]
        if not found:
            continue
        both = found + [(b, a) for a, b in found]
        i, j = np.array(both, float).T

        def shares(values, total=len(both)):  # noqa: B008
            return [count / total for count in Counter(values).values()]

        v, joint, single = i.var(), ent(shares(both)), ent(shares(i))
        information = max(0, 2 * single - joint)
        rows.append(
            [
                sum(p * p for p in shares(both)),
                mean((i - j) ** 2),
                mean((i - i.mean()) * (j - i.mean())) / v if v else 1,
                v,
                mean(1 / (1 + (i - j) ** 2)),
                mean(i + j),
                (i + j).var(),
                ent(shares(i + j)),
                joint,
                abs(i - j).var(),
                ent(shares(abs(i - j))),
                -information / single if v else 0,
                math.sqrt(1 - math.exp(-2 * information)),
            ]
        )
    return [*np.mean(rows, axis=0), *np.ptp(rows, axis=0)] if rows else [NAN] * 26


def glds(image, mask, distance=1):
    levels = points(image, mask)
    gaps = [abs(a - b) for r, c in UNIT for a, b in pairs(levels, (r * distance, c * distance))]
    if not gaps:
        return [NAN] * 5
    q = [count / len(gaps) for count in Counter(gaps).values()]
    k = np.array(gaps)
    return [mean(1 / (1 + k**2)), mean(k**2), sum(p * p for p in q), ent(q), mean(k)]


def ngtdm(image, mask, radius=1):
    blocks = windows(image, mask, 2 * radius + 1).values()
    if not blocks:
        return [NAN] * 5
    counts, e = Counter(), Counter()
    for block in blocks:
        g = block[radius, radius]
        counts[g] += 1
        e[g] += abs(g - (block.sum() - g) / (block.size - 1)) / len(blocks)
    p = {g: count / len(blocks) for g, count in counts.items()}
    weighted, both = sum(p[g] * e[g] for g in p), list(itertools.product(p, p))
    if len(p) == 1:
        return [divide(1, weighted), 0, 0, 0, 0]
    return [
        divide(1, weighted),
        e.total() * sum(p[g] * p[h] * (g - h) ** 2 for g, h in both) / (len(p) * (len(p) - 1)),
        divide(weighted * len(blocks), sum(abs(g * counts[g] - h * counts[h]) for g, h in both)),
        sum(abs(g - h) * (p[g] * e[g] + p[h] * e[h]) / (p[g] + p[h]) for g, h in both),
        divide(sum((p[g] + p[h]) * (g - h) ** 2 for g, h in both), e.total()),
    ]


def sfm(image, mask, reach=4):
    levels, steps = points(image, mask), range(1, reach + 1)
    offsets = [(a, b) for a in range(reach + 1) for b in range(-reach, reach + 1) if a or b > 0]
    gap = {offset: mean(abs(a - b) for a, b in pairs(levels, offset)) for offset in offsets}
    average = mean(gap.values())
    return [
        divide(100, average),
        math.sqrt(sum(mean((a - b) ** 2 for a, b in pairs(levels, u)) for u in UNIT) / 2),
        1 - divide(min(gap.values()), average),
        3 - (slope([gap[0, k] for k in steps]) + slope([gap[k, 0] for k in steps])) / 2,
    ]


LAWS = {
    1: {"l": (1, 2, 1), "e": (-1, 0, 1), "s": (-1, 2, -1)},
    2: {"l": (1, 4, 6, 4, 1), "e": (-1, -2, 0, 2, 1), "s": (-1, 0, 2, 0, -1)},
    3: {
        "l": (1, 6, 15, 20, 15, 6, 1),
        "e": (-1, -4, -5, 0, 5, 4, 1),
        "s": (-1, -2, 1, 4, 1, -2, -1),
    },
}


def tem(image, mask, radius=3):
    blocks, vector = windows(image, mask, 2 * radius + 1).values(), LAWS[radius]
    if not blocks:
        return [NAN] * 6

    def energy(x, y):
        return np.std([vector[x] @ block @ vector[y] for block in blocks])

    return [(energy(x, y) + energy(y, x)) / 2 for x, y in ["ll", "ee", "ss", "le", "es", "ls"]]


def fdta(image, mask, resolutions=4, steps=3):
    result = []
    for side in (2**n for n in range(resolutions)):
        means = {corner: block.mean() for corner, block in windows(image, mask, side).items()}
        apart = range(side, side * steps + 1, side)
        pooled = [pairs(means, (0, k)) + pairs(means, (k, 0)) for k in apart]
        result.append(slope([mean(abs(a - b) for a, b in found) for found in pooled]))
    return result


def fps(image, mask, min_size=128, ring_edges=(1 / 32, 1 / 16, 1 / 8, 1 / 4)):
    r, c = np.nonzero(mask)
    z = np.where(mask, image - image[mask].mean(), 0)[r.min() : r.max() + 1, c.min() : c.max() + 1]
    size = [2 ** math.ceil(math.log2(max(n, min_size))) for n in z.shape]
    power = abs(np.fft.fft2(z, size)) ** 2 / (mask.sum() * size[0] * size[1])
    v, u = np.meshgrid(*map(np.fft.fftfreq, size), indexing="ij")
    f, wedge = np.sqrt(u * u + v * v), np.round(np.degrees(np.arctan2(v, u)) / 45) % 4
    rings = itertools.pairwise([0, *ring_edges, 1])
    return [power[(f > low) & (f <= high)].sum() for low, high in rings] + [
        power[(f > ring_edges[0]) & (f < 0.5) & (wedge == k)].sum() for k in range(4)
    ]


def runl(image, mask):
    levels, rows = points(image, mask), []
    for down, across in UNIT:
        runs = []
        for (r, c), level in levels.items():
            if levels.get((r - down, c - across)) != level:
                n = 1
                while levels.get((r + n * down, c + n * across)) == level:
                    n += 1
                runs.append((level, n))
        values, lengths = zip(*runs, strict=True)
        rows.append(
            [
                mean(1 / n**2 for n in lengths),
                mean(n**2 for n in lengths),
                sum(n**2 for n in Counter(values).values()) / len(runs),
                sum(n**2 for n in Counter(lengths).values()) / len(runs),
                len(runs) / len(levels),
            ]
        )
    return list(np.mean(rows, axis=0))


def spectrum(image, scales):
    eroded, sums = np.pad(image.astype(np.uint8), 1), np.zeros(scales + 1)
    for n in range(scales + 1):
        if not eroded.any():
            break
        opened = eroded
        for _ in range(n):
            opened = dilation(opened, diamond(1))
        sums[n], eroded = opened.sum(), erosion(eroded, diamond(1))
    pdf = -np.diff(sums) / (sums[0] or 1)
    return [*pdf, *np.cumsum(pdf)]


def morph(image, mask, middle=(25, 50), scales=70):
    low, high = middle
    result = []
    for layer in (image < low, (image >= low) & (image <= high), image > high):
        result += [layer[mask].mean(), *spectrum(layer & mask, scales)]
    return result + spectrum(image * mask, scales)


def texture(image, mask, halvings):
    """The nine families, with FDTA's largest blocks dropped."""
    before, after = (sf, sgldm, glds, ngtdm, sfm, tem), (fps, runl)
    return [
        *(value for family in before for value in family(image, mask)),
        *fdta(image, mask, resolutions=4 - halvings),
        *(value for family in after for value in family(image, mask)),
    ]


def coarse(image, mask):
    rows, columns = np.nonzero(mask)
    values = []
    for halvings, side in ((1, 2), (2, 4)):
        tops = range(rows.min(), rows.max() + 2 - side, side)
        lefts = range(columns.min(), columns.max() + 2 - side, side)
        means, whole = np.zeros((2, len(tops), len(lefts)), int)
        for r, top in enumerate(tops):
            for c, left in enumerate(lefts):
                block = slice(top, top + side), slice(left, left + side)
                means[r, c], whole[r, c] = np.floor(image[block].mean() + 0.5), mask[block].all()
        values += texture(means, whole > 0, halvings)
    return values


def around(image, mask, lumen):
    """At 20 pixels per mm."""
    edge = mask & ~ndimage.binary_erosion(mask)
    places = np.argwhere(np.ones_like(mask))

    def distance_to(pixels):
        return cdist(places, np.argwhere(pixels)).min(axis=1).reshape(mask.shape)

    distance = distance_to(edge)
    band = ~mask & (distance > 2) & (distance <= 22)
    rim = np.where(mask, distance <= 5, distance <= 6)
    toward = distance_to(edge & (distance_to(lumen) <= 6)) <= distance
    parts = band, rim, band & ~toward & ~lumen, rim & toward
    return [value for part in parts for value in texture(image, part, 1)]
