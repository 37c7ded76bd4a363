"""The search over λ for any model that can be fitted at a given λ."""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import numpy as np

from akaike._errors import FitError
from akaike._optimizer.callables import climb

#: Minus half the AIC at a λ. It raises `ValueError` where there is no fit.
Merit = Callable[[float], float]

# One standard error of λ in the units of its search, which then stops at 1e-5 of one.
_ERROR = 1e-3


def best_lmbda(
    name: str, merit: Merit, starts: list[float], bounds: tuple[float, float], unit: float
) -> float:
    """The peak of the merit above the first start that has one; `unit` is roughly λ's error."""
    errors = []
    for origin in starts:
        try:
            level = merit(origin)
            break
        except ValueError as error:
            errors.append(error)
    else:
        raise errors[0]
    unit /= _ERROR
    low, high = [(end - origin) / unit for end in bounds]

    def at(x: float) -> float:
        return bounds[0] if x <= low else bounds[1] if x >= high else origin + x * unit

    @cache
    def rise(x: float) -> float:
        try:
            return merit(at(x)) - level if x else 0.0
        except ValueError as error:
            errors.append(error)
            return -math.inf

    # The step is long enough to stand clear of the inner fit's own tolerance.
    step = 1e-3 * _ERROR

    def slope(point: np.ndarray) -> list[float]:
        left, right = max(point.item() - step, low), min(point.item() + step, high)
        return [(rise(right) - rise(left)) / (right - left)]

    ends = np.array([low]), np.array([high])
    best = climb(lambda x: rise(x.item()), slope, None, np.zeros(1), *ends, size=_ERROR**-2)
    x = best.x.item()
    # A kink, as under the Laplace, or noise can stop the search at a true maximum.
    is_peak = best.stop == "converged" or all(
        -math.inf < rise(min(max(x + shift, low), high)) <= best.value + 1e-7
        for shift in (-10 * step, 10 * step)
    )
    if is_peak and abs(x) > 3 * _ERROR and low < 1.5 * x < high:
        # The likelihood may only have levelled off on its way to λ = ±∞.
        is_peak = rise(1.5 * x) < best.value - 1e-6
    if not is_peak:
        cause = f" ({errors[-1]})" if errors else ""
        raise FitError(
            f"cannot fit {name}: no maximum over lmbda was reached; the search ended "
            f"at {at(x):.6g}{cause}. Pass bounds on lmbda, or fix it"
        )
    return at(x)


def far_rival(merit: Merit, lmbda: float, bounds: tuple[float, float], spread: float) -> float:
    """The highest of λ and a few points far to each side; `spread` is that of the logs."""
    merits = {}
    for step in (0, -2, 2, -5, 5, -10, 10):
        trial = min(max(lmbda + step / spread, bounds[0]), bounds[1])
        with suppress(ValueError):
            merits[trial] = merit(trial)
    return max(merits, key=merits.__getitem__)
