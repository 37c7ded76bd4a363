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
# Distances in λ, times the spread of the logs.
_SCAN = (0.6, 1.2, 1.8, 2.6, 3.5, 4.5, 6.0)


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


def _scan(
    merit: Merit, lmbda: float, bounds: tuple[float, float], steps: list[float]
) -> dict[float, float]:
    """The merit at λ and these distances to each side, rising in λ, wherever there is a fit."""
    trials = {lmbda + way * step for step in (0.0, *steps) for way in (-1, 1)}
    merits = {}
    for trial in sorted({min(max(trial, bounds[0]), bounds[1]) for trial in trials}):
        with suppress(ValueError):
            merits[trial] = merit(trial)
    return merits


def far_rival(merit: Merit, lmbda: float, bounds: tuple[float, float], spread: float) -> float:
    """The highest of λ and a few points far to each side; `spread` is that of the logs."""
    merits = _scan(merit, lmbda, bounds, [step / spread for step in (2, 5, 10)])
    return max(merits, key=lambda trial: (merits[trial], trial == lmbda))


def highest_peak(
    name: str, merit: Merit, lmbda: float, bounds: tuple[float, float], unit: float, spread: float
) -> float:
    """The highest of the peak at λ and those that a scan around it shows."""
    merits = _scan(merit, lmbda, bounds, [step / spread for step in _SCAN])
    trials, peaks = list(merits), [lmbda]
    for before, trial, after in zip(trials, trials[1:], trials[2:], strict=False):
        if trial != lmbda and merits[before] < merits[trial] > merits[after]:
            with suppress(FitError):
                peaks.append(best_lmbda(name, merit, [trial], bounds, unit))
    return max(peaks, key=merit) if peaks[1:] else lmbda
