"""Waiting times and excesses: positive families with a closed survival function."""

from __future__ import annotations

import math
from typing import Any, ClassVar

import numpy as np

from akaike._distributions.base import POSITIVE, REAL, StandardForm
from akaike._distributions.bounded import beta_outline
from akaike._distributions.hazard import NEGLIGIBLE_SHAPE, FromHazard, shaped_exp, shaped_log
from akaike._models.density import Density
from akaike._models.outline import Outline, Tail

#: Its logpdf is −2 log(1 + x). NumPy's own log1p is vectorised only with AVX-512.
_LOMAX = Density("genpareto", (1.0, 1.0))


class Exponential(FromHazard):
    """The exponential distribution on x ≥ 0, with density λ exp(−λx).

    Parameters
    ----------
    rate : float
        λ, the reciprocal of the mean.

    Examples
    --------
    >>> import akaike
    >>> print(akaike.Exponential(rate=2).logsf(3))
    -6.0
    """

    name = "exponential"
    aliases = ("expon",)
    ranges: ClassVar = {"rate": POSITIVE}
    rate: float

    def __init__(self, rate: float = 1.0) -> None:
        super().__init__(rate)

    @property
    def support(self) -> tuple[float, float]:
        return POSITIVE

    def _hazard(self, x: np.ndarray) -> np.ndarray:
        return np.maximum(x, 0.0) * self.rate

    def _log_hazard(self, x: np.ndarray) -> np.ndarray:
        return np.log(x) + math.log(self.rate)

    def _from_hazard(self, hazard: np.ndarray) -> np.ndarray:
        return np.divide(hazard, self.rate, out=hazard)

    def _entropy(self) -> float:
        return 1 - math.log(self.rate)

    def _in_scipy(self) -> tuple[Any, ...]:
        return "expon", 0.0, 1 / self.rate

    def _standard_form(self) -> StandardForm:
        return _excess_outline(0.0, math.inf), 0.0, 1 / self.rate


class Weibull(FromHazard):
    """The Weibull distribution on x ≥ 0, with survival function exp(−(x/scale)^shape).

    Parameters
    ----------
    shape : float
        Above 1 the hazard rises with x, and below 1 it falls.
    scale : float
        The quantile at 1 − 1/e.

    Examples
    --------
    >>> import akaike
    >>> print(akaike.Weibull(2, scale=10).logsf(30))
    -9.0
    """

    name = "weibull"
    aliases = ("weibull_min",)
    ranges: ClassVar = {"shape": POSITIVE, "scale": POSITIVE}
    shape: float
    scale: float

    def __init__(self, shape: float, scale: float = 1.0) -> None:
        super().__init__(shape, scale)

    @property
    def support(self) -> tuple[float, float]:
        return POSITIVE

    def _hazard(self, x: np.ndarray) -> np.ndarray:
        x = np.maximum(x, 0.0)
        if self.shape < 1:
            # x/scale could overflow or underflow where its root does not.
            return x**self.shape / self.scale**self.shape
        return (x / self.scale) ** self.shape

    def _log_hazard(self, x: np.ndarray) -> np.ndarray:
        z = x / self.scale
        return np.where(z > 1e-300, np.log(z), np.log(x) - math.log(self.scale)) * self.shape

    def _from_hazard(self, hazard: np.ndarray) -> np.ndarray:
        return hazard ** (1 / self.shape) * self.scale

    def _entropy(self) -> float:
        log_unit = math.log(self.scale) - math.log(self.shape)
        return log_unit + np.euler_gamma * (1 - 1 / self.shape) + 1

    def _in_scipy(self) -> tuple[Any, ...]:
        return "weibull_min", self.shape, 0.0, self.scale

    def _standard_form(self) -> StandardForm:
        return weibull_outline(self.shape), 0.0, self.scale


class GenPareto(FromHazard):
    """The generalised Pareto family on x ≥ 0, with survival function (1 + ξx/scale)^(−1/ξ).

    Parameters
    ----------
    shape : float
        ξ: positive for a heavy tail, 0 for `Exponential`, negative for an upper end.
    scale : float
        The reciprocal of the density at zero.

    Examples
    --------
    >>> import akaike
    >>> akaike.GenPareto(-0.5, scale=3).support
    (0.0, 6.0)
    """

    name = "genpareto"
    ranges: ClassVar = {"shape": REAL, "scale": POSITIVE}
    shape: float
    scale: float

    def __init__(self, shape: float, scale: float = 1.0) -> None:
        super().__init__(shape, scale)

    @property
    def support(self) -> tuple[float, float]:
        return POSITIVE if self.shape >= 0 else (0.0, -self.scale / self.shape)

    def _hazard(self, x: np.ndarray) -> np.ndarray:
        return shaped_log(self.shape, np.maximum(x, 0.0) / self.scale)

    def _from_hazard(self, hazard: np.ndarray) -> np.ndarray:
        return np.minimum(shaped_exp(self.shape, hazard) * self.scale, self.support[1])

    def _entropy(self) -> float:
        return math.log(self.scale) + self.shape + 1

    def _in_scipy(self) -> tuple[Any, ...]:
        return "genpareto", self.shape, 0.0, self.scale

    def _standard_form(self) -> StandardForm:
        return (
            _excess_outline(self.shape, 1 / self.shape if self.shape else math.inf),
            0.0,
            self.scale,
        )


class Pareto(FromHazard):
    """The Pareto distribution on x ≥ scale, with survival function (scale/x)^shape.

    Parameters
    ----------
    shape : float
        The tail index: moments of lower order exist.
    scale : float
        The least possible value.

    Examples
    --------
    >>> import akaike
    >>> print(f"{akaike.Pareto(2, scale=10).sf(100):.4f}")
    0.0100
    """

    name = "pareto"
    ranges: ClassVar = {"shape": POSITIVE, "scale": POSITIVE}
    shape: float
    scale: float

    def __init__(self, shape: float, scale: float = 1.0) -> None:
        super().__init__(shape, scale)

    @property
    def support(self) -> tuple[float, float]:
        return self.scale, math.inf

    def _hazard(self, x: np.ndarray) -> np.ndarray:
        excess = np.maximum(x - self.scale, 0.0) / self.scale
        return _LOMAX.logpdf(excess) * (-0.5 * self.shape)

    def _from_hazard(self, hazard: np.ndarray) -> np.ndarray:
        hazard /= self.shape
        return np.multiply(np.exp(hazard, out=hazard), self.scale, out=hazard)

    def _entropy(self) -> float:
        return math.log(self.scale) - math.log(self.shape) + 1 / self.shape + 1

    def _in_scipy(self) -> tuple[Any, ...]:
        return "pareto", self.shape, 0.0, self.scale

    def _standard_form(self) -> StandardForm:
        return _excess_outline(1 / self.shape, self.shape), self.scale, self.scale / self.shape


def weibull_outline(shape: float) -> Outline:
    standard, tail = Density("weibull", (shape, 1.0)), Tail(shape, power=shape)
    return Outline(standard, tail, tail, span=POSITIVE, centres=(1.0,), width=min(1 / shape, 1.0))


def _excess_outline(xi: float, index: float) -> Outline:
    """The generalised Pareto's; `index` is 1/ξ, unrounded, since it decides which moments exist."""
    if abs(xi) < NEGLIGIBLE_SHAPE:
        standard = Density("exponential", (1.0,))
        return Outline(standard, Tail(), Tail(power=1), span=POSITIVE, centres=())
    standard, width = Density("genpareto", (xi, 1.0)), min(abs(index), 1.0)
    span = POSITIVE if xi > 0 else (0.0, -index)
    outline = Outline(standard, Tail(), Tail(-index), span=span, centres=(), width=width)
    if xi < 0:
        outline.with_edge(beta_outline(-index, 1.0), above=True, unit=-index)
    return outline
