"""Compiling the few loops that no library runs at speed."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _PromptCache(FunctionCache):
    """Loads machine code without first readying the compiler, which would double start-up."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        context.refresh = lambda: None  # Numba holds its compiler lock meanwhile.
        try:
            return super().load_overload(signature, context)
        finally:
            del context.refresh


def kernel(function: Function) -> Function:
    """Compile `function` on first use, without the GIL, and keep the result on disk.

    Sums of floats may be regrouped, so that they vectorize; NaN and infinity keep their meaning.
    """
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "nsz"},
        "no_cfunc_wrapper": True,
    }
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's cache is writable.
        compiled._cache = _PromptCache(function)
    return cast(Function, compiled)
