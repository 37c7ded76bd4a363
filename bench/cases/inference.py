"""Rankings, standard errors, profile intervals, the bootstrap and regression."""

import math
import warnings
from functools import partial

import numpy as np
import statsmodels.api as sm
from case import Case
from iminuit import Minuit
from numba_stats import norm, t
from scipy import stats
from scipy.special import stdtrit
from statsmodels.tools.numdiff import approx_fprime, approx_hess

import akaike

#: Our families in SciPy, with what it must hold to fit the same parameters. Pearson VII is t.
AT_ZERO, STANDARD = {"floc": 0}, {"floc": 0, "fscale": 1}
SCIPY = [
    *((name, {}) for name in ("norm", "cauchy", "t", "t", "gumbel_r", "gumbel_l", "laplace")),
    *((name, {}) for name in ("uniform", "logistic", "genextreme", "johnsonsu")),
    *((name, AT_ZERO) for name in ("expon", "lognorm", "gamma", "weibull_min", "genpareto")),
    ("pareto", AT_ZERO),
    ("chi2", STANDARD),
    ("beta", STANDARD),
]
#: The model, the fastest log density that iminuit could be given, and the positive parameters.
MINUIT = {
    "normal": (akaike.Normal(1, 2), norm.logpdf, [1]),
    "cauchy": (
        akaike.Cauchy(1, 2),
        lambda x, loc, scale: math.log(scale / math.pi) - np.log(scale**2 + (x - loc) ** 2),
        [1],
    ),
    "student_t": (akaike.StudentT(4, 1, 2), t.logpdf, [0, 2]),
    "gumbel": (
        akaike.Gumbel(1, 2),
        lambda x, loc, scale: (z := (loc - x) / scale) - np.exp(z) - math.log(scale),
        [1],
    ),
}


def compare(n):
    x = akaike.Beta(2, 8).sample(n, 0)  # which all nineteen supports hold

    def loop():
        aic = []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name, held in SCIPY:
                family = getattr(stats, name)
                params = family.fit(x, **held)
                aic.append(2 * (len(params) - len(held) - family.logpdf(x, *params).sum()))
        return sorted(aic)

    return {"akaike": lambda: akaike.compare(x), "SciPy": loop}


def goodness_of_fit(draws):
    x = akaike.StudentT(4).sample(250, 0)
    return {
        "akaike": lambda: akaike.fit(x, "t").bootstrap(draws, rng=0),
        "SciPy": lambda: stats.goodness_of_fit(stats.t, x, n_mc_samples=draws),
    }


def minimised(cost, start, positive):
    minuit = Minuit(cost, start)
    minuit.errordef = Minuit.LIKELIHOOD
    for index in positive:
        minuit.limits[index] = (1e-9, None)
    return minuit.migrad()


def errors(name, n, profile):
    """iminuit starts at the maximum. Our time for intervals includes the fit."""
    model, logpdf, positive = MINUIT[name]
    x = model.sample(n, 1)
    start = list(akaike.fit(x, name).params.values())
    minuit = minimised(lambda p: -logpdf(x, *p).sum(), start, positive)
    if profile:
        return {
            "akaike": lambda: akaike.fit(x, name).conf_int(),
            "iminuit": partial(minuit.minos, cl=0.95),
        }
    f = akaike.fit(x, name)

    def stderr():
        for cached in ("stderr", "_covariance"):
            f.__dict__.pop(cached, None)
        return f.stderr

    return {"akaike": stderr, "iminuit": minuit.hesse}


def quantile(name, n):
    """iminuit has the 99% quantile as a parameter in place of the location."""
    model, logpdf, positive = MINUIT[name]
    x = model.sample(n, 1)
    f = akaike.fit(x, name)
    *shape, _, scale = f.params.values()
    z = type(model)(*shape).ppf(0.99)

    def cost(p):
        *shape, q, scale = p
        return -logpdf(x, *shape, q - scale * (stdtrit(*shape, 0.99) if shape else z), scale).sum()

    minuit = minimised(cost, [*shape, f.model.ppf(0.99), scale], positive)
    return {
        "akaike": lambda: f.quantile_interval(0.99),
        "iminuit": partial(minuit.minos, len(shape), cl=0.95),
    }


def robust_errors(name, n):
    """Our time includes the fit. statsmodels differences the terms too, from the maximum."""
    model, logpdf, _ = MINUIT[name]
    x = model.sample(n, 1)
    best = np.array(list(akaike.fit(x, name).params.values()))

    def sandwich():
        scores = approx_fprime(best, lambda p: logpdf(x, *p), centered=True)
        cov = np.linalg.inv(approx_hess(best, lambda p: logpdf(x, *p).sum()))
        return np.sqrt(np.diag(cov @ (scores.T @ scores) @ cov))

    return {"akaike": lambda: akaike.fit(x, name).robust_stderr, "statsmodels": sandwich}


def regression(n, p):
    rng = np.random.default_rng(2)
    X = rng.normal(size=(n, p))
    y = X.sum(axis=1) + rng.normal(size=n)
    with_ones = sm.add_constant(X)
    return {
        "akaike": lambda: akaike.fit(y, akaike.Regression(X)).aic,
        "statsmodels": lambda: sm.OLS(y, with_ones, hasconst=True).fit().aic,
        "lstsq": lambda: np.linalg.lstsq(with_ones, y, rcond=None),
    }


CASES = [
    *(Case(f"compare, all families, n = {n:,}", partial(compare, n), 100) for n in (100, 100_000)),
    Case("goodness of fit, t, n = 250, 999 draws", partial(goodness_of_fit, 999), 100),
    *(
        Case(
            f"{what}, {name}, n = {n:,}",
            partial(errors, name, n, profile),
            quick=name == "student_t",
        )
        for what, profile in (("standard errors", False), ("profile intervals", True))
        for name in MINUIT
        for n in (100, 100_000)
    ),
    *(
        Case(f"{what}, {name}, n = {n:,}", partial(build, name, n), quick=False)
        for what, build in (("quantile profile", quantile), ("robust errors", robust_errors))
        for name in ("normal", "student_t", "gumbel")
        for n in (100, 100_000)
    ),
    *(
        Case(
            f"regression, {n:,} x {p}",
            partial(regression, n, p),
            quick=p == 5,
        )
        for n, p in ((10, 1), (100, 5), (100_000, 1), (100_000, 5), (20_000, 50), (10**7, 2))
    ),
]
