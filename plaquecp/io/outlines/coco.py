"""COCO JSON: one file with the polygons and run-length masks of many scans."""

import codecs
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from plaquecp.errors import InputError
from plaquecp.gathering import gathered
from plaquecp.io import limits
from plaquecp.io.decoding import DAMAGED, opened, read_whole
from plaquecp.io.filenames import fold, without_ending
from plaquecp.io.outlines.polygons import fill, trace
from plaquecp.io.outlines.shapes import (
    Drawing,
    NotAnOutline,
    Shape,
    check_coordinates,
    turn_for_size,
    without_boxes,
)
from plaquecp.scan import Region, Scan

Tail = tuple[str, ...]

_KEY = re.compile(rb'"(images|annotations|categories)"\s*:\s*\[')


class _Image(msgspec.Struct):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Annotation(msgspec.Struct):
    image_id: int | str
    category_id: int | str | None = None
    segmentation: msgspec.Raw = msgspec.Raw(b"null")
    """Left as text until its scan is measured."""
    ignore: Any = False


class _Category(msgspec.Struct):
    id: int | str
    name: str = ""


class _Document(msgspec.Struct):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category] = []


@dataclass(frozen=True, eq=False)
class Coco:
    names: list[str]
    images: dict[Tail, list[_Image]]
    """Each image, under every one of its `tails`."""
    annotations: dict[str, list[_Annotation]]
    classes: dict[str, str]


def open_coco(path: str) -> Coco | None:
    """The index of a COCO file, which a process builds once. None for any other file."""
    try:
        status = os.stat(path)
        return _indexed(path, status.st_size, status.st_mtime_ns)
    except (NotAnOutline, OSError):  # What is raised takes no place in the cache.
        return None


@lru_cache(maxsize=16)
def _indexed(path: str, size: int, _changed: int) -> Coco:
    if not size or not path.lower().endswith(".json"):
        raise NotAnOutline
    with opened(path) as file:
        if not _KEY.search(file.read(2**20)):
            raise NotAnOutline
        data = read_whole(file, limits.MAX_VOLUME_BYTES).removeprefix(codecs.BOM_UTF8)
        try:
            document = msgspec.json.decode(data, type=_Document)
        except msgspec.ValidationError as error:
            if b'"image_id"' not in data:
                raise NotAnOutline from error
            raise InputError(f"is not COCO JSON as tools export it ({error})") from error
        except msgspec.DecodeError as error:
            raise InputError("is not valid JSON, or is cut short; export it again") from error
        if len({str(image.id) for image in document.images}) < len(document.images):
            raise InputError("gives several images one id; export it again, or merge with new ids")
    return Coco(
        names=[image.file_name for image in document.images],
        images=gathered((tail, one) for one in document.images for tail in tails(one.file_name)),
        annotations=gathered((str(one.image_id), one) for one in document.annotations),
        classes={str(one.id): one.name.strip() for one in document.categories},
    )


def tails(path: str) -> list[Tail]:
    """The ends of a path, longest first: ("left", "a") and ("a",) for left/A.png."""
    *folders, name = re.split(r"[\\/]+", fold(path), maxsplit=64)
    return [(*folders[at:], without_ending(name)) for at in range(len(folders) + 1)]


def coco_drawing(coco: Coco, scan: Scan) -> Drawing:
    """What the file holds for one scan."""
    image = _image_of(coco, scan)
    size = (int(image.height), int(image.width)) if image.height and image.width else None
    annotations = coco.annotations.get(str(image.id), [])
    limits.check_count(len(annotations), limits.MAX_SHAPES, "shapes")
    shapes, boxes, painted, vertices = [], 0, 0, 0
    for group, annotation in enumerate(annotations):
        number = str(annotation.category_id)
        name = "ignore" if annotation.ignore else coco.classes.get(number, number)
        limits.check_count(len(annotation.segmentation), limits.MAX_OUTLINE_BYTES // 8, "bytes")
        segmentation = msgspec.json.decode(annotation.segmentation)
        if isinstance(segmentation, dict):
            rows, columns = segmentation["size"]
            if (size := size or (rows, columns)) != (rows, columns):
                raise InputError("has a mask of another size than its image; export it again")
            painted += rows * columns
            limits.check_size(columns, rows)
            limits.check_count(painted, limits.MAX_OUTLINED_PIXELS, "outlined pixels")
            polygons = [_painted(segmentation["counts"], rows, columns)]
        else:
            polygons = _pieces(segmentation or [], max(scan.shape))
        boxes += not polygons
        vertices += sum(map(len, polygons))
        limits.check_count(vertices, limits.MAX_VERTICES, "vertices")
        shapes += [Shape(name, polygon, group=str(group)) for polygon in polygons]
    if shapes and size:
        turn_for_size(size, scan)  # Refuses what fits both the stored and the upright picture.
    return without_boxes(Drawing(shapes, size), boxes)


def _image_of(coco: Coco, scan: Scan) -> _Image:
    tail = next((tail for tail in tails(scan.path or scan.name) if tail in coco.images), None)
    if tail is None:
        raise InputError(f"lists no image named {scan.name}")
    images = coco.images[tail]
    if len(images) > 1:  # Of a.png, a.jpg and left/a.png, the first is meant by a.png.
        images = [one for one in images if tails(one.file_name)[0] == tail] or images
        images = [one for one in images if fold(one.file_name).endswith(fold(scan.name))] or images
    if len(images) > 1:
        raise InputError(f"lists several images that could be {scan.name}; keep one of them")
    return images[0]


def _pieces(segmentation: list[Any], side: int) -> list[np.ndarray]:
    """Polygons traced from a mask come with specks of no area, which are dropped."""
    lists = segmentation if all(type(one) is list for one in segmentation) else [segmentation]
    limits.check_count(len(lists), limits.MAX_SHAPES, "shapes")
    polygons = [np.array(values, float).reshape(-1, 2) for values in lists if values]
    for polygon in polygons:
        check_coordinates(polygon)
    solid = [p for p in polygons if len(p) > 20 or fill(p, (side, side))]
    return solid or polygons


def _painted(counts: str | Sequence[int], rows: int, columns: int) -> np.ndarray:
    """Runs go down the columns, and the first is of background."""
    runs = np.array(_unpacked(counts) if isinstance(counts, str) else counts, np.int64)
    if ((runs < 0) | (runs > rows * columns)).any() or runs.sum() != rows * columns:
        raise InputError(f"has a run-length mask that {DAMAGED}")
    region = Region.of(np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(columns, rows).T)
    if region is None:
        raise InputError("has a run-length mask that is empty; draw it again")
    return trace(region)


def _unpacked(text: str) -> list[int]:
    """Signed numbers in digits of five bits, lowest first, with a sixth bit on all but the last.

    From the fourth on, a run is stored as its difference from the run before last.
    """
    runs: list[int] = []
    for digits in re.findall("[P-o]{0,7}[0-O]", text):
        run = sum((ord(digit) - 48) % 32 * 32**place for place, digit in enumerate(digits))
        if digits[-1] >= "@":
            run -= 32 ** len(digits)
        runs.append(run + runs[-2] if len(runs) > 2 else run)
    return runs
