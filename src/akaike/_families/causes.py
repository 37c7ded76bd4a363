"""Why a family could not be fitted."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from akaike._derived import subset
from akaike._families.incomplete import Parts, exact_part, is_complete
from akaike._families.likelihood import FamilyLikelihood
from akaike._models.distribution import COLLAPSE, DOMAIN, OUTSIDE, SHAPE_LIMIT, TIES
from akaike._models.fitter import CONSTANT, NOT_REACHED
from akaike._models.sample import Sample

#: For each of the fitter's domains, the rule in words and a test for the values that break it.
DOMAINS: dict[int, tuple[str, Any]] = {
    1: ("must not be negative", lambda x: x < 0),
    2: ("must be positive", lambda x: x <= 0),
    3: ("must lie strictly between 0 and 1", lambda x: (x <= 0) | (x >= 1)),
}
_CAUSES = {
    OUTSIDE: "no parameters were found that give every observation a positive likelihood",
    COLLAPSE: "no maximum exists: the likelihood is unbounded as the scale shrinks to 0 around "
    "one value, as happens with ties or very few values",
    NOT_REACHED: "no maximum was reached: the likelihood was still rising from every start, as it "
    "does toward a spike at one value when there are ties, few values or an unsuitable family",
    SHAPE_LIMIT: "no maximum exists: the likelihood rises as the shape falls to -1 and is "
    "unbounded below -1, as happens when the data has a sharp upper limit",
}


def explain(
    likelihood: FamilyLikelihood, code: int, values: Sequence[float], sample: Sample
) -> str | None:
    """The cause of a failed fit, in words; None for a cause that any model can have."""
    exact = exact_part(sample)
    if code == DOMAIN:
        rule, is_bad = DOMAINS[likelihood.all_free.domain]
        return f"{sample.name} {rule}, but {exact.first(is_bad)}, outside the support"
    if code == CONSTANT and len(likelihood.param_names) == 1:
        return "the data is constant, which no continuous distribution would give"
    if code == TIES:
        return (
            f"{values[1]:g} of the {sample.n_obs} values are equal, tied at {values[0]}, so "
            "no single maximum exists: half or more such ties leave the likelihood "
            "unbounded, or still rising, as the scale goes to 0"
        )
    if code == OUTSIDE and (culprit := _outside(likelihood, exact, values)):
        return f"{culprit}, outside the support that the fixed parameters allow"
    if code == OUTSIDE and (culprit := _censored_at_an_end(likelihood, sample)):
        return (
            f"{culprit} and censored, but the support or the truncation leaves no room "
            "beyond it; mark it as exact, or leave it out"
        )
    if code in _CAUSES and sample.sd and not 1e-290 < sample.sd < 1e290:
        return (
            f"{sample.name} has a standard deviation of {sample.sd:.3g}, too near the end of "
            "float64's range; rescale it"
        )
    if code == NOT_REACHED and not is_complete(sample):
        return (
            "no maximum was reached: with this censoring or truncation the likelihood keeps "
            "rising, or stays level, as the parameters run off"
        )
    return _CAUSES.get(code)


def _outside(likelihood: FamilyLikelihood, sample: Sample, values: Sequence[float]) -> str | None:
    """The first value to which these parameters give no density, if there is one."""
    if likelihood.support_ends:
        # Read off directly, since the other parameters may have no valid value.
        ends = dict(zip(likelihood.param_names, values, strict=True))
        low, high = ends[likelihood.support_ends[0]], ends.get("high", math.inf)
        if sample.low < low or sample.high > high:
            return sample.first(lambda x: (x < low) | (x > high))
    try:
        model = likelihood.family(*values)
    except ValueError:
        return None
    if model.loglik(np.array([sample.low, sample.high])) > -math.inf:
        return None
    return sample.first(lambda x: model.logpdf(x) == -np.inf)


def _censored_at_an_end(likelihood: FamilyLikelihood, sample: Sample) -> str | None:
    """The first censored value whose tail is empty whatever the parameters."""
    if sample.censoring is None:
        return None
    parts, domain = Parts.of(sample), likelihood.all_free.domain
    low = max(parts.low, 0.0 if domain else -math.inf)
    high = min(parts.high, 1.0 if domain == 3 else math.inf)
    x, side = sample.values, sample.censoring
    empty = ((side == -1) & (x <= low)) | ((side == 1) & (x >= high))
    return subset(sample, empty).first(np.isfinite) if empty.any() else None
