"""Censored or truncated data that lies far from zero, restated as a problem near zero.

Such a likelihood is climbed with differences, which need digits that an offset would use up.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from akaike._derived import LOCATIONS, mapped
from akaike._distributions import (
    Distribution,
    Exponential,
    Gamma,
    GumbelMin,
    LogNormal,
    Normal,
    Pareto,
    Weibull,
)
from akaike._estimator import Params
from akaike._models.sample import Sample


class Restated(NamedTuple):
    """A fit with the same maximum."""

    family: type[Distribution]
    sample: Sample
    fixed: Params
    #: From its parameters to the original's, or to None if they show that the two fits differ.
    back: Callable[[Params], Params | None]


def restate(family: type[Distribution], sample: Sample, fixed: Params) -> Restated | None:
    """None where the fit is best left as it is."""
    centre = sample.mean
    if abs(centre) < 100 * sample.sd or len(fixed) == len(family.ranges):
        return None
    if any(key in LOCATIONS for key in family.ranges):
        return _shifted(family, sample, fixed, centre)
    if sample.low <= 0:
        return None
    if family is Exponential and sample.truncation and sample.truncation[0] > 0:
        # It has no memory of the time before the truncation.
        return _shifted(family, sample, fixed, sample.truncation[0])
    if family is LogNormal:
        return _lognormal(sample, fixed, centre)
    if family is Weibull:
        return _weibull(sample, fixed, centre)
    if family is Pareto and sample.sd and fixed.get("scale", centre) > centre - 100 * sample.sd:
        return _pareto(sample, fixed)
    if family is Gamma and not fixed and centre > 300 * sample.sd:
        return _gamma(sample, centre)
    return None


def _log_ratio(x: np.ndarray, centre: float) -> np.ndarray:
    """log(x/centre), and −inf for a truncation's end at or below zero."""
    with np.errstate(divide="ignore"):
        near = np.log1p(np.maximum((x - centre) / centre, -1.0))
        return np.where(x > centre / 2, near, np.log(np.maximum(x, 0.0) / centre))


def _shifted(family: type[Distribution], sample: Sample, fixed: Params, by: float) -> Restated:
    def moved(params: Params, step: float) -> Params:
        return {key: value + step if key in LOCATIONS else value for key, value in params.items()}

    near_zero = mapped(sample, lambda x: x - by)
    return Restated(family, near_zero, moved(fixed, -by), lambda params: moved(params, by))


def _lognormal(sample: Sample, fixed: Params, centre: float) -> Restated:
    held = {}
    if "meanlog" in fixed:
        held["loc"] = fixed["meanlog"] - math.log(centre)
    if "sdlog" in fixed:
        held["scale"] = fixed["sdlog"]

    def back(params: Params) -> Params:
        return {"meanlog": params["loc"] + math.log(centre), "sdlog": params["scale"]}

    return Restated(Normal, mapped(sample, lambda x: _log_ratio(x, centre)), held, back)


def _weibull(sample: Sample, fixed: Params, centre: float) -> Restated:
    held = {}
    if "scale" in fixed:
        held["loc"] = float(_log_ratio(np.array(fixed["scale"]), centre))
    if "shape" in fixed:
        held["scale"] = 1 / fixed["shape"]

    def back(params: Params) -> Params:
        return {"shape": 1 / params["scale"], "scale": centre * float(np.exp(params["loc"]))}

    return Restated(GumbelMin, mapped(sample, lambda x: _log_ratio(x, centre)), held, back)


def _pareto(sample: Sample, fixed: Params) -> Restated:
    """A power of Y over its least value is Pareto too."""
    least, power = sample.low, sample.low / (sample.high - sample.low)

    def raised(x: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.exp(power * _log_ratio(x, least))

    held = {}
    if "scale" in fixed:
        held["scale"] = float(raised(np.array(fixed["scale"])))
    if "shape" in fixed:
        held["shape"] = fixed["shape"] / power

    def back(params: Params) -> Params:
        scale = least + least * math.expm1(math.log(params["scale"]) / power)
        return {"shape": params["shape"] * power, "scale": scale}

    return Restated(Pareto, mapped(sample, raised), held, back)


def _gamma(sample: Sample, centre: float) -> Restated:
    """Wilson and Hilferty: ∛(Y/mean) is normal, with variance v = 1/(9 shape) and mean 1 − v.

    The error is of the order of v.
    """

    def back(params: Params) -> Params | None:
        loc, variance = params["loc"], params["scale"] ** 2
        if not variance < 2e-6 * (1 + loc) ** 2:
            return None  # Censoring or truncation has made the data narrower than the model.
        # r = ∛(mean/centre) solves r − variance/r = 1 + loc.
        excess = loc + 2 * variance / (1 + loc + math.hypot(1 + loc, 2 * params["scale"]))
        shape = (1 + excess) ** 2 / (9 * variance)
        return {"shape": shape, "scale": centre * math.exp(3 * math.log1p(excess)) / shape}

    roots = mapped(sample, lambda x: np.expm1(_log_ratio(x, centre) / 3))
    return Restated(Normal, roots, {}, back)
