"""Reading the reports back, and making small studies for them."""

import base64
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
from PIL import Image

MARKUP = "<script>&'\"$\\a$"


class Page(HTMLParser):
    """A report's visible text, its tags and its pictures."""

    def __init__(self, path):
        super().__init__()
        self.tags, self._words = [], []
        self.feed(path.read_text("utf-8"))
        self.text = re.sub(r"\s+", " ", "".join(self._words))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._words.append(" " * (tag not in ("b", "span", "i")))

    def handle_data(self, data):
        if self.lasttag != "style":
            self._words.append(data)

    def _embedded(self, vector):
        urls = [attributes["src"] for tag, attributes in self.tags if tag == "img"]
        return [base64.b64decode(u.split(",")[1]) for u in urls if ("svg" in u[:20]) == vector]

    @property
    def pictures(self):
        files = map(io.BytesIO, self._embedded(vector=False))
        return [np.asarray(Image.open(file).convert("RGB")).astype(int) for file in files]

    @property
    def charts(self):
        """The text of each figure."""
        roots = map(ElementTree.fromstring, self._embedded(vector=True))
        return [" ".join(filter(None, map(str.strip, root.itertext()))) for root in roots]

    @property
    def is_inert(self):
        """Whether it runs nothing and loads nothing."""
        sources = [attributes["src"] for _, attributes in self.tags if "src" in attributes]
        active = {"script", "link", "iframe", "object"} & {tag for tag, _ in self.tags}
        return not active and all(source.startswith("data:image/") for source in sources)


def save_case(folder, name, box=(80, 120, 90, 210), seed=0, lettering=False):
    """A dark 200 x 300 scan, maybe with white along its edges, and a rectangular mask."""
    scan = np.random.default_rng(seed).integers(10, 60, (200, 300), np.uint8)
    if lettering:
        scan[:18] = scan[-18:] = scan[:, :28] = scan[:, -28:] = 255
    Image.fromarray(scan).save(folder / f"{name}.png")
    if box:
        mask = np.zeros_like(scan)
        mask[box[0] : box[1], box[2] : box[3]] = 255
        Image.fromarray(mask).save(folder / f"{name}_mask.png")
