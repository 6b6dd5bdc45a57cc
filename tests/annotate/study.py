"""A scan whose measures can be worked out by hand, and the page's requests without a browser."""

import json

import numpy as np
from PIL import Image

from plaquecp.annotate.folder import Folder
from plaquecp.annotate.server import create_app
from plaquecp.pipeline.job import Job

TOKEN = "token"


def box(left, top, right, bottom):
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


BLOOD, ADVENTITIA = box(20, 10, 50, 30), box(20, 125, 60, 135)
PLAQUE, LUMEN = box(60, 60, 160, 100), box(50, 40, 170, 61)
WALL = box(170, 104, 190, 118)
"""Normalizing doubles what is above blood: the plaque's 40 and 15 give 60 and 10, the wall 100."""


def pixels():
    scan = np.full((150, 200), 10, np.uint8)
    scan[100:] = 60
    scan[120:140] = 105
    scan[60:100, 60:160] = 40
    scan[60:80, 80:100] = 15
    return scan


def write(path, array):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array).save(path)


def mask(corners):
    (left, top), _, (right, bottom), _ = corners
    filled = np.zeros((150, 200), np.uint8)
    filled[top:bottom, left:right] = 255
    return filled


def write_loop(path):
    """Three frames, in which the plaque has the levels 40, 50 and 60."""
    frames = [Image.fromarray(pixels() + 10 * step) for step in range(3)]
    frames[0].save(path, save_all=True, append_images=frames[1:])


def shape(label, points):
    return {"label": label, "role": label.split()[0], "type": "polygon", "points": points}


def samples():
    return [shape("blood", BLOOD), shape("adventitia", ADVENTITIA)]


def stored(path):
    return json.loads(path.read_text())


def saved_shapes(folder, name="a"):
    """The label and the points of each shape in a scan's file, to whole pixels."""
    file = folder / f"{name}.json"
    shapes = stored(file)["shapes"] if file.exists() else []
    return [(one["label"], np.round(one["points"]).tolist()) for one in shapes]


def labels(folder, name="a"):
    return [label for label, _ in saved_shapes(folder, name)]


def points(folder, name="a"):
    return saved_shapes(folder, name)[-1][1]


def details(folder, name="a"):
    return stored(folder / f"{name}.json")["plaquecp"]


class Page:
    def __init__(self, folder, save_to=None, predictor=None, **job):
        app = create_app(Folder(folder, save_to), Job(**job), TOKEN, predictor)
        self.client = app.test_client()

    def ask(self, what, name=None, body=None, **query):
        send = self.client.get if body is None else self.client.post
        return send(f"/{TOKEN}/api/{what}", query_string={"id": name, **query}, json=body)

    def open(self, name="a"):
        return self.ask("scan", name).json

    def save(self, name="a", **changes):
        """Edit a scan. Gives its results, which must be those shown before it was saved."""
        scan = self.open(name)
        work = scan["work"] | changes
        draft = self.ask("measure", name, {"work": work}).json
        saved = self.ask("save", name, {"work": work, "revision": scan["revision"]})
        assert saved.status_code == 200, saved.json
        result = self.ask("measure", name, {"work": work, **saved.json}).json
        assert measures(draft) == measures(result)
        return result


def measures(result):
    return [plaque["measures"] for plaque in result["plaques"]]


def gsm(result):
    return [plaque["clinical_gsm"] for plaque in measures(result)]
