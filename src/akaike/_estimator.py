"""What every kind of model offers to `fit`, `compare`, `fit_many` and inference."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from akaike._errors import FitError
from akaike._inference import draws
from akaike._inference.covariance import Covariance
from akaike._models.fitter import (
    BOUNDARY,
    CONSTANT,
    FIRST_VALUE,
    LOGLIK,
    N_OBS,
    NEEDS_VALUES,
    NOT_REACHED,
    OUT_OF_MEMORY,
    Fitter,
    by_name,
)
from akaike._models.sample import Sample
from akaike._result import Fit

Params = Mapping[str, float]

STATUS = ("ok", "boundary")
_CAUSES = {
    CONSTANT: "the data is constant, so the likelihood grows without bound as the spread shrinks",
    NOT_REACHED: "the search reached no maximum of the likelihood",
    OUT_OF_MEMORY: "there is not enough memory for the fit",
    NEEDS_VALUES: "this fit cannot be done from sums, and the data is not gathered",
}


class Estimator:
    """A model that can be fitted. Parameters go by name, in their public units.

    A compiled model gives `fitter`, and the rest of fitting follows. Any other overrides
    `estimate`.
    """

    name: str
    param_names: tuple[str, ...]
    #: Whether the observations are independent, so that they may be weighted or left out.
    independent = True
    #: Whether the model depends on where an observation stands, as on its row of regressors.
    #: Its compiled fit then serves only series that are whole and unweighted.
    positional = False
    #: Parameters that are ends of the support, such as the uniform's. Their errors shrink as 1/n,
    #: and their profile intervals need another cutoff.
    support_ends: tuple[str, ...] = ()

    # Fitting

    def fitter(self, fixed: Params) -> Fitter | None:
        """The compiled fit, if any, whose row holds `param_names` from FIRST_VALUE."""
        return None

    def admits(self, sample: Sample) -> bool:
        """Whether the model's support can hold the data."""
        return True

    def estimate(self, sample: Sample, fixed: Params) -> Fit:
        """The maximum-likelihood fit; `fixed` has been through `check_fixed`."""
        fitter = self.fitter(fixed)
        assert fitter is not None
        code, row = fitter.run(sample)
        if code > BOUNDARY:
            raise self.error(code, row, sample)
        return self.unpack(code, row, sample, fixed)

    def unpack(self, code: int, row: Sequence[float], sample: Sample, fixed: Params) -> Fit:
        """The `Fit` for a row that the compiled fit filled."""
        params = by_name(self.param_names, row)
        return Fit(self, sample, params, fixed, row[LOGLIK], row[N_OBS], STATUS[code])

    def error(self, code: int, row: Sequence[float], sample: Sample) -> ValueError:
        """The exception for a compiled fit that failed."""
        return FitError(f"cannot fit {self.name}: {_CAUSES[code]}")

    def check_fixed(self, fixed: Any) -> dict[str, float]:
        """The caller's `fixed` as floats by name."""
        if type(fixed) is not dict and not isinstance(fixed, Mapping):
            raise TypeError(f"fixed must map parameter names to values, but is {fixed!r}")
        checked = {}
        for name, value in fixed.items():
            if name not in self.param_names:
                raise ValueError(
                    f"fixed names {name!r}, which is unknown: the parameters of {self.name} are "
                    + ", ".join(self.param_names)
                )
            try:
                checked[name] = float(value)
            except (TypeError, ValueError):
                raise TypeError(f"fixed[{name!r}] must be a number, but is {value!r}") from None
            if math.isnan(checked[name]):
                raise ValueError(f"fixed[{name!r}] must be a number, but is NaN")
        return checked

    def build(self, params: Params) -> Any:
        """The model with these parameters: `Fit.model`."""
        raise NotImplementedError

    # Many series at once

    def batch_fitter(self, fixed: Params, longest: int) -> Fitter | None:
        """`fitter`, for series of at most this length."""
        return self.fitter(fixed)

    def columns(self, rows: np.ndarray) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
        """From the rows of many compiled fits: the parameters, and what else describes a model."""
        return dict(zip(self.param_names, rows.T[FIRST_VALUE:], strict=False)), {}

    def details(self, fit: Fit) -> dict[str, float]:
        """One fit's share of the second part of `columns`."""
        return {}

    # Under a power transform

    def within(self, bounds: Any) -> "Estimator":
        """This model with the caller's `bounds` on its search."""
        raise ValueError(
            f"bounds limit the power of a transform, but {self.name} has none; use fixed to hold "
            "a parameter, or mle for a bounded likelihood"
        )

    def is_affine(self, fixed: Params) -> bool:
        """Whether the fit of a + b x, for any b > 0, is the same model in other units."""
        placed = {"loc", "low", "mean", "intercept"}.intersection(self.param_names)
        return bool(placed) and fixed.keys() <= {"df", "shape", "a", "b"}

    def basis(self, sample: Sample) -> np.ndarray | None:
        """`Design.basis`, for a model fitted by least squares. Asked for only where `is_affine`."""
        return None

    def joint_fitter(self, kind: int, lower: float, upper: float, fixed: Params) -> Fitter | None:
        """The compiled fit of λ in [lower, upper] together with this model, if there is one.

        It is asked for only where `is_affine(fixed)`; equal bounds fix λ. Its row is this model's
        own with λ put in at FIRST_VALUE, and the two results of `choose_center` at the end.
        LOGLIK includes the Jacobian of the last N_OBS values, and N_PARAMS a free λ. It must
        return NOT_POSITIVE for data outside the domain of Box-Cox.
        """
        return None

    # The likelihood around a fit, for inference

    def loglik(self, sample: Sample, params: Params) -> float:
        """ℓ at any parameters; −inf where they are invalid."""
        raise NotImplementedError

    def score(self, sample: Sample, params: Params) -> Params | None:
        """∇ℓ, if it is known exactly."""
        return None

    def terms(self, sample: Sample, params: Params) -> np.ndarray | None:
        """Each observation's term of ℓ, before weighting; None if ℓ is no such sum."""
        return None

    def term_slopes(
        self, sample: Sample, params: Params, names: list[str], moves: np.ndarray
    ) -> np.ndarray | None:
        """The terms' derivatives along each row of `moves` in `names`, if they are known."""
        return None

    def limits(self, sample: Sample, name: str) -> tuple[float, float]:
        """The range of a parameter."""
        return -math.inf, math.inf

    def known_cov(self, fit: Fit, sample: Sample) -> np.ndarray | Covariance | None:
        """The covariance of `fit.free`, where a formula gives it; None to have it measured.

        A matrix overflows in extreme units; `Covariance.from_matrix(cov, units)` does not.
        """
        return None

    def known_profile(self, fit: Fit, name: str) -> Callable[[float], float] | None:
        """How far the profile of ℓ lies below its peak, where a formula saves refitting."""
        return None

    def limit_drops(self, fit: Fit, name: str) -> dict[int, float]:
        """The same at the parameter's lower (−1) and upper (1) limits, where it is known."""
        return {}

    def rivals(self, fit: Fit, sample: Sample, depth: float) -> list[Fit]:
        """The other local maxima that lie less than `depth` below the fit, if any can be sought."""
        return []

    def rough_stderr(self, sample: Sample, params: Params) -> Params:
        """Each parameter's standard error with the others held, roughly.

        It only sizes the first difference step: within a factor of 3, it saves evaluations.
        """
        root = 1.0 if sample is None else math.sqrt(sample.n_obs)
        guess = {name: (abs(value) or 1.0) / root for name, value in params.items()}
        if "loc" in guess and "scale" in guess:
            guess["loc"] = guess["scale"]
        return guess

    def equivalent(self, fit: Fit, sample: Sample) -> Fit:
        """The same fitted model, in the parameters that are easiest to search."""
        return fit

    def refit(self, sample: Sample, fixed: Params, start: Params) -> Fit:
        """`estimate` for a profile. `start` is a guess at the result, which may be invalid."""
        return self.estimate(sample, fixed)

    # Simulation, for the bootstrap

    def sampler(
        self, sample: Sample, params: Params, rng: "np.random.Generator"
    ) -> Callable[[], Sample]:
        """A function that draws, from the model with `params`, a sample like this one."""
        model = self.build(params)
        if not hasattr(model, "ppf"):
            raise ValueError(f"there is no bootstrap for {self.name}, which is not a distribution")
        return draws.sampler(model, sample, rng)

    def tails(self, sample: Sample, params: Params) -> tuple[np.ndarray, np.ndarray]:
        """The model's probabilities below and above each observation; the first must rise."""
        return draws.tails(self.build(params), sample.values, sample.truncation)
