"""Other maxima of a family's likelihood, which an interval must hold if they are nearly as high."""

import math
from collections.abc import Iterator

import numpy as np

from akaike._errors import FitError
from akaike._estimator import Params
from akaike._families.incomplete_fit import fit_any
from akaike._families.likelihood import FamilyLikelihood
from akaike._models.fitter import BOUNDARY, LOGLIK
from akaike._models.sample import Sample
from akaike._result import Fit

#: Tails so heavy that a model of one cluster can leave the other values to them.
_HEAVY: dict[str, Params] = {
    "cauchy": {},
    "student_t": {"df": 0.7},
    "pearson7": {"shape": 0.85},
    "johnson_limits": {"skew": 0.0, "excess": 3.0},
}
#: Far shapes at which the likelihood can rise again, with the mean and sd as loc and scale.
_FAR: dict[str, list[Params]] = {
    "student_t": [{"df": math.inf}],
    "pearson7": [{"shape": 30.0}],
    "gev": [{"shape": -0.95}, {"shape": 0.0}],
    "genpareto": [{"shape": -0.95}, {"shape": 0.0}],
    "johnson_limits": [{"skew": skew, "excess": 0.0} for skew in (-1.0, 0.0, 1.0)],
}
_MOST_SORTED = 1024
_COARSE, _FINE = np.linspace(0.02, 0.98, 13), np.linspace(0.01, 0.99, 50)


def find_rivals(estimator: FamilyLikelihood, fit: Fit, sample: Sample, depth: float) -> list[Fit]:
    """The other local maxima that lie less than `depth` below the fit."""
    found, fixed = [fit], fit._fixed
    for start in _starts(estimator, fit, sample, depth):
        local = FamilyLikelihood(estimator.family, [start[key] for key in estimator.param_names])
        code, row = fit_any(local, sample, fixed)
        if code <= BOUNDARY and row[LOGLIK] > fit.loglik - depth:
            rival = estimator.unpack(code, row, sample, fixed)
            if not any(_is_same(estimator, sample, rival, known) for known in found):
                found.append(rival)
    return found[1:]


def _is_same(estimator: FamilyLikelihood, sample: Sample, one: Fit, other: Fit) -> bool:
    """Mirror images in symmetric data are as high as each other, but lie apart."""
    if abs(one.loglik - other.loglik) > 1e-3:
        return False
    if "loc" not in one.params:
        return True
    error = estimator.rough_stderr(sample, one.params)["loc"]
    return not abs(one.params["loc"] - other.params["loc"]) > 0.1 * error


def _starts(
    estimator: FamilyLikelihood, fit: Fit, sample: Sample, depth: float
) -> Iterator[Params]:
    name, fixed, n = estimator.name, fit._fixed, sample.n_obs
    for shape in _FAR.get(name, ()) if n < 200 else ():
        if not shape.keys() <= fixed.keys():
            yield {"loc": sample.mean, "scale": sample.sd, **shape, **fixed}
    # With its scale free, Cauchy's maximum is unique.
    if name not in _HEAVY or (name == "cauchy" and "scale" not in fixed):
        return
    for loc, scale in _clusters(sample, "scale" in fixed):
        start = {**_HEAVY[name], "loc": loc, "scale": scale, **fixed}
        # A start on a cluster is within a little of its maximum, for each value.
        if estimator.loglik(sample, start) > fit.loglik - depth - 3 - 0.1 * n:
            yield start


def _clusters(sample: Sample, finely: bool) -> set[tuple[float, float]]:
    """The middle and half-width of runs of a third of the values; or of many more, with none."""
    run = slice(None, None, len(sample) // _MOST_SORTED + 1)
    try:
        values = sample.values[run]
    except FitError:  # Dask gives only sums.
        return set()
    order = values.argsort()
    counts = (
        np.ones(len(order)) if sample.weights is None else sample.weights[run][order]
    ).cumsum()
    x = values[order[counts.searchsorted((_FINE if finely else _COARSE) * counts[-1])]].tolist()
    if finely:
        return {(loc, 0.0) for loc in x}
    return {(x[i], (x[i + 2] - x[i - 2]) / 2) for i in range(2, 11, 2) if x[i + 2] > x[i - 2]}
