"""A missing value that knows why it is missing."""

import math


class Undefined(float):
    """NaN, with the reason that a row's notes give."""

    reason: str

    def __new__(cls, reason: str) -> "Undefined":
        value = super().__new__(cls, math.nan)
        value.reason = reason
        return value


TOO_SMALL = Undefined("the plaque is too small or too thin")
NO_VARIATION = Undefined("its gray levels vary too little")
NO_LUMEN = Undefined("no lumen is marked")
LUMEN_APART = Undefined("the marked lumen does not reach the plaque")


def ratio(numerator: float, denominator: float, otherwise: float = NO_VARIATION) -> float:
    return numerator / denominator if denominator else otherwise
