"""A distribution of a family that we lack, as quadrature takes it."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from akaike._models.outline import Callback, Outline, Tail

#: The log |z| at which a tail is probed.
_LADDER = math.log(2) * np.array([*range(1, 11), 12, 16, 20, 28, 40, 56, 80, 112, 160, 230, 330])


class Foreign:
    """A distribution that we know only through its functions.

    `inside` is `logpdf` for points known to lie in the support, which may be much quicker. `cdf`
    is None if it cannot be trusted to show what the density hides. `edges` are a histogram's.
    """

    def __init__(
        self,
        name: str,
        support: Any,
        logpdf: Callable,
        inside: Callable,
        ppf: Callable,
        cdf: Callable | None,
        edges: tuple[float, ...] = (),
    ) -> None:
        low, high = support
        if np.ndim(low):
            raise TypeError(f"{name} must be one distribution, but its parameters are arrays")
        if not low < high:
            raise ValueError(f"{name} has parameters that are not valid for its family")
        self.logpdf, self.inside, self.ppf, self.cdf = logpdf, inside, ppf, cdf
        self.support, self.edges = (float(low), float(high)), edges

    @property
    def _placed(self) -> tuple[Outline, float, float, tuple[float, float]]:
        low, high = self.support
        with np.errstate(all="ignore"):
            first, median, third = self.ppf(np.array([0.25, 0.5, 0.75]))
            unit = abs(median) + third - first
            below = above = Tail(math.nan, reach=math.inf)
            if low in (0, -math.inf):
                below = self._tail(-_LADDER, 1) if low == 0 else self._tail(_LADDER, -1, unit)
            if high == math.inf:
                above = self._tail(_LADDER, 1, unit)
        # Many standard forms have a kink or a pole at zero.
        centres = (median, 0.0) if abs(median) > 1e-9 * unit else (0.0,)
        outline = Outline(
            Callback(self.inside),
            below,
            above,
            span=self.support,
            centres=self.edges or centres,
            width=(third - first) or unit,
            kinked=True,
            stepped=bool(self.edges),
            cdf=None if self.cdf is None else Callback(self.cdf),
        )
        return outline, 0.0, 1.0, self.support

    def _tail(self, ladder: np.ndarray, sign: int, unit: float = 1.0) -> Tail:
        """Reads a tail's form off the last three probes at which the log density is sound.

        A form that fits to rounding continues the density beyond them. One that fits roughly only
        decides whether an integral diverges.
        """
        log_z = ladder + math.log(max(unit, 1.0))
        try:
            log_p = self.inside((sign * np.exp(log_z)).clip(*self.support))
        except OverflowError:
            log_p = np.full(log_z.size, math.nan)
        # The logarithm of a density that is about to underflow has lost its digits.
        sound = np.logical_and.accumulate(np.isfinite(log_p))
        sound &= sound[-1] | (log_p > -700) | (log_p < -746)
        log_z, log_p = log_z[sound][-3:], log_p[sound][-3:]
        if log_z.size < 3:
            return Tail(math.nan, reach=math.inf)
        reach, at_reach = abs(log_z[-1]), log_p[-1]
        inner, slope = _slopes(log_z, log_p + log_z)
        if math.isclose(inner, slope, rel_tol=1e-11):
            return Tail(_rounded(slope, 13), reach=reach, at_reach=at_reach)
        if math.isclose(inner, slope, rel_tol=1e-3):
            return Tail(_rounded(slope, 3), reach=math.inf)
        inner, power = _slopes(log_z, np.log(-log_p))
        if math.isclose(inner, power, rel_tol=1e-11):
            power = _rounded(power, 13)
            rate = _rounded((-at_reach) ** (1 / power) / math.exp(log_z[-1]), 12)
            return Tail(power=power, unit=rate, reach=reach, at_reach=at_reach)
        if math.isclose(inner, power, rel_tol=0.02):
            return Tail(power=round(power, 2), unit=math.nan, reach=math.inf)
        if ladder[0] > 0 and power > 1.8 * inner > 3:
            return Tail(power=math.inf, unit=math.nan, reach=math.inf)
        return Tail(math.nan, reach=math.inf)


def _slopes(x: np.ndarray, y: np.ndarray) -> list[float]:
    return ((y[1:] - y[:-1]) / (x[1:] - x[:-1])).tolist()


def _rounded(x: float, digits: int) -> float:
    return float(f"{x:.{digits}g}")
