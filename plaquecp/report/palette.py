"""Chart colors, from Okabe and Ito's set for color-blind readers."""

from collections.abc import Sequence

INK, GRAY, RULE = "#1c2530", "#5b6673", "#d9dee4"
BLUE, VERMILION = "#0072b2", "#d55e00"
_OTHERS = (BLUE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def class_key(classes: Sequence[str], positive: str | None) -> list[tuple[str, str]]:
    """Each class's color and name."""
    return [(class_color(name, classes, positive), name) for name in classes]


def class_color(label: str, classes: Sequence[str], positive: str | None) -> str:
    """The positive class is vermilion on every page. What is no class is gray."""
    if label == positive:
        return VERMILION
    others = [name for name in classes if name != positive]
    return _OTHERS[others.index(label) % len(_OTHERS)] if label in others else GRAY
