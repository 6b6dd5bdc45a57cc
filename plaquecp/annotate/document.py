"""A LabelMe file as the page edits it. What the page does not understand passes through."""

import hashlib
import json
import math
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from plaquecp.errors import InputError
from plaquecp.io.decoding import decoding, opened, read_whole
from plaquecp.io.limits import MAX_OUTLINE_BYTES
from plaquecp.io.outlines import naming
from plaquecp.io.outlines.coco import open_coco
from plaquecp.io.outlines.labelme import VERSION, parse_labelme
from plaquecp.scan import Scan

Json = dict[str, Any]
"""On the page, a `work` has `shapes` and the keys of DETAILS. A shape has `label`, `role`, `type`,
`points` and, if it is from the file, `kept`: its entry there as JSON text, safe from JavaScript."""

DETAILS = {"px_per_mm": None, "frame": None, "patient": "", "side": "", "label": ""}
_LABELME_VERSION = "5.5.0"


@dataclass(frozen=True)
class Stored:
    """What a file holds; nothing, if there is no file."""

    document: Json
    revision: str


def read_stored(path: Path) -> Stored:
    if not path.exists():
        return Stored({}, "")
    with opened(path) as file:
        content = read_whole(file, MAX_OUTLINE_BYTES)
        return Stored(json.loads(content), revision_of(content))


def revision_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def is_foreign(path: Path) -> bool:
    """Whether a file is sound JSON of another kind than LabelMe's."""
    with suppress(InputError):
        if open_coco(str(path)):  # It may be large, and has been read already.
            return True
        stored = read_stored(path)
        shapes = stored.document.get("shapes") if isinstance(stored.document, dict) else None
        return bool(stored.revision) and not isinstance(shapes, list)
    return False


def polygon_shape(label: str, polygon: np.ndarray) -> Json:
    role = naming.reference_named(label) or "plaque"
    return {"label": label, "role": role, "type": "polygon", "points": polygon.tolist()}


def work_of(document: Json, name: str) -> Json:
    """The work that a document holds."""
    with decoding(name):
        empty = parse_labelme({**document, "shapes": []})
    shapes = [_shape(entry) | {"kept": json.dumps(entry)} for entry in document.get("shapes", [])]
    return {**DETAILS, **empty.details, "frame": empty.frame, "shapes": shapes}


def _shape(entry: Any) -> Json:
    """An area as a polygon. Anything else has the role `other`, and can only be deleted."""
    with suppress(InputError), decoding(""):
        for area in parse_labelme({"shapes": [entry]}).shapes:
            return polygon_shape(area.name, area.polygon)
    entry = entry if isinstance(entry, dict) else {}
    label, kind, points = (entry.get(key) for key in ("label", "shape_type", "points"))
    return {
        "label": str(label or ""),
        "role": "other",
        "type": str(kind or "unknown"),
        "points": points if _is_path(points) else [],
    }


def check_fits(document: Json, scan: Scan, name: str) -> None:
    """Refuse a document whose coordinates may not be those of the picture that the page shows."""
    size = document.get("imageHeight"), document.get("imageWidth")
    fits = size == scan.shape if all(size) else scan.orientation == 1
    if document.get("shapes") and not fits:
        raise InputError(
            f"{name}: was not drawn on this scan's {scan.shape[1]} × {scan.shape[0]} upright "
            "pixels; move it away to outline the scan afresh"
        )


def check_work(work: Any) -> None:
    """Refuse what no page sends, so that it cannot reach a file."""
    with suppress(TypeError, KeyError, AttributeError, ValueError):
        texts = [work[key] for key in ("patient", "side", "label")]
        parse_labelme({"shapes": [], "plaquecp": {key: work[key] for key in DETAILS}})
        for shape in work["shapes"]:
            texts += [shape["label"], shape["role"]]
            json.loads(shape.get("kept", "0"))
        drawn = (shape["points"] for shape in work["shapes"])
        if all(type(text) is str for text in texts) and all(map(_is_path, drawn)):
            return
    raise InputError("the request does not hold outlines as the page sends them.")


def _is_path(points: Any) -> bool:
    return type(points) is list and all(
        type(point) is list
        and len(point) == 2
        and all(type(value) in (int, float) and abs(value) < math.inf for value in point)
        for point in points
    )


def document_of(work: Json, earlier: Json, scan: Scan, image: str, file: Path) -> Json:
    """The `earlier` document of `file`, brought up to date with `work`."""
    try:
        image_path = Path(os.path.relpath(image, file.parent)).as_posix()
    except ValueError:  # It is on another drive.
        image_path = image
    fresh: Json = {
        "version": _LABELME_VERSION,
        "flags": {},
        "imagePath": image_path,
        "imageData": None,
    }
    ours = {"version": VERSION} | {key: work[key] for key in DETAILS}
    return {
        **fresh,
        **earlier,
        "imageHeight": scan.shape[0],
        "imageWidth": scan.shape[1],
        "plaquecp": (earlier.get("plaquecp") or {}) | ours,
        "shapes": [_entry(shape) for shape in work["shapes"]],
    }


def _entry(shape: Json) -> Any:
    entry: Json = {"label": shape["label"], "group_id": None, "description": "", "flags": {}}
    if "kept" in shape:
        entry = json.loads(shape["kept"])
        if _shape(entry)["points"] == shape["points"]:
            return entry
    return entry | {"shape_type": "polygon", "points": shape["points"], "mask": None}
