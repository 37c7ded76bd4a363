"""Symmetric families with heavier tails than the normal."""

from __future__ import annotations

import math
from functools import cache
from typing import Any, ClassVar

import numpy as np

from akaike._distributions.base import POSITIVE, REAL, Distribution, StandardForm, special
from akaike._distributions.far_tails import lower_beta_fraction, power_law_quantiles
from akaike._distributions.normal import Normal
from akaike._models.density import Density
from akaike._models.outline import Outline, Tail
from akaike._models.stirling import digamma_deficit


@cache
def _has_sound_t_quantile() -> bool:
    import scipy

    return np.lib.NumpyVersion(scipy.__version__) >= "1.17.0"


def _t_quantile(df: float, p: np.ndarray) -> np.ndarray:
    if _has_sound_t_quantile():
        return special().stdtrit(df, p)
    # Older releases stop their search early. Both tails hold I_w(df/2, ½), at w = df / (df + z²).
    tails = 2 * np.minimum(p, 1 - p)
    w, rest = special().betaincinv(df / 2, 0.5, tails), special().betainccinv(0.5, df / 2, tails)
    return np.copysign(np.sqrt(df * rest / w), p - 0.5)


class _Symmetric(Distribution):
    """z = (Y − loc)/scale is symmetric about zero."""

    ranges: ClassVar = {"loc": REAL, "scale": POSITIVE}
    loc: float
    scale: float

    def __init__(self, loc: float = 0.0, scale: float = 1.0) -> None:
        super().__init__(loc, scale)

    def _standard(self, x: np.ndarray, upper: bool) -> np.ndarray:
        """The z whose lower tail is the wanted tail of x."""
        return (x - self.loc) / (-self.scale if upper else self.scale)

    def _in_scipy(self) -> tuple[Any, ...]:
        return self.name, self.loc, self.scale

    def _outline(self, tail: Tail, width: float = 1.0, kinked: bool = False) -> Outline:
        return Outline(Density(self.name, (0.0, 1.0)), tail, tail, width=width, kinked=kinked)


class Cauchy(_Symmetric):
    """The Cauchy distribution, with density τ / (π ((x − μ)² + τ²)).

    Parameters
    ----------
    loc : float
        The median μ.
    scale : float
        τ, half the distance between the quartiles.

    Examples
    --------
    >>> import akaike
    >>> print(akaike.Cauchy(10, 2).prob(8, 12))
    0.5
    """

    name = "cauchy"

    def _tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return np.arctan2(self.scale, x - self.loc if upper else self.loc - x) / math.pi

    def _log_far_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return math.log(self.scale / math.pi) - np.log(abs(x - self.loc))

    def _quantile(self, p: np.ndarray) -> np.ndarray:
        # tan π(p − ½) as a ratio of sines, each exact near its own zero.
        z = np.sin((p - 0.5) * math.pi) / np.sin(np.minimum(p, 1 - p) * math.pi)
        return z * self.scale + self.loc

    def _draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return np.tan(rng.random(n) * math.pi) * self.scale + self.loc

    def _entropy(self) -> float:
        return math.log(4 * math.pi) + math.log(self.scale)

    def _standard_form(self) -> StandardForm:
        return self._outline(Tail(-1)), self.loc, self.scale


class Laplace(_Symmetric):
    """The Laplace distribution, with density exp(−|x − loc| / scale) / (2 scale).

    Parameters
    ----------
    loc : float
        The median.
    scale : float
        The mean absolute deviation.

    Examples
    --------
    >>> import akaike
    >>> print(akaike.Laplace(0, 2).pdf(0))
    0.25
    """

    name = "laplace"

    def _tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        z = self._standard(x, upper)
        above = z > 0
        return abs(above - 0.5 * np.exp(-abs(z)))

    def _log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        z = self._standard(x, upper)
        result, above = z - math.log(2), (z > 0).nonzero()[0]
        result[above] = np.log1p(-0.5 * np.exp(-z[above]))
        return result

    def _quantile(self, p: np.ndarray) -> np.ndarray:
        return np.copysign(np.log(2 * np.minimum(p, 1 - p)), p - 0.5) * self.scale + self.loc

    def _entropy(self) -> float:
        return 1 + math.log(2) + math.log(self.scale)

    def _standard_form(self) -> StandardForm:
        return self._outline(Tail(power=1), kinked=True), self.loc, self.scale


class Logistic(_Symmetric):
    """The logistic distribution, with distribution function 1 / (1 + exp(−(x − loc)/scale)).

    Parameters
    ----------
    loc : float
        The mean.
    scale : float
        The standard deviation times √3/π.

    Examples
    --------
    >>> import akaike
    >>> print(f"{akaike.Logistic().ppf(0.75):.4f}")
    1.0986
    """

    name = "logistic"

    def _tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return special().expit(self._standard(x, upper))

    def _log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        return special().log_expit(self._standard(x, upper))

    def _quantile(self, p: np.ndarray) -> np.ndarray:
        return special().logit(p) * self.scale + self.loc

    def _draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return rng.logistic(self.loc, self.scale, n)

    def _entropy(self) -> float:
        return 2 + math.log(self.scale)

    def _standard_form(self) -> StandardForm:
        return self._outline(Tail(power=1), width=2.0), self.loc, self.scale


class _Student(Distribution):
    """(Y − loc)/unit follows Student's t."""

    loc: float
    scale: float

    @property
    def _df_and_unit(self) -> tuple[float, float]:
        raise NotImplementedError

    def _tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        df, unit = self._df_and_unit
        z = (x - self.loc) / (-unit if upper else unit)
        p = special().stdtr(df, z)
        if df < 3:
            # SciPy squares z, which overflows while so heavy a tail still holds probability.
            far = np.flatnonzero((abs(z) > 1e100) & np.isfinite(x))
            if far.size:
                p[far] = abs((z[far] > 0) - np.exp(self._log_far_tail(x[far], upper)))
        return p

    def _log_far_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        df, unit = self._df_and_unit
        distance = abs(x - self.loc)
        if df == math.inf:
            return special().log_ndtr(-distance / unit)
        # The tail is ½ I_w(df/2, ½) at w = df / (df + z²).
        odds = (distance / (unit * math.sqrt(df))) ** 2
        w = 1 / (1 + odds)
        fraction = lower_beta_fraction(df / 2, w, w / 2, (df / (1 + 1 / odds) - w) / 2)
        return self.logpdf(x) + np.log(distance) - np.log(2 * fraction)

    def _quantile(self, p: np.ndarray) -> np.ndarray:
        df, unit = self._df_and_unit
        if df == math.inf:
            return special().ndtri(p) * unit + self.loc
        x = _t_quantile(df, p) * unit
        tail = np.minimum(p, 1 - p)
        # No tail holds more than 1e-8 to the power of df beyond `start`.
        if df < 50 and (tail < 1e-8**df).any():
            start = 1e8 * math.sqrt(df)
            far, log_z = power_law_quantiles(tail, start, StudentT(df).logpdf(start), -df)
            x[far] = np.copysign(np.exp(log_z + math.log(unit)), p[far] - 0.5)
        return x + self.loc

    def _draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        df, unit = self._df_and_unit
        z = rng.standard_t(df, n) if df < math.inf else rng.standard_normal(n)
        z *= unit
        z += self.loc
        return z

    def _entropy(self) -> float:
        df, unit = self._df_and_unit
        if df == math.inf:
            return Normal(0.0, unit).entropy()
        # ψ((df + 1)/2) − ψ(df/2)
        step = math.log1p(1 / df) + digamma_deficit(df / 2) - digamma_deficit((df + 1) / 2)
        return (df + 1) / 2 * step - float(self.logpdf(self.loc))

    def _in_scipy(self) -> tuple[Any, ...]:
        df, unit = self._df_and_unit
        return ("t", df, self.loc, unit) if df < math.inf else ("norm", self.loc, unit)

    def _standard_form(self) -> StandardForm:
        df, unit = self._df_and_unit
        if df == math.inf:
            return Normal(self.loc, unit)._standard_form()
        standard, tail = Density("student_t", (df, 0.0, 1.0)), Tail(-df)
        return Outline(standard, tail, tail, width=min(math.sqrt(df), 1.0)), self.loc, unit


class StudentT(_Student):
    """Student's t, with density proportional to (1 + z²/df)^(−(df + 1)/2).

    Parameters
    ----------
    df : float
        The degrees of freedom. ``inf`` gives the normal distribution.
    loc, scale : float
        z = (x − loc)/scale.

    Examples
    --------
    >>> import akaike
    >>> print(f"{akaike.StudentT(5).ppf(0.975):.4f}")
    2.5706
    """

    name = "student_t"
    aliases = ("t",)
    ranges: ClassVar = {"df": POSITIVE, "loc": REAL, "scale": POSITIVE}
    _may_be_infinite = ("df",)
    df: float

    def __init__(self, df: float, loc: float = 0.0, scale: float = 1.0) -> None:
        super().__init__(df, loc, scale)

    @property
    def _df_and_unit(self) -> tuple[float, float]:
        return self.df, self.scale


class PearsonVII(_Student):
    """Pearson's type VII, with density proportional to ((x − μ)² + τ²)^(−b).

    It is Student's t with 2b − 1 degrees of freedom and scale τ/√(2b − 1).

    Parameters
    ----------
    shape : float
        b, above ½. b = 1 is the Cauchy distribution.
    loc, scale : float
        μ and τ.

    Examples
    --------
    >>> import akaike
    >>> print(f"{akaike.PearsonVII(1).cdf(1):.4f}")
    0.7500
    """

    name = "pearson7"
    ranges: ClassVar = {"shape": (0.5, math.inf), "loc": REAL, "scale": POSITIVE}
    shape: float

    def __init__(self, shape: float, loc: float = 0.0, scale: float = 1.0) -> None:
        super().__init__(shape, loc, scale)

    @property
    def _df_and_unit(self) -> tuple[float, float]:
        df = 2 * self.shape - 1
        return df, self.scale / math.sqrt(df)
