"""Log-likelihoods, densities and fits of the distribution families."""

import math
from functools import cache, partial

import numba
import numpy as np
import pandas as pd
import polars as pl
from case import Case
from numba_stats import expon, laplace, lognorm, norm, t, uniform

import akaike


def gumbel(x):
    z = (1 - x) * 0.5
    return z - np.exp(z)


def gumbel_min(x):
    z = (x - 1) * 0.5
    return z - np.exp(z)


def lognormal(x):
    u = np.log(x)
    return -u - 2 * (u - 1) ** 2


def weibull(x):
    u = np.log(x * 0.5)
    return 0.5 * u - np.exp(1.5 * u)


def logistic(x):
    z = np.abs(x - 1) * -0.5
    return z - 2 * np.log1p(np.exp(z))


def gev(x):
    y = -5 * np.log(0.9 + 0.1 * x)
    return 1.2 * y - np.exp(y)


def johnson_su(x):
    y = (x - 1) * 0.5
    return -0.5 * (np.log(1 + y * y) + (1 + 2 * np.arcsinh(y)) ** 2)


# Each peer formula is log f without its constant, which costs nothing. It runs on arrays as the
# NumPy expression, and on one value at a time inside the Numba loop.
FAMILIES = [
    (akaike.Normal(1, 2), lambda x: -0.125 * (x - 1) ** 2),
    (akaike.Cauchy(1, 2), lambda x: -np.log(4 + (x - 1) ** 2)),
    (akaike.PearsonVII(1.7, 1, 2), lambda x: -1.7 * np.log(4 + (x - 1) ** 2)),
    (akaike.StudentT(5, 1, 2), lambda x: -3 * np.log(20 + (x - 1) ** 2)),
    (akaike.Exponential(2), lambda x: np.where(x >= 0, -2 * x, -np.inf)),
    (akaike.ChiSquare(3), lambda x: 0.5 * (np.log(x) - x)),
    (akaike.Gumbel(1, 2), gumbel),
    (akaike.GumbelMin(1, 2), gumbel_min),
    (akaike.Laplace(1, 2), lambda x: -0.5 * np.abs(x - 1)),
    (akaike.Uniform(1, 3), lambda x: np.where((x >= 1) & (x <= 3), 0.0, -np.inf)),
    (akaike.LogNormal(1, 0.5), lognormal),
    (akaike.Gamma(2.5, 2), lambda x: 1.5 * np.log(x) - 0.5 * x),
    (akaike.Weibull(1.5, 2), weibull),
    (akaike.Logistic(1, 2), logistic),
    (akaike.GEV(0.2, 1, 2), gev),
    (akaike.GenPareto(0.2, 2), lambda x: -6 * np.log(1 + 0.1 * x)),
    (akaike.Pareto(2.5, 2), lambda x: -3.5 * np.log(x)),
    (akaike.Beta(2.5, 3.5), lambda x: 1.5 * np.log(x) + 2.5 * np.log(1 - x)),
    (akaike.JohnsonSU(1, 2, 1, 2), johnson_su),
]
#: Numba's `np.where` on one value builds an array, so these loops get a branch.
SCALAR = {
    "exponential": lambda x: -2 * x if x >= 0 else -np.inf,
    "uniform": lambda x: 0.0 if 1 <= x <= 3 else -np.inf,
}
#: Densities that need no exp.
DENSITIES = {
    "cauchy": lambda x: 0.64 / (4 + (x - 1) ** 2),
    "uniform": lambda x: ((x >= 1) & (x <= 3)) * 0.5,
    "student_t": lambda x: 1520 * (20 + (x - 1) ** 2) ** -3.0,
}
NUMBA_STATS = {
    "normal": lambda x: norm.logpdf(x, 1.0, 2.0),
    "student_t": lambda x: t.logpdf(x, 5.0, 1.0, 2.0),
    "exponential": lambda x: expon.logpdf(x, 0.0, 0.5),
    "laplace": lambda x: laplace.logpdf(x, 1.0, 2.0),
    "uniform": lambda x: uniform.logpdf(x, 1.0, 2.0),
    "lognormal": lambda x: lognorm.logpdf(x, 0.5, 0.0, math.e),
}
#: What SciPy must hold fixed to fit the same parameters.
FROM_ZERO = ["exponential", "lognormal", "gamma", "weibull", "genpareto", "pareto"]
HELD = {name: {"floc": 0} for name in FROM_ZERO}
HELD |= {name: {"floc": 0, "fscale": 1} for name in ["chi2", "beta"]}
HEAVY = ("cauchy", "student_t", "pearson7")
#: Every fast-math licence but those that assume no infinity or NaN.
FAST = {"reassoc", "contract", "arcp", "afn", "nsz"}
FIT_TARGETS = dict.fromkeys([*HEAVY, "gev", "genpareto", "weibull", "johnson_su"], 100)
FIT_TARGETS |= dict.fromkeys(["gumbel", "gumbel_min", "logistic", "beta"], 20)
MODELS = {model.name: model for model, _ in FAMILIES}
FORMULAS = {model.name: formula for model, formula in FAMILIES}
HOLDERS = {
    "list": np.ndarray.tolist,
    "tuple": lambda x: tuple(x.tolist()),
    "pandas": pd.Series,
    "Polars": pl.Series,
    "float32": lambda x: x.astype(np.float32),
    "strided": lambda x: np.repeat(x, 2)[::2],
}


def draw(name, n):
    return MODELS[name].sample(n, rng=n)


@cache
def numba_loop(name):
    term = numba.njit(SCALAR.get(name, FORMULAS[name]), fastmath=FAST)

    @numba.njit(fastmath=FAST)
    def total(x):
        result = 0.0
        for i in range(len(x)):
            result += term(x[i])
        return result

    total(np.full(1, 0.5))
    return total


def loglik(name, n):
    model, x, formula, loop = MODELS[name], draw(name, n), FORMULAS[name], numba_loop(name)
    frozen = model.to_scipy()
    calls = {
        "akaike": partial(model.loglik, x),
        "SciPy": lambda: frozen.logpdf(x).sum(),
        "NumPy": lambda: formula(x).sum(),
        "Numba": partial(loop, x),
        "x.sum()": x.sum,
    }
    if name in NUMBA_STATS:
        NUMBA_STATS[name](x)
        calls["numba-stats"] = lambda: NUMBA_STATS[name](x).sum()
    return calls


def loglik_targets(name, n):
    if n not in (100, 100_000):
        return dict.fromkeys(["SciPy", "NumPy", "Numba", "numba-stats"], 2)
    compiled = 8 if name in HEAVY and n > 100 else 2
    return {"SciPy": 100 if name in HEAVY else 30} | dict.fromkeys(
        ["NumPy", "Numba", "numba-stats"], compiled
    )


def logpdf(name, n):
    model, x = MODELS[name], draw(name, n)
    return {
        "akaike": partial(model.logpdf, x),
        "SciPy": partial(model.to_scipy().logpdf, x),
        "NumPy": lambda: FORMULAS[name](x) + 1.0,
        "x.copy()": x.copy,
    }


def pdf(name, n):
    model, x = MODELS[name], draw(name, n)
    formula = DENSITIES.get(name, lambda x: np.exp(FORMULAS[name](x)))
    return {"akaike": partial(model.pdf, x), "NumPy": partial(formula, x), "x.copy()": x.copy}


def scipy_fit(name):
    return partial(MODELS[name].to_scipy().dist.fit, **HELD.get(name, {}))


def fit(name, n, make=None):
    x = draw(name, n) if make is None else make(n)
    return {"akaike": partial(akaike.fit, x, name), "SciPy": partial(scipy_fit(name), x)}


def held_loglik(holder, n):
    model, x = MODELS["cauchy"], HOLDERS[holder](draw("cauchy", n))
    return {
        "akaike": partial(model.loglik, x),
        "NumPy": lambda: FORMULAS["cauchy"](np.asarray(x, dtype=np.float64)).sum(),
    }


def gappy_fit(name, n, masked):
    """Every seventh value is missing, which SciPy must be given without."""
    x, peer = np.where(np.arange(n) % 7, draw(name, n), np.nan), scipy_fit(name)
    if masked:
        x = np.ma.masked_invalid(x)
    return {
        "akaike": partial(akaike.fit, x, name, nan_policy="raise" if masked else "omit"),
        "SciPy": lambda: peer(x.compressed() if masked else x[~np.isnan(x)]),
    }


def fixed_fit(name, n, key, scipy_key):
    x, value = draw(name, n), MODELS[name].params[key]
    return {
        "akaike": partial(akaike.fit, x, name, fixed={key: value}),
        "SciPy": partial(scipy_fit(name), x, **{scipy_key: value}),
    }


def weighted_fit(name, n):
    x, counts = draw(name, n), np.random.default_rng(1).integers(1, 4, n)
    peer = scipy_fit(name)
    return {
        "akaike": partial(akaike.fit, x, name, weights=counts),
        "SciPy": lambda: peer(np.repeat(x, counts)),
    } | ({"NumPy": partial(weighted_moments, x, counts)} if name == "normal" else {})


def weighted_moments(x, weights):
    total = weights.sum()
    mean = x @ weights / total
    return mean, np.sqrt(np.square(x - mean) @ weights / total)


def cases(title, setup, keys, sizes, target=lambda key, n: 2.0, quick=()):
    return [
        Case(f"{title.format(key)}, n = {n:,}", partial(setup, key, n), target(key, n), n in quick)
        for key in keys
        for n in sizes
    ]


HEADLINE = (100, 100_000)
SIZES = (10, 100, 1_000, 100_000)
#: SciPy takes from seconds to minutes over ten million values of the others.
FEW_PASSES = ["normal", "exponential", "uniform", "laplace", "lognormal", "gamma", "pareto", "beta"]
FEW_PASSES += ["gumbel", "logistic"]
GAPPY = ["normal", "exponential", "gamma"]
AWKWARD = {
    "sorted data": ("laplace", lambda n: np.sort(draw("laplace", n))),
    "offset 1e6": ("student_t", lambda n: 1e6 + draw("student_t", n)),
    "normal data": ("student_t", lambda n: draw("normal", n)),
    "rounded data": ("student_t", lambda n: draw("student_t", n).round()),
    "Cauchy data": ("logistic", lambda n: draw("cauchy", n)),
    "Pareto data": ("weibull", lambda n: draw("pareto", n)),
    "beta data": ("gev", lambda n: draw("beta", n)),
    "gamma data": ("johnson_su", lambda n: draw("gamma", n)),
    "counts": ("gev", lambda n: np.random.default_rng(n).poisson(3, n)),
    "wide lognormal data": ("gev", lambda n: akaike.LogNormal(0, 3).sample(n, rng=n)),
    "data piled at 0": ("johnson_su", lambda n: akaike.LogNormal(0, 2).sample(n, rng=n)),
    "shape 0.05": ("gamma", lambda n: akaike.Gamma(0.05).sample(n, rng=n)),
    "shape 1000": ("gamma", lambda n: akaike.Gamma(1000).sample(n, rng=n)),
}

CASES = [
    *cases("loglik, {}", loglik, MODELS, (*SIZES, 10**7), loglik_targets, HEADLINE),
    *cases("logpdf, {}", logpdf, MODELS, (10, 100_000), lambda *_: {"SciPy": 2, "NumPy": 2}),
    *cases("pdf, {}", pdf, [*DENSITIES, "normal", "gamma"], (10, 100_000), lambda *_: {"NumPy": 2}),
    *cases(
        "fit, {}",
        fit,
        MODELS,
        SIZES,
        lambda name, n: FIT_TARGETS.get(name, 2) if n in HEADLINE else 2,
        HEADLINE,
    ),
    *cases("fit, {}", fit, FEW_PASSES, [10**7]),
    *cases("loglik, cauchy, {}", held_loglik, HOLDERS, (10, 1_000, 100_000)),
    *cases(
        "fit, normal, {}",
        lambda holder, n: fit("normal", n, lambda n: HOLDERS[holder](draw("normal", n))),
        HOLDERS,
        (10, 100_000),
    ),
    *[
        Case(f"fit, {name}, {what}, n = {n:,}", partial(fit, name, n, make), quick=False)
        for what, (name, make) in AWKWARD.items()
        for n in (1_000, 100_000)
    ],
    *cases(
        "fit, {}, scale fixed",
        partial(fixed_fit, key="scale", scipy_key="fscale"),
        ["normal", "cauchy", "gumbel"],
        HEADLINE,
    ),
    *cases(
        "fit, {}, shape fixed",
        partial(fixed_fit, key="shape", scipy_key="f0"),
        ["gamma", "weibull", "pareto"],
        HEADLINE,
    ),
    *cases(
        "fit, {}, loc fixed", partial(fixed_fit, key="loc", scipy_key="floc"), ["laplace"], HEADLINE
    ),
    *cases("fit, {}, masked", partial(gappy_fit, masked=True), GAPPY, HEADLINE),
    *cases("fit, {}, NaN omitted", partial(gappy_fit, masked=False), GAPPY, HEADLINE),
    *cases(
        "fit, {}, weighted",
        weighted_fit,
        ["normal", "laplace", "gamma", "cauchy", "student_t", "weibull", "beta"],
        HEADLINE,
        lambda name, n: FIT_TARGETS.get(name, 2),
    ),
]
