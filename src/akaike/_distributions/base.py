"""What every distribution shares: its parameters, and the checks around its methods."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

import numpy as np

from akaike._models.arrays import as_array, is_masked_array, masked_like, place
from akaike._models.density import Density
from akaike._models.outline import Outline

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

REAL = (-math.inf, math.inf)
POSITIVE = (0.0, math.inf)
#: Below this, underflow starts to cost SciPy's tail probabilities their digits.
TINY = 1e-240
#: An outline in units z, and the loc and scale of x = loc + scale z.
StandardForm = tuple[Outline, float, float]


@cache
def special() -> ModuleType:
    """`scipy.special`, loaded on first use."""
    return import_module("scipy.special")


class Distribution(Density):
    """A family of continuous distributions; an instance is one model of that family.

    Instances are immutable, hashable and picklable, and hold their parameters as attributes.
    Methods take a scalar or an array of any shape, and a NaN point gives NaN.

    Attributes
    ----------
    name : str
        The family's name in `fit` and `compare`.
    aliases : tuple of str
        Its other names, such as SciPy's.
    ranges : dict
        The open interval of valid values for each parameter, in the order of the signature.

    Examples
    --------
    >>> import akaike
    >>> model = akaike.Gamma(shape=2, scale=3)
    >>> model.params, model.support
    ({'shape': 2.0, 'scale': 3.0}, (0.0, inf))
    >>> model.cdf([3, 6]).round(4)
    array([0.2642, 0.594 ])
    """

    name: ClassVar[str]
    aliases: ClassVar[tuple[str, ...]] = ()
    ranges: ClassVar[dict[str, tuple[float, float]]]
    #: Parameters whose limit at infinity is itself a model.
    _may_be_infinite: ClassVar[tuple[str, ...]] = ()
    _values: tuple[float, ...]

    def __init__(self, *values: float) -> None:
        state = self.__dict__
        if state:
            self._refuse_change()
        for key, (low, high) in self.ranges.items():
            value = values[len(state)]
            if type(value) is int:
                value = float(value)
            if type(value) is not float or not low < value < high:
                value = self._checked(key, value)
            state[key] = value
        state["_values"] = values = tuple(state.values())
        Density.__init__(self, self.name, values)

    @classmethod
    def _checked(cls, key: str, value: Any) -> float:
        subject = f"{key} of {cls.__name__}"
        if not isinstance(value, int | float):
            array = as_array(value, subject)
            if array.ndim:
                raise TypeError(f"{subject} must be one number, but has shape {array.shape}")
            value = array[()]
        value = float(value)
        low, high = cls.ranges[key]
        closed = key in cls._may_be_infinite
        if low < value < high or (closed and value == math.inf):
            return value
        needs = [] if closed else ["finite"]
        if low > -math.inf:
            needs.insert(0, "positive" if low == 0 else f"greater than {low}")
        raise ValueError(f"{subject} must be {' and '.join(needs)}, but is {value}")

    def _refuse_change(self, *_: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is immutable; make a new one")

    __setattr__ = __delattr__ = _refuse_change

    def __eq__(self, other: Any) -> bool:
        return self._values == other._values if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.name, self._values))

    def __repr__(self) -> str:
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.params.items())
        return f"{type(self).__name__}({arguments})"

    def __reduce__(self) -> tuple[Any, ...]:
        import copyreg

        # Pickle's own recipe for "a new instance of this class", filled by `__setstate__`.
        return copyreg.__newobj__, (type(self),), self.params  # type: ignore[attr-defined]

    def __setstate__(self, params: dict[str, float]) -> None:
        type(self).__init__(self, **params)

    @property
    def params(self) -> dict[str, float]:
        """The parameters by name."""
        return dict(zip(self.ranges, self._values))  # noqa: B905 (`strict` doubles the time)

    @property
    def support(self) -> tuple[float, float]:
        """The ends of the interval outside which the density is zero."""
        return REAL

    def cdf(self, x: ArrayLike) -> Any:
        """The distribution function P(Y ≤ x).

        Examples
        --------
        >>> import akaike
        >>> akaike.Cauchy().cdf([-1, 0, 1])
        array([0.25, 0.5 , 0.75])
        """
        return _pointwise(self._tail, x, False)

    def sf(self, x: ArrayLike) -> Any:
        """The survival function P(Y > x), accurate where ``1 - cdf(x)`` is not.

        Examples
        --------
        >>> import akaike
        >>> print(f"{akaike.Normal().sf(10):.3e}")
        7.620e-24
        """
        return _pointwise(self._tail, x, True)

    def logcdf(self, x: ArrayLike) -> Any:
        """log P(Y ≤ x), accurate where `cdf` underflows or rounds to 1.

        Examples
        --------
        >>> import akaike
        >>> print(akaike.Logistic().logcdf(-2000))
        -2000.0
        """
        return _pointwise(self._log_tail, x, False)

    def logsf(self, x: ArrayLike) -> Any:
        """log P(Y > x), accurate where `sf` underflows or rounds to 1.

        Examples
        --------
        >>> import akaike
        >>> print(f"{akaike.Gamma(3).logsf(2000):.3f}")
        -1985.490
        """
        return _pointwise(self._log_tail, x, True)

    def ppf(self, p: ArrayLike) -> Any:
        """The quantile function: the x at which `cdf` is p.

        Raises
        ------
        ValueError
            If a probability is outside [0, 1].

        Examples
        --------
        >>> import akaike
        >>> akaike.Normal().ppf([0.5, 0.975, 1]).round(3)
        array([0.  , 1.96,  inf])
        """
        array = _floats(p, "p")
        flat = array.reshape(-1)
        plain = not flat.size or (flat.min() > 0 and flat.max() < 1)
        if not plain and (bad := np.flatnonzero((flat < 0) | (flat > 1))).size:
            raise ValueError(
                "p must be a probability between 0 and 1, "
                f"but {place('p', array.shape, bad[0])} is {flat[bad[0]]}"
            )
        with np.errstate(all="ignore"):
            x = self._quantile(flat)
        if not plain:
            x[flat == 0], x[flat == 1] = self.support
        return masked_like(p, x.reshape(array.shape)[()])

    def prob(self, a: ArrayLike, b: ArrayLike) -> Any:
        """P(a < Y ≤ b), accurate in either tail and for narrow intervals.

        Raises
        ------
        ValueError
            If a exceeds b.

        Examples
        --------
        >>> import akaike
        >>> print(f"{akaike.Normal().prob(-1, 1):.4f} {akaike.Normal().prob(10, 11):.3e}")
        0.6827 7.620e-24
        """
        ends = np.broadcast_arrays(_floats(a, "a"), _floats(b, "b"))
        p = self._between(ends[0].reshape(-1), ends[1].reshape(-1), ends[0].shape)
        if is_masked_array(a) or is_masked_array(b):
            masks = [np.ma.getmaskarray(np.ma.asarray(end)) for end in (a, b)]
            return np.ma.masked_array(p, masks[0] | masks[1])
        return p

    def _between(self, a: np.ndarray, b: np.ndarray, shape: tuple[int, ...]) -> Any:
        bad = np.flatnonzero(a > b)
        if bad.size:
            raise ValueError(
                f"a must not exceed b, but {place('a', shape, bad[0])} is {a[bad[0]]} "
                f"and {place('b', shape, bad[0])} is {b[bad[0]]}"
            )
        with np.errstate(all="ignore"):
            lesser, greater = self._tail(a, False), self._tail(b, False)
            upper = lesser > 0.5
            if upper.any():
                lesser[upper] = self._tail(b[upper], True)
                greater[upper] = self._tail(a[upper], True)
            p = np.maximum(greater - lesser, 0.0)
            narrow = np.flatnonzero(p < 1e-3 * greater)
            if narrow.size:
                # The difference has lost digits. Integrate instead, where that loses fewer.
                area, error = self._narrow_area(a[narrow], b[narrow])
                better = error < 1e-15 * greater[narrow]
                p[narrow[better]] = area[better]
        return p.reshape(shape)[()]

    def _narrow_area(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """∫ pdf by Gauss's three-point rule, and how far that is from the two-point rule."""
        half = (b - a) / 2
        nodes = np.array([0.0, -(0.6**0.5), 0.6**0.5, -(3**-0.5), 3**-0.5])
        y = self.pdf(a + half + np.outer(nodes, half))
        area = half * (8 * y[0] + 5 * (y[1] + y[2])) / 9
        low, high = self.support
        return area, np.where((a >= low) & (b <= high), abs(area - half * (y[3] + y[4])), np.inf)

    def sample(
        self, size: int | tuple[int, ...] | None, rng: np.random.Generator | int | None = None
    ) -> Any:
        """Independent draws from the model.

        Parameters
        ----------
        size : int, tuple of int or None
            The shape of the result; None gives one number.
        rng : numpy.random.Generator or int, optional
            The source of randomness, or a seed for it.

        Examples
        --------
        >>> import akaike
        >>> akaike.Weibull(1.5).sample((2, 3), rng=0).shape
        (2, 3)
        """
        shape = () if size is None else size if isinstance(size, tuple | list) else (size,)
        if not all(isinstance(n, int | np.integer) for n in shape):
            raise TypeError(f"size must be an integer or a tuple of integers, but is {size!r}")
        if any(n < 0 for n in shape):
            raise ValueError(f"size must not be negative, but is {size!r}")
        with np.errstate(all="ignore"):
            return self._draw(np.random.default_rng(rng), math.prod(shape)).reshape(shape)[()]

    def entropy(self) -> float:
        """The differential entropy −E log f(Y), in nats.

        Examples
        --------
        >>> import akaike
        >>> akaike.Exponential().entropy()
        1.0
        """
        return self._entropy()

    def to_scipy(self) -> Any:
        """The same model as a frozen `scipy.stats` distribution.

        Examples
        --------
        >>> import akaike
        >>> print(akaike.Exponential(rate=4).to_scipy().mean())
        0.25
        """
        from scipy import stats

        name, *arguments = self._in_scipy()
        return getattr(stats, name)(*arguments)

    def plot(
        self, *, ax: Any = None, limits: tuple[float, float] | None = None, **style: Any
    ) -> Any:
        """Draw the density, and return the Axes. This needs matplotlib, from the extra ``plot``.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default a new figure is made.
        limits : (low, high), optional
            The range of x; by default the bulk of the distribution.
        **style
            Properties of the line, such as ``color`` and ``label``.

        Examples
        --------
        >>> import akaike
        >>> ax = akaike.Normal().plot()
        >>> len(akaike.Cauchy().plot(ax=ax, linestyle="--").lines)
        2
        """
        from akaike._plots.distribution import plot_model

        return plot_model(self, ax, limits, style)

    def _dask_sums(self, x: Any) -> Any:
        """What the compiled `loglik` sums over, if `x` is a Dask collection."""
        from akaike._dask.sample import DaskSums

        return DaskSums.flat(x)

    @property
    def _placed(self) -> tuple[Outline, float, float, tuple[float, float]]:
        """The model as quadrature takes it."""
        state = self.__dict__  # On Python 3.11, cached_property's lock costs more than the rest.
        if "_placed" not in state:
            state["_placed"] = *self._standard_form(), self.support
        return state["_placed"]

    # A family fills in what follows. Arrays are flat and float64; x and p are the caller's.

    def _tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        """P(Y > x) if `upper`, else P(Y ≤ x)."""
        raise NotImplementedError

    def _log_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        p = self._tail(x, upper)
        result = np.log(p)
        near_one = p > 0.99
        if near_one.any():
            result[near_one] = np.log1p(-self._tail(x[near_one], not upper))
        far = p < TINY
        if far.any():
            low, high = self.support
            far &= (x > low) & (x < high)
            result[far] = self._log_far_tail(x[far], upper)
        return result

    def _log_far_tail(self, x: np.ndarray, upper: bool) -> np.ndarray:
        """`_log_tail` at points inside the support where `_tail` underflows."""
        return np.log(self._tail(x, upper))

    def _quantile(self, p: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _refine_quantile(self, x: np.ndarray, p: np.ndarray, upper: bool) -> np.ndarray:
        """Newton's method in log x on the log of a tail, from near where that tail is p."""
        log_p = np.log(p)
        for _ in range(30):
            log_tail = self._log_tail(x, upper)
            step = (log_tail - log_p) * np.exp(log_tail - self.logpdf(x)) / x
            x = x * np.exp(step if upper else -step)
            if not np.any((abs(log_tail - log_p) > 1e-7) & (abs(step) > 1e-15)):
                break
        return x

    def _draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return self._quantile(rng.random(n))

    def _entropy(self) -> float:
        raise NotImplementedError

    def _in_scipy(self) -> tuple[Any, ...]:
        """The name in `scipy.stats`, then its shapes, loc and scale."""
        raise NotImplementedError

    def _standard_form(self) -> StandardForm:
        """How the model's tails fall and where it peaks, for KL information."""
        raise NotImplementedError


def _floats(x: ArrayLike, name: str) -> np.ndarray:
    return as_array(x, name).astype(np.float64, copy=False)


def _pointwise(tail: Callable[[np.ndarray, bool], np.ndarray], x: ArrayLike, upper: bool) -> Any:
    array = _floats(x, "x")
    with np.errstate(all="ignore"):
        return masked_like(x, tail(array.reshape(-1), upper).reshape(array.shape)[()])
