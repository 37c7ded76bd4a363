"""The public functions of KL information."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from akaike._arguments import read_count, read_finite
from akaike._distributions import Distribution
from akaike._kl.closed_forms import CLOSED_FORMS
from akaike._kl.foreign import Foreign
from akaike._kl.from_scipy import Moved, convert
from akaike._models import quadrature
from akaike._models.outline import Callback
from akaike._models.trapezoid import trapezoid
from akaike._table import render

MAX_INTERVALS = 10**9


class Trapezoid(NamedTuple):
    """The result of `kl_trapezoid`."""

    #: The rule's estimate of I(g; f).
    value: float
    #: The width of an interval.
    step: float
    #: ∫ g on the same grid. Unless it is close to 1, the grid is too short or too coarse.
    mass: float

    def _repr_html_(self) -> str:
        return render({name: [value] for name, value in self._asdict().items()}).html


def kl_trapezoid(g: Any, f: Any, lower: float, upper: float, intervals: int) -> Trapezoid:
    """The textbook's trapezoid rule for I(g; f) = ∫ g log(g/f), on a grid that you choose.

    For the value itself, without a grid, use `kl_divergence`.

    Parameters
    ----------
    g, f : Distribution or frozen SciPy distribution
        The true model, and the model that approximates it.
    lower, upper : float
        The ends of the grid.
    intervals : int
        The number of equal intervals, at most 10⁹.

    Returns
    -------
    Trapezoid
        A named tuple of `value`, `step` and `mass`. The value is ``inf`` if f is zero at a point
        of the grid where g is not.

    Raises
    ------
    ValueError
        If the grid is not valid, or has a point at which a density is infinite.

    Examples
    --------
    >>> import akaike
    >>> rule = akaike.kl_trapezoid(akaike.Normal(), akaike.Cauchy(), -8, 8, 64)
    >>> print(f"{rule.value:.7f} {rule.step} {rule.mass:.7f}")
    0.2592445 0.25 1.0000000
    """
    intervals = read_count(intervals, "intervals", 1, MAX_INTERVALS)
    lower, upper = read_finite(lower, "lower"), read_finite(upper, "upper")
    if not 0 < upper - lower < math.inf:
        raise ValueError(
            f"lower and upper must be finite with lower < upper, but are {lower} and {upper}; "
            "kl_divergence needs no grid"
        )
    value, mass = trapezoid(_on_grid(g, "g"), _on_grid(f, "f"), lower, upper, intervals)
    if not (mass < math.inf and value > -math.inf):
        raise ValueError(
            f"the density of {'f' if mass < math.inf else 'g'} is infinite or undefined at a "
            "point of the grid; move the grid off it, or use kl_divergence"
        )
    return Trapezoid(value, (upper - lower) / intervals, mass)


def kl_divergence(g: Any, f: Any) -> float:
    """The Kullback-Leibler information I(g; f) = ∫ g log(g/f), in nats.

    Parameters
    ----------
    g, f : Distribution or frozen SciPy distribution
        The true model, and the model that approximates it.

    Returns
    -------
    float
        Never negative, and good to 1e-9 (relative, above 1). It is ``inf`` if g has mass where f
        has none, or if the tails of g are too heavy for those of f.

    Raises
    ------
    ArithmeticError
        If that accuracy cannot be reached.

    Examples
    --------
    >>> import akaike
    >>> print(f"{akaike.kl_divergence(akaike.Normal(), akaike.Cauchy()):.9f}")
    0.259244532
    >>> akaike.kl_divergence(akaike.Cauchy(), akaike.Normal())
    inf
    """
    if isinstance(g, Distribution) and isinstance(f, Distribution):
        value = _closed_form(g, f)
        if math.isnan(value):
            value = quadrature.divergence(g._placed, f._placed)
    else:
        true, model = convert(g, "g"), convert(f, "f")
        value = _closed_form(true.model, model.model) if true[1:] == model[1:] else math.nan
        if math.isnan(value):
            value = quadrature.divergence(_placed(true), _placed(model))
    if math.isnan(value):
        raise _out_of_reach("the KL information of", g, f)
    return value


def expected_loglik(g: Any, f: Any) -> float:
    """The expected log-likelihood E log f(Y) of one observation Y from g.

    It is ``-entropy(g) - kl_divergence(g, f)``, and so ``-inf`` where the information is infinite.

    Parameters
    ----------
    g, f : Distribution or frozen SciPy distribution
        The true model, and the model that approximates it.

    Examples
    --------
    >>> import akaike
    >>> print(f"{akaike.expected_loglik(akaike.Exponential(), akaike.Normal()):.6f}")
    -1.918939
    """
    information = kl_divergence(g, f)
    return -information if information == math.inf else -entropy(g) - information


def entropy(g: Any) -> float:
    """The differential entropy −E log g(Y), in nats.

    Parameters
    ----------
    g : Distribution or frozen SciPy distribution

    Examples
    --------
    >>> import akaike
    >>> from scipy import stats
    >>> print(f"{akaike.entropy(stats.triang(0.5, scale=2)):.6f}")
    0.500000
    """
    model, _, scale = convert(g, "g")
    value = quadrature.entropy(model._placed) if isinstance(model, Foreign) else model.entropy()
    if math.isnan(value):
        raise _out_of_reach("the entropy of", g)
    return value + math.log(scale)


def _closed_form(g: Any, f: Any) -> float:
    """NaN if there is none."""
    if type(g) is not type(f):
        return math.nan
    if g == f:
        return 0.0
    form = CLOSED_FORMS.get(type(g))
    return form(*g._values, *f._values) if form else math.nan


def _on_grid(given: Any, name: str) -> tuple[Distribution | Callback, float, float]:
    model, loc, scale = convert(given, name)
    return Callback(model.logpdf) if isinstance(model, Foreign) else model, loc, scale


def _placed(moved: Moved) -> tuple[Any, float, float, tuple[float, float]]:
    model, shift, stretch = moved
    outline, loc, scale, (low, high) = model._placed
    support = shift + stretch * low, shift + stretch * high
    return outline, shift + stretch * loc, stretch * scale, support


def _out_of_reach(what: str, *models: Any) -> ArithmeticError:
    names = (model.dist.name if hasattr(model, "dist") else repr(model) for model in models)
    if all(isinstance(model, Distribution) for model in models):
        cause = "a peak is too narrow for its distance from zero, or a parameter too extreme"
    else:
        cause = (
            "a logpdf is -inf, NaN or imprecise where g has mass, "
            "or a density does not integrate to 1"
        )
    return ArithmeticError(
        f"{what} {' against '.join(names)} could not be computed to 1e-9: {cause}"
    )
