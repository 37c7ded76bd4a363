"""A distribution family as a model to fit."""

from collections.abc import Sequence
from typing import Any

from akaike._distributions import StudentT
from akaike._errors import FitError
from akaike._estimator import Params
from akaike._families.causes import explain
from akaike._families.covariance import family_covariance
from akaike._families.incomplete_fit import fit_any
from akaike._families.likelihood import FamilyLikelihood
from akaike._families.rivals import find_rivals
from akaike._inference.covariance import Covariance
from akaike._inference.likelihood import Likelihood
from akaike._models.fitter import BOUNDARY, FIRST_VALUE
from akaike._models.sample import Sample
from akaike._result import Fit


class FamilyEstimator(FamilyLikelihood):
    """Maximum likelihood for independent draws from one family."""

    def check_fixed(self, fixed: Any) -> dict[str, float]:
        checked = super().check_fixed(fixed)
        for key, value in checked.items():
            low, high = self.family.ranges[key]
            if not low < value < high:
                self.family._checked(key, value)
        if len(checked) == len(self.param_names):
            self.build(checked)
        return checked

    def estimate(self, sample: Sample, fixed: Params) -> Fit:
        code, row = fit_any(self, sample, fixed)
        if code > BOUNDARY:
            raise self.error(code, row, sample)
        return self.unpack(code, row, sample, fixed)

    def error(self, code: int, row: Sequence[float], sample: Sample) -> ValueError:
        cause = explain(self, code, row[FIRST_VALUE:], sample)
        if cause is None:
            return super().error(code, row, sample)
        return FitError(f"cannot fit {self.name}: {cause}")

    def known_cov(self, fit: Fit, sample: Sample) -> Covariance | None:
        likelihood = Likelihood(self, sample, fit.params, fit._fixed, fit.free, fit.loglik)
        return family_covariance(likelihood, fit.status)

    def rivals(self, fit: Fit, sample: Sample, depth: float) -> list[Fit]:
        return find_rivals(self, fit, sample, depth)

    def equivalent(self, fit: Fit, sample: Sample) -> Fit:
        # Towards the normal, Pearson's shape and scale run off together; in t only df does.
        if self.name == "pearson7" and fit._fixed.keys() <= {"loc"}:
            return FamilyEstimator(StudentT).estimate(sample, fit._fixed)
        return fit
