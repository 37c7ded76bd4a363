"""A family's likelihood: its value, score and compiled fit."""

import math
from collections.abc import Sequence

import numpy as np

from akaike._distributions import Distribution
from akaike._estimator import Estimator, Params
from akaike._families.incomplete import Parts, exact_part, is_complete
from akaike._models.distribution import DistributionFitter
from akaike._models.sample import Sample

_SUPPORT_ENDS = {"uniform": ("low", "high"), "pareto": ("scale",)}


class FamilyLikelihood(Estimator):
    """Independent draws from one family. Given a `start`, its fits climb from that alone."""

    def __init__(self, family: type[Distribution], start: Sequence[float] | None = None) -> None:
        self.family, self.start = family, start
        self.name = family.name
        self.param_names = tuple(family.ranges)
        self.support_ends = _SUPPORT_ENDS.get(self.name, ())
        #: Whether the density has a corner at `loc`, so that ℓ has a kink at each value.
        self.has_corner = self.name == "laplace"
        self.all_free = DistributionFitter(self.name, self.param_names, {}, start)

    def fitter(self, fixed: Params) -> DistributionFitter:
        if not fixed:
            return self.all_free
        return DistributionFitter(self.name, self.param_names, fixed, self.start)

    def admits(self, sample: Sample) -> bool:
        """Whether the family's support holds the exact values."""
        return self.all_free.admits(exact_part(sample))

    def build(self, params: Params) -> Distribution:
        return self.family(**params)

    def loglik(self, sample: Sample, params: Params) -> float:
        parts = None if is_complete(sample) else Parts.of(sample)
        values, is_plain = [], not (parts or self.support_ends)
        for key, (low, high) in self.family.ranges.items():
            values.append(params[key])
            is_plain = is_plain and low < params[key] < high
        if not is_plain:
            try:
                model = self.family(*values)
            except ValueError:
                return -math.inf
        loglik, _ = self.all_free.loglik_and_score(parts.exact if parts else sample, values, False)
        if parts:
            loglik += parts.correction(model)
        return loglik if loglik == loglik else -math.inf

    def score(self, sample: Sample, params: Params) -> Params | None:
        if not is_complete(sample):
            return None
        values = [params[key] for key in self.param_names]
        _, score = self.all_free.loglik_and_score(sample, values, True)
        return dict(zip(self.param_names, score or ()))  # noqa: B905 (`strict` is slow)

    def terms(self, sample: Sample, params: Params) -> np.ndarray:
        model = self.build(params)
        if is_complete(sample):
            return model.logpdf(sample.values)
        return Parts.of(sample).terms(model, sample)

    def term_slopes(
        self, sample: Sample, params: Params, names: list[str], moves: np.ndarray
    ) -> np.ndarray | None:
        # The kernel takes a whole vector for each value, so differences soon overtake it, unless
        # an offset leaves them too few digits.
        is_long = len(sample) > 250 and abs(sample.mean) < 1e4 * sample.sd
        if is_long or not is_complete(sample) or math.inf in params.values():
            return None
        values, wanted = list(params.values()), list(map(self.param_names.index, names))
        return moves.dot(self.all_free.term_scores(sample, values, wanted))

    def limits(self, sample: Sample, name: str) -> tuple[float, float]:
        low, high = self.family.ranges[name]
        if name in self.support_ends:
            exact = exact_part(sample)
            return (exact.high, high) if name == "high" else (low, exact.low)
        return (-1.0, high) if name == "shape" and low == -math.inf else (low, high)

    def rough_stderr(self, sample: Sample, params: Params) -> Params:
        values = [params[key] for key in self.param_names]
        units = self.all_free.units(values)
        root = math.sqrt(sample.n_obs)
        return {key: unit / root for key, unit in zip(self.param_names, units, strict=True)}
