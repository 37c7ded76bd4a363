"""SciPy's distributions as our own models where we have the family, else by their `logpdf`."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from akaike import _distributions as ours
from akaike._distributions import Distribution
from akaike._kl.foreign import Foreign


class Moved(NamedTuple):
    """The distribution of loc + scale Y, where Y follows `model`."""

    model: Distribution | Foreign
    loc: float
    scale: float


#: By SciPy's name, our model from its shapes, loc and scale.
_WITH_LOC: dict[str, Callable[..., Distribution]] = {
    "norm": ours.Normal,
    "cauchy": ours.Cauchy,
    "t": ours.StudentT,
    "gumbel_r": ours.Gumbel,
    "gumbel_l": ours.GumbelMin,
    "laplace": ours.Laplace,
    "logistic": ours.Logistic,
    "johnsonsu": ours.JohnsonSU,
    "uniform": lambda loc, scale: ours.Uniform(loc, loc + scale),
    "genextreme": lambda c, loc, scale: ours.GEV(-c, loc, scale),
}
#: Likewise from its shapes and scale.
_WITH_SCALE: dict[str, Callable[..., Distribution]] = {
    "expon": lambda scale: ours.Exponential(1 / scale),
    "chi2": lambda df, scale: ours.Gamma(df / 2, 2 * scale),
    "gamma": ours.Gamma,
    "erlang": ours.Gamma,
    "lognorm": lambda s, scale: ours.LogNormal(math.log(scale), s),
    "weibull_min": ours.Weibull,
    "rayleigh": lambda scale: ours.Weibull(2, scale * math.sqrt(2)),
    "genpareto": ours.GenPareto,
    "pareto": ours.Pareto,
}
#: Likewise from its shapes alone.
_STANDARD: dict[str, Callable[..., Distribution]] = {
    "beta": ours.Beta,
    "arcsine": lambda: ours.Beta(0.5, 0.5),
    "powerlaw": lambda a: ours.Beta(a, 1),
}


def convert(model: Any, name: str) -> Moved:
    """What the caller passed as the argument `name`, ready for the KL routines."""
    if isinstance(model, Distribution):
        return Moved(model, 0.0, 1.0)
    stats = sys.modules.get("scipy.stats")  # whoever holds one of its objects has imported it
    if stats and isinstance(model, stats.rv_continuous) and not model.numargs:
        model = model()
    if stats and isinstance(getattr(model, "dist", None), stats.rv_continuous):
        return _from_frozen(model, name, stats)
    if stats and type(model) is getattr(stats, "Normal", None) and not np.ndim(model.mu):
        return Moved(ours.Normal(model.mu, model.sigma), 0.0, 1.0)
    if all(hasattr(model, key) for key in ("logpdf", "icdf", "support")) and not (
        isinstance(model, type) or _is_discrete(model)
    ):
        functions = model.logpdf, model.logpdf, model.icdf, getattr(model, "cdf", None)
        return Moved(Foreign(name, model.support(), *functions), 0.0, 1.0)
    hint = "; pass its .model" if isinstance(getattr(model, "model", None), Distribution) else ""
    raise TypeError(
        f"{name} must be a continuous distribution with its parameters, such as "
        f"akaike.Normal(0, 1) or scipy.stats.norm(0, 1), but is a {type(model).__name__}{hint}"
    )


def _is_discrete(model: Any) -> bool:
    return hasattr(model, "pmf") and bool(np.any(model.pmf(model.median()) > 0))


def _from_frozen(frozen: Any, name: str, stats: Any) -> Moved:
    family: Any = frozen.dist
    values = frozen.args
    keys = _keys(family.shapes)
    if len(values) < len(keys):
        given = {"loc": 0.0, "scale": 1.0, **frozen.kwds}
        values += tuple([given[key] for key in keys[len(values) :]])
    for value in values:
        if type(value) is not float and type(value) is not int and np.ndim(value):
            raise TypeError(f"{name} must be one distribution, but its parameters are arrays")
    *shapes, loc, scale = map(float, values)
    if not (0 < scale < math.inf and math.isfinite(loc)):
        raise ValueError(
            f"{name} needs a finite loc and a positive scale, but they are {loc} and {scale}"
        )
    # A subclass may keep the name and change the density.
    if type(getattr(stats, family.name, stats)) is type(family):
        known = _as_ours(family.name, loc, scale, *shapes)
        if known:
            return known
    return Moved(_as_foreign(family, shapes, name, stats), loc, scale)


def _as_foreign(family: Any, shapes: list[float], name: str, stats: Any) -> Foreign:
    kind, generic = type(family), stats.rv_continuous
    arrays = [np.array([shape]) for shape in shapes]

    def public(method: str) -> Callable[[Any], Any]:
        return lambda x: getattr(family, method)(x, *shapes)

    def unchecked(method: str) -> Callable[[Any], Any]:
        """The method that a family defines; the public one adds checks that take far longer."""
        if getattr(kind, method) is not getattr(generic, method):
            return public(method)
        return lambda x: getattr(family, f"_{method}")(x, *arrays)

    support = family.support(*shapes)
    edges: tuple[float, ...] = ()
    # The generic one integrates the density, and would miss what we miss.
    cdf = None if kind._cdf is generic._cdf else public("cdf")
    if kind is stats.rv_histogram:
        filled = np.flatnonzero(family.pdf(family._hbins[:-1]))
        edges = tuple(family._hbins[filled[0] : filled[-1] + 2].tolist())
        support = edges[0], edges[-1]
    return Foreign(
        name, support, public("logpdf"), unchecked("logpdf"), unchecked("ppf"), cdf, edges
    )


@lru_cache
def _keys(shapes: str | None) -> tuple[str, ...]:
    return *(shapes or "").replace(",", " ").split(), "loc", "scale"


@lru_cache  # one true model is often set against many others
def _as_ours(family: str, loc: float, scale: float, *shapes: float) -> Moved | None:
    if family in _WITH_LOC:
        return Moved(_WITH_LOC[family](*shapes, loc, scale), 0.0, 1.0)
    if family in _WITH_SCALE:
        return Moved(_WITH_SCALE[family](*shapes, scale), loc, 1.0)
    if family in _STANDARD:
        return Moved(_STANDARD[family](*shapes), loc, scale)
    return None
