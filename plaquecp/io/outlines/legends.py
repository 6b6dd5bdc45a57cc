"""The names of classes, which labelling tools save in a file of their own near the outlines."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from plaquecp.errors import InputError
from plaquecp.io.decoding import decoding, opened, read_whole

_MAX_BYTES = 1_000_000
_LABEL = re.compile(r"([^#:][^:]*):([^:]*)")


def mask_classes(path: str) -> dict[str, str]:
    """The class of each level ("1") or color ("fa3253") of the mask at `path`."""
    if lines := _lines(os.path.join(os.path.dirname(path), "_classes.csv")):  # Roboflow
        return {level.strip(): name.strip() for level, _, name in (r.partition(",") for r in lines)}
    for export in Path(path).parents[1:4] if "SegmentationClass" in path else ():
        if not path.startswith(os.path.join(export, "SegmentationClass")):
            continue
        if lines := _lines(export / "class_names.txt"):  # LabelMe
            return _numbered(lines)
        labels = list(filter(None, map(_LABEL.match, _lines(export / "labelmap.txt"))))  # CVAT
        colors = {_color(label[2], at): label[1] for at, label in enumerate(labels)}
        return colors | _numbered([label[1] for label in labels])
    return {}


def yolo_classes(path: str) -> dict[str, str]:
    """The name of each class number in the YOLO labels at `path`."""
    for folder in Path(path).parents[:4]:
        for dataset in _datasets(folder):
            if "kpt_shape" in dataset:
                raise InputError("holds YOLO key points, not outlines; export a segmentation")
            names = dataset["names"]
            if isinstance(names, dict):
                return {str(number): str(name) for number, name in names.items()}
            return _numbered(names)
        if lines := _lines(folder / "classes.txt") or _lines(folder / "obj.names"):
            return _numbered(lines)
    return {}


def classes_of(path: str) -> dict[str, str] | None:
    """The names that any outline file takes from other files. None if they cannot be read."""
    with suppress(InputError), decoding(path):
        return yolo_classes(path) if path.lower().endswith(".txt") else mask_classes(path)
    return None


def object_mask(path: str) -> str:
    """Where CVAT and LabelMe save the objects of a mask of classes; else `path` itself."""
    return "SegmentationObject".join(path.rsplit("SegmentationClass", 1))


def _color(given: str, number: int) -> str:
    """A label with no color has Pascal VOC's, which deals its number's bits to the channels."""
    if given.strip():
        return bytes(map(int, given.split(","))).hex()
    bits = f"{number:024b}"[::-1]
    return bytes(int(bits[channel::3], 2) for channel in range(3)).hex()


def _numbered(names: list[Any]) -> dict[str, str]:
    return {str(number): str(name).strip() for number, name in enumerate(names)}


def _datasets(folder: Path) -> Iterator[dict[str, Any]]:
    """Ultralytics' descriptions of a data set, which may have any name."""
    for name in _yaml_files(folder, folder.stat().st_mtime_ns):
        text = "\n".join(_lines(folder / name))
        if re.search("^names *:", text, re.MULTILINE):
            yield _parsed_yaml(text, name)


@lru_cache(maxsize=32)
def _yaml_files(folder: Path, _changed: int) -> list[str]:
    return sorted(file.name for file in folder.glob("*.y*ml"))


@lru_cache(maxsize=8)
def _parsed_yaml(text: str, name: str) -> Any:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise InputError(f"its classes are named in {name}, which is not valid YAML") from error


def _lines(path: str | Path) -> list[str]:
    if not os.path.isfile(path) or not os.path.getsize(path):
        return []
    with opened(path) as file:
        return read_whole(file, _MAX_BYTES).decode("utf-8-sig", "replace").splitlines()
