"""The parametric bootstrap: draw from the fitted model, refit, and measure."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from akaike._arguments import read_count
from akaike._errors import FitError
from akaike._extras import require
from akaike._inference.likelihood import Likelihood
from akaike._models.sample import Sample
from akaike._table import Table, Tabular, render

MAX_DRAWS = 1_000_000
MAX_SIZE = 100_000_000


class Bootstrap(Tabular):
    """Goodness of fit and the bias of the log-likelihood, as `Fit.bootstrap` returns them.

    Attributes
    ----------
    ks, ad : float
        The Kolmogorov-Smirnov and Anderson-Darling statistics of the data.
    ks_pvalue, ad_pvalue : float
        The share of refitted draws, counting the data as one, that fit at least as badly.
    bias, bias_stderr : float
        By how much the log-likelihood overstates its value on new data, and the Monte Carlo error
        of that. AIC takes the bias to be the number of parameters.
    eic : float
        −2 (loglik − bias).
    params : dict of ndarray
        The estimates from each draw that was refitted.
    n_draws, n_failed : int
        How many draws were made, and how many had no fit and were left out.

    Examples
    --------
    >>> import akaike
    >>> import numpy as np
    >>> x = np.random.default_rng(0).exponential(size=100)
    >>> akaike.fit(x, "normal").bootstrap(99, rng=0).ad_pvalue
    0.01
    """

    __module__ = "akaike"

    def __init__(
        self,
        name: str,
        loglik: float,
        observed: tuple[float, float],
        rows: np.ndarray,
        free: tuple[str, ...],
        n_draws: int,
    ) -> None:
        ks, ad, excess, *estimates = rows.T
        self.name = name
        self.n_draws, self.n_failed = n_draws, n_draws - len(rows)
        self.ks, self.ad = observed
        self.ks_pvalue, self.ad_pvalue = _pvalue(self.ks, ks), _pvalue(self.ad, ad)
        self.bias = float(excess.mean())
        self.bias_stderr = math.inf
        if math.isfinite(self.bias) and len(rows) > 1:
            self.bias_stderr = float(excess.std(ddof=1)) / math.sqrt(len(rows))
        self.eic = 2 * (self.bias - loglik)
        self.params = dict(zip(free, estimates, strict=True))

    def __getstate__(self) -> dict[str, Any]:
        # Lists, since NumPy 1 cannot read the arrays that NumPy 2 pickles.
        return {**self.__dict__, "params": {k: v.tolist() for k, v in self.params.items()}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, params={k: np.array(v) for k, v in state["params"].items()})

    def _table(self) -> Table:
        notes = [f"bias = {self.bias:.3f} +/- {self.bias_stderr:.3f}, EIC = {self.eic:.3f}"]
        if math.isinf(self.bias):
            notes.append("The bias is infinite: some refitted supports do not hold the data.")
        if self.n_failed:
            notes.append(f"{self.n_failed} draws had no fit, and are left out.")
        return render(
            {
                "test": ["Kolmogorov-Smirnov", "Anderson-Darling"],
                "statistic": [self.ks, self.ad],
                "p-value": [self.ks_pvalue, self.ad_pvalue],
            },
            title=f"{self.name}: parametric bootstrap, {self.n_draws} draws",
            notes=notes,
            formats={"statistic": ".4g", "p-value": ".4g"},
        )


def bootstrap(likelihood: Likelihood, draws: int, rng: Any, progress: bool) -> Bootstrap:
    estimator, sample, params = likelihood.estimator, likelihood.sample, likelihood.params
    draws = read_count(draws, "draws", 1, MAX_DRAWS)
    draw = estimator.sampler(sample, params, np.random.default_rng(rng))
    data = _written_out(sample)
    drops_ends = any(name in likelihood.free for name in estimator.support_ends)
    observed = _statistics(*estimator.tails(data, params), drops_ends)

    rounds: Iterable[int] = range(draws)
    if progress:
        rounds = require("tqdm.auto", "progress").tqdm(rounds, desc=estimator.name, unit="draw")
    rows, cause = [], ""
    for _ in rounds:
        try:
            drawn = draw()
            refit = estimator.estimate(drawn, likelihood.fixed)
        except ValueError as error:
            cause = str(error)
            continue
        # The bias is the mean of ℓ(x*|θ*) − ℓ(x|θ*). Taking off ℓ(x*|θ̂) − ℓ(x|θ̂), whose mean is
        # zero to first order, cuts its variance from order n to order 1.
        gain = refit.loglik - estimator.loglik(drawn, params)
        loss = likelihood.peak - estimator.loglik(sample, refit.params)
        ks, ad = _statistics(*estimator.tails(drawn, refit.params), drops_ends)
        rows.append([ks, ad, gain + loss, *[refit.params[name] for name in likelihood.free]])
    if 2 * len(rows) < draws:
        raise FitError(
            f"{draws - len(rows)} of {draws} draws had no fit, too many to leave out; "
            f"the last cause: {cause}"
        )
    return Bootstrap(
        estimator.name, likelihood.peak, observed, np.array(rows), likelihood.free, draws
    )


def _written_out(sample: Sample) -> Sample:
    """The sample with each value as often as its weight says."""
    if sample.censoring is not None:
        raise ValueError(
            "the bootstrap cannot draw censored data, since the fit does not say how values "
            "come to be censored"
        )
    if sample.weights is None:
        return sample
    if (sample.weights % 1).any():
        raise ValueError("the bootstrap draws whole observations, so weights must be integers")
    if sample.n_obs > MAX_SIZE:
        raise ValueError(
            f"the weights sum to {sample.n_obs:g}, past the bootstrap's limit of {MAX_SIZE:,}"
        )
    values = np.repeat(sample.values, sample.weights.astype(np.intp))
    return Sample(values, truncation=sample.truncation)


def _statistics(below: np.ndarray, above: np.ndarray, drops_ends: bool) -> tuple[float, float]:
    """Kolmogorov-Smirnov's D and Anderson-Darling's A², from rising F(x) and 1 − F(x)."""
    n = len(below)
    middles = np.arange(0.5, n)
    ks = float(np.abs(below * n - middles).max() + 0.5) / n
    if math.isnan(ks):
        raise FitError("the distribution function cannot be computed at these extreme parameters")
    if drops_ends:
        # A value that an estimated end of the support sits on would make A² infinite.
        inner = (below > 0) & (above > 0)
        below, above, n = below[inner], above[inner], int(inner.sum())
        middles = middles[:n]
    if not n:
        return ks, 0.0
    if not (below[0] > 0 and above[-1] > 0):
        return ks, math.inf
    return ks, -n - 2 * float(middles @ (np.log(below) + np.log(above[::-1]))) / n


def _pvalue(observed: float, drawn: np.ndarray) -> float:
    return (1 + int((drawn >= observed * (1 - 1e-12)).sum())) / (1 + len(drawn))
