"""Telling simulated cases by their names, so that no result on them passes for a real one."""

import re
from collections.abc import Iterable

_MARK = re.compile(r"(^|[/\\])simulated_", re.IGNORECASE)


def any_simulated(names: Iterable[object]) -> bool:
    """Whether any id or file is named as those of the sample study are."""
    return any(_MARK.search(str(name)) for name in names)
