"""The user's log-likelihood as a model, with what inference needs of it."""

import math
from typing import Any

import numpy as np

from akaike._errors import FitError
from akaike._estimator import Estimator, Params
from akaike._inference.covariance import Covariance
from akaike._inference.information import observed_covariance
from akaike._inference.intervals import Drop
from akaike._inference.likelihood import Likelihood
from akaike._inference.profile import refitted
from akaike._mle.kinks import without_kinks
from akaike._mle.profile import LocalProfile
from akaike._mle.search import Search
from akaike._optimizer.callables import Ending, Named
from akaike._result import Fit

# If other estimates explain all but this share of one's error, the climb's Hessian has lost digits.
_LEAST_UNEXPLAINED = 0.03


class UserLikelihood(Estimator):
    """The user's functions of named parameters, which hold their own data."""

    def __init__(self, name: str, functions: Named, ranges: dict[str, tuple[float, float]]) -> None:
        self.name = name
        self.param_names = tuple(ranges)
        self._functions = functions
        self._ranges = ranges
        self._start: Params = {}  # the user's
        self._stand_ins: dict[str, float] = {}  # for estimates that are infinite
        self._ending: Ending
        self._measured: Covariance | None

    def _finite(self, params: Params) -> Params:
        """No further out than the stand-ins, past which the user's formula may be all rounding."""
        far = {name: x for name, x in self._stand_ins.items() if params.get(name, 0) / x > 1}
        return {**params, **far}

    def _point(self, params: Params) -> np.ndarray:
        if self._stand_ins:
            params = self._finite(params)
        return np.array([params[name] for name in self.param_names], float)

    # Fitting

    def _search(self, start: np.ndarray, fixed: Params) -> Ending:
        ranges = {**self._ranges, **{name: (value, value) for name, value in fixed.items()}}
        return Search(self._functions, ranges).run(start, self.name)

    @np.errstate(all="ignore")
    def maximum(self, start: Params, fixed: Params) -> Fit:
        """The fit, whose ending this estimator keeps for inference."""
        self._ending = end = self._search(self._point(start), fixed)
        params = dict(zip(self.param_names, end.x.tolist(), strict=True))
        self._start, status = start, "ok"
        if name := end.runaway:
            self._stand_ins[name] = params[name]
            params[name], status = math.copysign(math.inf, params[name]), "boundary"
        for (name, value), held in zip(params.items(), end.held, strict=True):
            low, high = self._ranges[name]
            if (held or value in (low, high)) and name not in fixed and name != end.runaway:
                # Where ℓ is not finite on the bound itself, the estimate is the limit.
                self._ranges[name] = (value, high) if value - low < high - value else (low, value)
                status = "boundary"
        fit = Fit(self, None, params, fixed, end.value, self._functions.n_terms or math.nan, status)
        # Checked now, so that the errors stand even if the function's data changes.
        self._measured = self._measured_cov(fit)
        return fit

    def _nearer(self) -> Params:
        """The starts of estimates that lie far out on a plateau, where a climb finds no slope."""
        end, errors = self._ending, self.rough_stderr(None, {})
        return {
            name: first
            for (name, first), last in zip(self._start.items(), end.x.tolist(), strict=True)
            if name == end.runaway
            or (first and last / first > 10 and (errors[name] > abs(last) or end.stop == "ridge"))
        }

    @np.errstate(all="ignore")
    def refit(self, sample: Any, fixed: Params, start: Params) -> Fit:
        fixed, nearer = self._finite(fixed), self._nearer()
        low, high = zip(*self._ranges.values(), strict=True)
        estimates = dict(zip(self.param_names, self._ending.x.tolist(), strict=True))
        x, safer = (
            self._point({**p, **nearer, **fixed}).clip(low, high) for p in (start, estimates)
        )
        if not math.isfinite(self._functions.total(x)):
            x = safer
        try:
            end = self._search(x, fixed)
        except FitError:
            first = self._point({**self._start, **fixed}).clip(low, high)
            if not math.isfinite(self._functions.total(first)):
                raise
            end = self._search(first, fixed)
        params = dict(zip(self.param_names, end.x.tolist(), strict=True))
        return Fit(self, None, params, fixed, end.value, math.nan)

    def build(self, params: Params) -> None:
        return None

    # The likelihood around the fit

    def loglik(self, sample: Any, params: Params) -> float:
        with np.errstate(all="ignore"):
            value = self._functions.total(self._point(params))
        return value if math.isfinite(value) else -math.inf

    def score(self, sample: Any, params: Params) -> Params | None:
        if self._functions.grad is None:
            return None
        with np.errstate(all="ignore"):
            score = self._functions.score(self._point(params))
        return dict(zip(self.param_names, score.tolist(), strict=True))

    def terms(self, sample: Any, params: Params) -> np.ndarray | None:
        if not self._functions.n_terms:
            return None
        with np.errstate(all="ignore"):
            return self._functions.terms(self._point(params))

    def limits(self, sample: Any, name: str) -> tuple[float, float]:
        return self._ranges[name]

    def rough_stderr(self, sample: Any, params: Params) -> Params:
        errors = np.sqrt(np.abs(self._ending.inv_hessian.diagonal())).tolist()
        return {
            name: error if 0 < error < math.inf else 1.0
            for name, error in zip(self.param_names, errors, strict=True)
        }

    @np.errstate(all="ignore")
    def known_cov(self, fit: Fit, sample: Any) -> Covariance | None:
        if self._measured is not None:
            return self._measured
        likelihood = fit._likelihood("the covariance")
        likelihood.noise = self._ending.noise
        covariance = observed_covariance(likelihood)
        if self._holds_further_out(fit, covariance):
            return covariance
        return without_kinks(likelihood, covariance)

    def known_profile(self, fit: Fit, name: str) -> Drop | None:
        covariance = fit._covariance
        is_regular = math.isfinite(sum(covariance.stderr)) and self._ending.stop == "converged"
        if not is_regular or fit.n_params == 1 or len(covariance.factor[0]) < fit.n_params:
            return None
        likelihood = Likelihood(self, None, fit.params, fit._fixed, fit.free, fit.loglik)
        refit = refitted(likelihood, covariance, name)
        return LocalProfile(fit, name, self._functions, self._ranges, refit)

    def _holds_further_out(self, fit: Fit, covariance: Covariance) -> bool:
        """Whether ℓ falls as the covariance foretells, over a far longer step than measured it.

        It does not where the curvature was that of a kink, of a ridge or of noise.
        """
        size = min(1e-3 * math.sqrt(abs(fit.loglik) + 400), 1.0)
        rows, x = iter(covariance.factor), self._ending.x.tolist()
        for i, (low, high) in enumerate(self._ranges.values()):
            if self.param_names[i] not in fit._fixed:
                x[i] = min(max(x[i] + size * sum(next(rows)), low), high)
        rank = len(covariance.factor[0]) if covariance.factor else 0
        miss = (fit.loglik - self._functions.total(np.array(x))) / (0.5 * size * size) - rank
        return abs(miss) <= min(0.03 * rank, 0.3)

    def _measured_cov(self, fit: Fit) -> Covariance | None:
        """From the Hessian that confirmed the maximum, if that is good enough."""
        if self._ending.stop != "converged" or fit.status != "ok" or any(self._ending.held):
            return None
        factor = self._ending.factor.tolist()
        covariance = Covariance(factor)
        for i, stderr in enumerate(covariance.stderr):
            if not abs(factor[i][i]) > _LEAST_UNEXPLAINED * stderr:
                return None
        return covariance if self._holds_further_out(fit, covariance) else None
