"""The result of a fit."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from akaike import _criteria, _record, _report
from akaike._inference.bootstrap import Bootstrap, bootstrap
from akaike._inference.covariance import Covariance
from akaike._inference.gradient import gradient
from akaike._inference.information import observed_covariance
from akaike._inference.intervals import Interval, check_level, wald_interval
from akaike._inference.likelihood import Likelihood
from akaike._inference.profile import profile_intervals
from akaike._inference.quantile import quantile_interval
from akaike._inference.sandwich import Sandwich
from akaike._table import Table, Tabular

if TYPE_CHECKING:
    from akaike._estimator import Estimator
    from akaike._models.sample import Sample


class Fit(Tabular):
    """A model fitted by maximum likelihood, as `fit` returns it.

    What is costly is computed on first use. A fit refers to its data without copying it, and
    refuses to compute from data that has since changed. It pickles with its estimates and
    covariance, but without the data.

    Attributes
    ----------
    name : str
    params : dict
        Every parameter by name, fixed ones included.
    loglik : float
        The maximum of the log-likelihood, with all its constants.
    status : {"ok", "boundary"}
        ``"boundary"`` if the maximum lies at a limit of a parameter, such as df = inf.

    Examples
    --------
    >>> import akaike
    >>> x = [-1.1, -0.4, -0.2, -0.02, 0.02, 0.71, 1.35, 1.46, 1.74, 3.89]
    >>> f = akaike.fit(x, "cauchy")
    >>> round(f.params["loc"], 3), round(f.stderr["loc"], 3), round(f.aic, 2)
    (0.268, 0.472, 41.28)
    """

    __module__ = "akaike"

    #: Further attributes for a subclass to pickle; each must be a plain value or a public object,
    #: and a `cached_property` or instance attribute. The subclass must be exported, and set
    #: `__module__ = "akaike"`.
    _stored: tuple[str, ...] = ()

    def __init__(
        self,
        estimator: Estimator,
        sample: Sample | None,
        params: dict[str, float],
        fixed: Mapping[str, float],
        loglik: float,
        n_obs: float,
        status: str = "ok",
    ) -> None:
        # `sample` is None where the estimator holds its own data, and `n_obs` NaN if unknown.
        self._estimator = estimator
        self._sample: Any = sample
        self._fixed = fixed
        self._n_obs = n_obs
        self.name = estimator.name
        self.params = params
        self.loglik = loglik
        self.status = status

    @cached_property
    def model(self) -> Any:
        """The model with the estimated parameters."""
        return self._estimator.build(self.params)

    @cached_property
    def free(self) -> tuple[str, ...]:
        """The names of the estimated parameters, in the order of `cov`."""
        return tuple([name for name in self.params if name not in self._fixed])

    @property
    def n_obs(self) -> Any:
        """The number of observations, or the sum of their weights; None if it is unknown."""
        n = self._n_obs
        return None if n != n else int(n) if n % 1 == 0 else n

    @property
    def n_params(self) -> int:
        """The number of estimated parameters, k."""
        return len(self.params) - len(self._fixed)

    # Criteria

    @property
    def aic(self) -> float:
        """−2ℓ + 2k."""
        return _criteria.aic(self.loglik, self.n_params)

    @property
    def aicc(self) -> float:
        """AIC + 2k(k + 1)/(n − k − 1), for small samples; inf where n ≤ k + 1."""
        return float(_criteria.aicc(self.loglik, self.n_params, self._known_size("AICc")))

    @property
    def bic(self) -> float:
        """−2ℓ + k log n."""
        return float(_criteria.bic(self.loglik, self.n_params, self._known_size("BIC")))

    @cached_property
    def tic(self) -> float:
        """−2ℓ + 2 tr(J⁻¹I): Takeuchi's criterion, which does not assume that the model is true."""
        return 2 * (self._sandwich.penalty - self.loglik)

    def _known_size(self, criterion: str) -> float:
        if self.n_obs is None:
            raise ValueError(
                f"{criterion} needs the number of observations; have the log-likelihood return "
                "one term for each instead of their sum"
            )
        return self._n_obs

    # Uncertainty

    @cached_property
    def stderr(self) -> dict[str, float]:
        """Standard errors of the estimated parameters, from the observed information.

        NaN for a parameter at a boundary, and inf for one that is not identified.
        """
        return dict(zip(self.free, self._covariance.stderr, strict=True))

    @cached_property
    def cov(self) -> np.ndarray:
        """The covariance of the estimates, in the order of `free`."""
        return self._covariance.matrix()

    @cached_property
    def robust_stderr(self) -> dict[str, float]:
        """Sandwich standard errors, which do not assume that the model is true."""
        return dict(zip(self.free, self._sandwich.stderr(), strict=True))

    @cached_property
    def robust_cov(self) -> np.ndarray:
        """The sandwich covariance J⁻¹ I J⁻¹, in the order of `free`."""
        return self._sandwich.matrix()

    def conf_int(
        self, level: float = 0.95, method: str = "profile", *, names: Iterable[str] | None = None
    ) -> dict[str, Interval]:
        """Confidence intervals for the estimated parameters.

        Parameters
        ----------
        level : float
        method : {"profile", "wald", "robust"}
            A profile interval holds the values that a likelihood-ratio test does not reject. The
            others are the estimate ± z standard errors, ordinary or robust.
        names : str or list of str, optional
            The parameters wanted; by default all that were estimated.

        Returns
        -------
        dict
            ``(low, high)`` by name. An end that the data does not bound is the parameter's limit.

        Examples
        --------
        >>> import akaike
        >>> x = [-1.1, -0.4, -0.2, -0.02, 0.02, 0.71, 1.35, 1.46, 1.74, 3.89]
        >>> [round(end, 2) for end in akaike.fit(x, "cauchy").conf_int()["scale"]]
        [0.28, 1.72]
        """
        level = check_level(level)
        wanted = self.free if names is None else [names] if isinstance(names, str) else list(names)
        for name in wanted:
            if name not in self.free:
                raise ValueError(
                    f"names holds {name!r}, but the estimated parameters are {', '.join(self.free)}"
                )
        if method == "profile":
            likelihood = self._likelihood("a profile interval", '; method="wald" does not')
            return profile_intervals(self, likelihood, wanted, level)
        if method not in ("wald", "robust"):
            raise ValueError(f'method must be "profile", "wald" or "robust", but is {method!r}')
        stderr = self.stderr if method == "wald" else self.robust_stderr
        return {name: wald_interval(self.params[name], stderr[name], level) for name in wanted}

    def quantile_interval(self, p: float, level: float = 0.95, method: str = "profile") -> Interval:
        """A confidence interval for the quantile ``model.ppf(p)`` of a distribution.

        Parameters
        ----------
        p : float
            Between 0 and 1. The level that is passed once in T periods has p = 1 − 1/T.
        level : float
        method : {"profile", "delta"}
            The delta method's interval is symmetric, and covers too seldom far out in a tail.

        Returns
        -------
        (low, high)

        Examples
        --------
        >>> import akaike
        >>> f = akaike.fit([1.2, 0.7, 3.1, 1.9, 0.2, 5.4], "exponential")
        >>> [round(end, 2) for end in f.quantile_interval(0.99)]
        [4.73, 24.14]
        """
        p, level = check_level(p, "p"), check_level(level)
        if method not in ("profile", "delta", "wald"):
            raise ValueError(f'method must be "profile" or "delta", but is {method!r}')
        purpose = "an interval for a quantile"
        sample = self._data(purpose)
        if not hasattr(getattr(self.model, "base", self.model), "ppf"):  # under a transform too
            raise ValueError(f"{self.name} is not a distribution, so it has no quantiles")
        fit = self._estimator.equivalent(self, sample)
        return quantile_interval(fit, fit._likelihood(purpose), p, level, method)

    @cached_property
    def gradient(self) -> dict[str, float]:
        """∂ℓ/∂θ at the estimates, for those that are not at a limit. It should be near zero."""
        return gradient(self._likelihood("the gradient"), self.stderr)

    def bootstrap(self, draws: int = 999, *, rng: Any = None, progress: bool = False) -> Bootstrap:
        """Test the fit, and estimate the bias of `loglik`, by refitting draws from the model.

        Parameters
        ----------
        draws : int
            At most 1,000,000. The smallest possible p-value is 1 / (draws + 1).
        rng : int or numpy.random.Generator, optional
            A seed makes the result repeatable.
        progress : bool
            Whether to show a progress bar, which needs the extra ``progress``.

        Returns
        -------
        Bootstrap
            Kolmogorov-Smirnov and Anderson-Darling p-values, and EIC.

        Examples
        --------
        >>> import akaike
        >>> import numpy as np
        >>> x = np.random.default_rng(0).normal(size=200)
        >>> round(akaike.fit(x, "normal").bootstrap(rng=0).bias)
        2
        """
        return bootstrap(self._likelihood("the bootstrap"), draws, rng, progress)

    def _likelihood(self, purpose: str, advice: str = "") -> Likelihood:
        """The likelihood around the estimates, once the data is known to be as it was."""
        return self._around(self._data(purpose, advice), purpose)

    def _around(self, sample: Any, purpose: str) -> Likelihood:
        estimator, params = self._estimator, self.params
        # A user's function holds its own data, so only its value can show a change.
        if sample is None and not math.isclose(
            estimator.loglik(self._sample, params), self.loglik, rel_tol=1e-10, abs_tol=1e-7
        ):
            raise ValueError(
                f"{purpose} needs the log-likelihood, but its value at the estimates has changed "
                "since the fit, so its data has changed; fit again"
            )
        return Likelihood(estimator, sample, params, self._fixed, self.free, self.loglik)

    def _data(self, purpose: str, advice: str = "") -> Any:
        """The sample; or an error saying that `purpose` needs it, if it is gone or has changed."""
        if self._estimator is None:
            raise ValueError(
                f"{purpose} needs the data, which a pickled fit does not keep{advice}. "
                "Fit the data again"
            )
        sample = self._sample
        if sample is not None and not sample.is_unchanged():
            raise ValueError(
                f"{purpose} needs the data, but {sample.name} has changed since it was fitted; "
                "fit again, or pass a copy to fit"
            )
        return sample

    @cached_property
    def _covariance(self) -> Covariance:
        sample = self._data("the covariance")
        known = self._estimator.known_cov(self, sample)
        if known is None:
            return observed_covariance(self._around(sample, "the covariance"))
        return known if isinstance(known, Covariance) else Covariance.from_matrix(known)

    @cached_property
    def _sandwich(self) -> Sandwich:
        return Sandwich(self._likelihood("TIC or a robust error"), self._covariance)

    @cached_property
    def _points(self) -> _record.Points | None:
        return None if self._sample is None else _record.Points.of(self._sample)

    # Printing

    def summary(self) -> Table:
        """The estimates, standard errors, Wald intervals, gradient and criteria, as text.

        Examples
        --------
        >>> import akaike
        >>> "gradient" in akaike.fit([1.2, 0.7, 3.1, 1.9], "gamma").summary()
        True
        """
        return _report.describe(self, self._notes(), in_full=True)

    def plot(
        self, kind: str | None = None, *, ax: Any = None, names: Iterable[str] | None = None
    ) -> Any:
        """Draw the fit. This needs matplotlib, from the extra ``plot``.

        Parameters
        ----------
        kind : str, optional
            By default the first of these that the fit has:

            - ``"lmbda"``: for an estimated transform, AIC′ against λ with the 95% interval.
            - ``"order"``: for an AR model, AIC against the order.
            - ``"residuals"``: for an AR model or a regression.
            - ``"density"``, ``"qq"``, ``"tail"``: the data, or the residuals, against the model.
            - ``"profile"``: the profile likelihood of each parameter. `mle` has only this.
            - ``"series"``, ``"histograms"``: the data before and after a transform.
        ax : matplotlib.axes.Axes, optional
            By default a new figure is made. Before and after take one Axes or a pair.
        names : str or list of str, optional
            The parameters to profile; by default the first ten.

        Returns
        -------
        Axes
            Or an array of two, if before and after are drawn apart.

        Examples
        --------
        >>> import akaike
        >>> f = akaike.fit(akaike.datasets.sunspots(), "gumbel")
        >>> f.plot("tail").get_yscale()
        'log'
        """
        from akaike._plots.results import plot_fit

        return plot_fit(self, kind, ax, names)

    def _notes(self) -> list[str]:
        """Lines for a subclass to add under the table."""
        return []

    def _table(self) -> Table:
        return _report.describe(self, self._notes(), in_full=False)

    def __repr__(self) -> str:
        return _report.one_line(self)

    # Pickling

    def __getstate__(self) -> dict[str, Any]:
        return _record.save(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        _record.restore(self, state)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Unlike a pickle, a copy still refers to the data.
        twin = copy.copy(self)
        twin.params = dict(self.params)
        return twin
