"""Families on a finite interval."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np

from akaike._distributions.base import POSITIVE, REAL, TINY, Distribution, StandardForm, special
from akaike._distributions.far_tails import lower_beta_fraction, power_law_quantiles
from akaike._distributions.gamma import entropy_remainder
from akaike._models.density import Density
from akaike._models.outline import Outline, Tail


class Uniform(Distribution):
    """The uniform distribution on the closed interval from `low` to `high`.

    Parameters
    ----------
    low, high : float
        The ends, both of which have density 1/(high − low).

    Examples
    --------
    >>> import akaike
    >>> akaike.Uniform(2, 6).pdf([1, 2, 6])
    array([0.  , 0.25, 0.25])
    """

    name = "uniform"
    ranges: ClassVar = {"low": REAL, "high": REAL}
    low: float
    high: float

    def __init__(self, low: float = 0.0, high: float = 1.0) -> None:
        super().__init__(low, high)
        if not 0 < self.high - self.low < math.inf:
            raise ValueError(
                "high of Uniform must be greater than low, by a finite width, "
                f"but low is {self.low} and high is {self.high}"
            )

    @property
    def support(self) -> tuple[float, float]:
        return self.low, self.high

    def _tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        p = (self.high - x if upper else x - self.low) / (self.high - self.low)
        return p.clip(0.0, 1.0, out=p)

    def _quantile(self, p: np.ndarray) -> np.ndarray:
        x = p * (self.high - self.low) + self.low
        return np.minimum(x, self.high, out=x)

    def _draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return rng.uniform(self.low, self.high, n)

    def _entropy(self) -> float:
        return math.log(self.high - self.low)

    def _in_scipy(self) -> tuple[Any, ...]:
        return "uniform", self.low, self.high - self.low

    def _standard_form(self) -> StandardForm:
        standard = Density("uniform", (0.0, 1.0))
        outline = Outline(standard, Tail(), Tail(), span=(0.0, 1.0), centres=())
        return outline, self.low, self.high - self.low


class Beta(Distribution):
    """The beta distribution on 0 ≤ x ≤ 1, with density proportional to x^(a − 1) (1 − x)^(b − 1).

    Parameters
    ----------
    a, b : float
        The mean is a/(a + b).

    Examples
    --------
    >>> import akaike
    >>> print(f"{akaike.Beta(2, 3).cdf(0.5):.4f}")
    0.6875
    """

    name = "beta"
    ranges: ClassVar = {"a": POSITIVE, "b": POSITIVE}
    a: float
    b: float

    def __init__(self, a: float, b: float) -> None:
        super().__init__(a, b)

    @property
    def support(self) -> tuple[float, float]:
        return 0.0, 1.0

    @property
    def _shapes_for_scipy(self) -> tuple[float, float]:
        # For whole shapes SciPy sums powers of the rounded 1 − x, and loses log10(b) digits.
        return self.a, math.nextafter(self.b, 0.0) if self.b > 1000 else self.b

    def _tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        inside = x.clip(0.0, 1.0)
        p = self._above(inside) if upper else special().betainc(*self._shapes_for_scipy, inside)
        far = np.flatnonzero(p < TINY)
        if far.size:
            # SciPy gives 0 well before underflow. No tail exceeds the density this far out.
            far = far[(x[far] > 0) & (x[far] < 1) & (self.logpdf(x[far]) > -746)]
            p[far] = np.exp(self._log_far_tail(x[far], upper))
        return p

    def _above(self, x: np.ndarray) -> np.ndarray:
        """By reflection, since SciPy's own complement takes twenty times as long."""
        a, b = self._shapes_for_scipy
        rest = 1 - x
        direct = (x < 1e-4) | (max(a, b) > 100)
        # The last term restores what rounding 1 − x has moved.
        p = special().betainc(b, a, rest) + self.pdf(x.clip(1e-4, 0.5)) * ((1 - rest) - x)
        p[direct] = special().betaincc(a, b, x[direct])
        return p

    def _log_far_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        a, b, u, v = (self.b, self.a, 1 - x, x) if upper else (self.a, self.b, x, 1 - x)
        fraction = lower_beta_fraction(a, u, b * u, a * v - b * u)
        return self.logpdf(x) + np.log(u * v) - np.log(fraction)

    def _quantile(self, p: np.ndarray) -> np.ndarray:
        a, b = self.a, self.b
        if min(a, b) > 900:
            # SciPy's inverse can be far out here, where the logit is nearly normal.
            x = special().expit(_logit_quantile(a, b, special().ndtri(p)))
            upper = p > 0.99
            x[upper] = self._refine_quantile(x[upper], 1 - p[upper], True)
            x[~upper] = self._refine_quantile(x[~upper], p[~upper], False)
            return x
        x = special().betaincinv(*self._shapes_for_scipy, p)
        far = np.flatnonzero(p < TINY)
        if far.size:
            x[far] = self._refine_quantile(x[far], p[far], False)
        start = 1e-16 / (1 + b)
        far, log_x = power_law_quantiles(p, start, self.logpdf(start), a)
        x[far] = np.exp(log_x)
        return x

    def _draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return rng.beta(self.a, self.b, n)

    def _entropy(self) -> float:
        a, b, n = self.a, self.b, self.a + self.b
        spread = 0.5 * (math.log(math.tau / n) + math.log(a / n) + math.log(b / n))
        return spread + entropy_remainder(a, 1) + entropy_remainder(b, 1) - entropy_remainder(n, 2)

    def _in_scipy(self) -> tuple[Any, ...]:
        return "beta", self.a, self.b

    def _standard_form(self) -> StandardForm:
        mirrored = beta_outline(self.b, self.a)
        return beta_outline(self.a, self.b).with_edge(mirrored, above=True, unit=1.0), 0.0, 1.0


def _logit_quantile(a: float, b: float, z: np.ndarray) -> np.ndarray:
    """Cornish and Fisher's expansion for large shapes, from the normal's quantile z."""
    mean = math.log((a - 0.5) / (b - 0.5))
    r, s = 1 / (a - 0.5), 1 / (b - 0.5)
    sd, skew, kurtosis = (
        math.sqrt(r + s),
        (s - r) / math.sqrt(r + s),
        2 * (r + s - 3 * s * (r / (r + s))),
    )
    square = z * z
    cubic = kurtosis * (square - 3) / 24 - skew**2 * (2 * square - 5) / 36
    return mean + sd * (z + skew * (square - 1) / 6 + z * cubic)


def beta_outline(a: float, b: float) -> Outline:
    """As seen from zero; the end at 1 needs an edge."""
    left, right = max(a, 1.0), max(b, 1.0)
    centre = left / (left + right)
    width = math.sqrt(centre * right) / (left + right)
    standard = Density("beta", (a, b))
    return Outline(standard, Tail(a), Tail(), span=(0.0, 1.0), centres=(centre,), width=width)
