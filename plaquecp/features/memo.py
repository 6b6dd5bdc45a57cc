"""Sharing an intermediate result between the families that need it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from plaquecp.plaque import Plaque

Function = TypeVar("Function", bound=Callable[..., Any])


def once_per_plaque(function: Function) -> Function:
    """Keep the result of `function(plaque, ...)` on the plaque, as `cached_property` would."""

    @wraps(function)
    def remembered(plaque: Plaque, *arguments: Any) -> Any:
        results = vars(plaque).setdefault(function.__name__, {})
        if arguments not in results:
            results[arguments] = function(plaque, *arguments)
        return results[arguments]

    return cast(Function, remembered)
