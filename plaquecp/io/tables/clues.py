"""What a column of no known role says about which rows belong together."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise

from plaquecp.io.tables.grid import words
from plaquecp.io.tables.numerals import MISSING

FEWEST_PATIENTS = 8

_CHANCE = 1e-5
"""A pattern counts if chance gives it less often than this. Tables have many columns."""

_CODE = re.compile(r"\b(id|no|nr|num|number|pat|patient\w*|pt|subj\w*|person|mrn|nhs|initials)\b")
_PERSON = re.compile(r"\b(pat|patient|pt|subj|subject|participant) ?(id|no|nr|number|code|name)\b")
_ORDINARY = re.compile(
    r"\b(age|date|dob|born|birth\w*|years?|months?|weeks?|days?|time|follow ?up|grade|stage|score"
    r"|rads|birads|nihss|type|diagnosis|icd\d*|histology|pathology|symptoms?|signs|stenosis|bmi"
    r"|weight|height|bp|pressure|drugs?|medications?|ethnicity|occupation|artery|segment|size|width"
    r"|depth|gain|area|volume|length|count|mean|median|gsm|mm|px|pixels?|notes?|comments?|remarks?"
    r"|site|center|centre|country|region|city|ward|scanner|machine|device|probe|operator|reader"
    r"|sonographer|frames?|slices?|fold|batch|spacing|resolution|frequency)\b"
    r"|\b(no|number) of\b|^(hospital|clinic|institution)( name)?$"  # A hospital number is a code.
)
_OCCASION = re.compile(
    r"\b(visit|session|exam\w*|time\w*|tp|wave|round|phase|date|years?|months?|weeks?|days?|age)\b"
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"((19|20)\d\d((0[1-9]|1[0-2])[0-3]\d|[-/. ]\d\d?[-/. ]\d\d?)"
    rf"|\d\d?[-/. ]+(\d\d?|{_MONTH})[-/. ]+(19|20)?\d\d"
    rf"|{_MONTH} \d\d?,? \d{{4}})(?=$|[ t]\d\d?:)"
)
_NUMBER = re.compile(r"[<>≤≥]?\s?-?\d*[.,]?\d+(e[-+]?\d+)?%?|.*%")
_WHOLE = re.compile(r"(\d{1,18})([.,]0+)?")


def comparable(cells: Sequence[str]) -> list[str]:
    """Cells without letter case, dates without their time of day, and empty where unknown."""
    plain = {cell: " ".join(cell.casefold().split()) for cell in set(cells)}
    for cell, text in plain.items():
        date = _DATE.match(text)
        plain[cell] = "" if text in MISSING else date[0] if date else text
    return [plain[cell] for cell in cells]


def groups_like_patients(name: str, cells: Sequence[str], labels: Sequence[str]) -> bool:
    """Whether `comparable` cells make many small groups, in a way that no measure or date does."""
    filled = [cell for cell in cells if cell]
    sizes = Counter(filled)
    many = max(FEWEST_PATIENTS, math.sqrt(len(filled)) / 2) <= len(sizes) < len(filled)
    if not many or max(sizes.values()) > len(filled) / 3:
        return False
    if _PERSON.search(words(name)):
        return True
    if is_ordinary(name) or _mostly(_DATE, sizes):
        return False
    if _mostly(_WHOLE, sizes):
        rows = [
            (int(whole[1]), label)
            for cell, label in zip(cells, labels, strict=True)
            if (whole := _WHOLE.fullmatch(cell))
        ]
        numbers = [number for number, _ in rows]
        if _numbers_people(numbers) or _share_labels(rows):
            return True
    elif _mostly(_NUMBER, sizes):
        return False
    elif _reads_like_codes(sizes):
        return True
    return bool(_CODE.search(words(name))) or _in_runs(filled, sizes) or _even(sizes)


def tells_apart(
    name: str,
    cells: Sequence[str],
    groups: Sequence[Hashable],
    measured: bool = False,
    suspected: bool = False,
) -> bool:
    """Whether `comparable` cells differ within a group, as they would between visits or plaques.

    Pictures of one plaque differ in their file names and `measured` features anyway, so those
    count only if they look like dates or visits, or are `suspected` already.
    """
    rows = [(group, cell) for group, cell in zip(groups, cells, strict=True) if group and cell]
    if len(set(rows)) == len({group for group, _ in rows}):
        return False
    values = Counter(filter(None, cells))
    if suspected or names_occasion(name) or _mostly(_DATE, values):
        return True
    if measured:
        return len(values) <= 6 and _mostly(_WHOLE, values)
    return len(values) < values.total()


def is_ordinary(name: str) -> bool:
    """Whether a column is named like a clinical finding, a date or a setting of the scanner."""
    return bool(_ORDINARY.search(words(name))) and not _PERSON.search(words(name))


def names_occasion(name: str) -> bool:
    return bool(_OCCASION.search(words(name)))


def _mostly(pattern: re.Pattern[str], values: Counter[str]) -> bool:
    return sum(bool(pattern.fullmatch(value)) for value in values) > 0.8 * len(values)


def _reads_like_codes(sizes: Counter[str]) -> bool:
    """Text like `P017`, `ALWI` or people's names, and not like a finding."""
    short = [value for value in sizes if len(value.split()) <= 4]
    coded = sum(any(map(str.isdigit, value)) for value in short) > 0.8 * len(sizes)
    alike = len(set(map(len, sizes))) == 1
    rare = len(short) > 0.8 * len(sizes) and len(sizes) >= max(20, sizes.total() / 4)
    return coded or alike or rare


def _numbers_people(numbers: list[int]) -> bool:
    """Whether numbers count off from 1, or are long and yet recur more often than they adjoin."""
    distinct = sorted(set(numbers))
    counted_off = distinct[0] % 100 <= 1 and distinct[-1] - distinct[0] == len(distinct) - 1
    if counted_off and len(distinct) >= max(20, len(numbers) / 10):
        # A count of things thins out toward its largest value.
        upper = sum(number > distinct[len(distinct) // 2] for number in numbers)
        return upper > len(numbers) / 4
    rounded = sum(number % 5 == 0 for number in distinct) > len(distinct) / 2
    if distinct[0] < 1000 or rounded:
        return False
    step = math.gcd(*(b - a for a, b in pairwise(distinct)))
    expected = sum(step / (b - a) for a, b in pairwise(distinct))
    sparse = expected < len(distinct) / 4
    repeats = len(numbers) - len(distinct)
    return sparse and _unlikely(repeats, len(numbers), 2 * expected / len(numbers))


def _share_labels(rows: list[tuple[int, str]]) -> bool:
    """Whether equal numbers share a label more often than neighbors do. A measure's do not."""
    groups: dict[int, Counter[str]] = {}
    for number, label in sorted(row for row in rows if row[1]):
        groups.setdefault(number, Counter())[label] += 1
    tries = hits = by_chance = 0.0
    for own, neighbor in pairwise(groups.values()):
        size = own.total()
        tries += size - 1
        hits += sum(count * (count - 1) for count in own.values()) / size
        alike = sum(count * neighbor[label] for label, count in own.items())
        by_chance += (size - 1) * alike / size / neighbor.total()
    chance = (by_chance + 1.5) / (tries + 2)
    return len(groups) >= 15 and hits - by_chance > tries / 5 and _unlikely(hits, tries, chance)


def _in_runs(cells: list[str], sizes: Counter[str]) -> bool:
    """Whether equal cells follow each other, as a patient's scans do."""
    adjacent, repeats = sum(a == b for a, b in pairwise(cells)), len(cells) - len(sizes)
    chance = sum(size * (size - 1) for size in sizes.values()) / len(cells) / repeats
    return adjacent > repeats / 2 and _unlikely(adjacent, repeats, chance)


def _even(sizes: Counter[str]) -> bool:
    """Whether nearly all groups have one size, as with two sides each."""
    ((size, count),) = Counter(sizes.values()).most_common(1)
    return 1 < size <= len(sizes) and count >= 0.8 * len(sizes)


def _unlikely(hits: float, tries: float, chance: float) -> bool:
    """Whether so many hits are beyond chance, by Chernoff's bound."""
    if hits <= tries * chance:
        return False
    surprise = hits * math.log(hits / (tries * chance))
    if (misses := tries - hits) > 0:
        surprise += misses * math.log(misses / (tries * (1 - chance)))
    return math.exp(-surprise) < _CHANCE
