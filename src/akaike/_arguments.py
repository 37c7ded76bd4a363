"""Checks of the scalar arguments that many functions take."""

import math
import operator
from typing import Any

import numpy as np


def read_finite(value: Any, name: str) -> float:
    if not isinstance(value, (float, int)):
        if isinstance(value, str | bytes | complex) or not hasattr(value, "__float__"):
            raise TypeError(f"{name} must be a real number, but is {value!r:.80}")
        if np.ndim(value):
            raise TypeError(f"{name} must be a single number, but has shape {np.shape(value)}")
    value = float(value)
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, but is {value}")
    return value


def read_count(value: Any, name: str, least: int = 0, most: float = math.inf) -> int:
    """`value` as an int from `least` to `most`."""
    try:
        if isinstance(value, bool):
            raise TypeError
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, but is {value!r}") from None
    if not least <= number <= most:
        rule = f"at least {least}" if most == math.inf else f"from {least} to the limit of {most:,}"
        raise ValueError(f"{name} must be {rule}, but is {number}")
    return number


def read_interval(pair: Any, rule: str) -> tuple[float, float]:
    """`(low, high)` as floats, where None leaves an end, or both, open. `rule` starts the error."""
    try:
        low, high = (None, None) if pair is None else pair
        return -math.inf if low is None else float(low), math.inf if high is None else float(high)
    except (TypeError, ValueError):
        raise ValueError(f"{rule}, but is {pair!r}") from None
