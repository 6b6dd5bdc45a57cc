"""Which feature columns belong together."""

from collections.abc import Iterable

from plaquecp.columns import TEXTURE

_GROUPS = dict.fromkeys(TEXTURE, "texture") | {
    "morph": "spectra",
    "shape": "shape",
    "clinical": "clinical",
}


def feature_groups(names: Iterable[str]) -> list[str]:
    """Name each column's group: `texture`, `spectra`, `shape`, `clinical` or `other`."""
    return [_GROUPS.get(str(name).partition("_")[0], "other") for name in names]
