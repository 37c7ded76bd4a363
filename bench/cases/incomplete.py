"""Censored and truncated fits, beside SciPy and iminuit on a likelihood written in NumPy."""

from functools import partial

import numpy as np
from case import Case
from cases.densities import MODELS, draw, scipy_fit
from iminuit import Minuit
from scipy import special, stats

import akaike


def normal(x, loc, log_scale, survival):
    z = (x - loc) / np.exp(log_scale)
    return special.log_ndtr(-z).sum() if survival else -0.5 * (z @ z) - len(x) * log_scale


def weibull(log_x, log_shape, log_scale, survival):
    z = (log_x - log_scale) * np.exp(log_shape)
    return -np.exp(z).sum() + (0 if survival else z.sum() + len(z) * log_shape)


#: Σ log f or Σ log S, without constants; what it is a function of; and a start from the data.
BY_HAND = {
    "normal": (normal, np.asarray, lambda x: (x.mean(), np.log(x.std()))),
    "weibull": (weibull, np.log, lambda u: (np.log(1.28 / u.std()), u.mean() + 0.45 * u.std())),
}


def by_hand(name, x, censored, low=None):
    total, variable, start = BY_HAND[name]
    u = variable(x)
    exact, beyond = (u[~censored], u[censored]) if low is None else (u, variable([low]))
    weight = 1 if low is None else -len(x)
    minuit = Minuit(
        lambda a, b: -total(exact, a, b, False) - weight * total(beyond, a, b, True), *start(u)
    )
    # At this tolerance its estimates are held to five digits, and ours to seven.
    minuit.errordef, minuit.strategy, minuit.tol = 0.5, 0, 1e-8 * len(x)
    return minuit.migrad()


def censored_fit(name, n):
    life = draw(name, n)
    seen = np.minimum(life, MODELS[name].ppf(special.expit(np.linspace(-1, 4, n))))
    censored = seen < life
    calls = {
        "akaike": partial(akaike.fit, seen, name, censoring=censored),
        "SciPy": partial(scipy_fit(name), stats.CensoredData.right_censored(seen, censored)),
    }
    if name in BY_HAND:
        calls["iminuit"] = partial(by_hand, name, seen, censored)
    return calls


def truncated_fit(name, n):
    x, low = draw(name, n), MODELS[name].ppf(0.15)
    x = x[x > low]
    return {
        "akaike": partial(akaike.fit, x, name, truncation=(low, None)),
        "iminuit": partial(by_hand, name, x, None, low),
    }


CENSORED = ["normal", "weibull", "gamma", "lognormal", "exponential", "gumbel", "laplace"]
CASES = [
    Case(f"fit, {name}, {what}, n = {n:,}", partial(setup, name, n), quick=False)
    for what, setup, names, sizes in [
        ("censored", censored_fit, CENSORED, (100, 100_000)),
        ("censored", censored_fit, ["student_t", "gev", "beta"], (1000,)),
        ("truncated", truncated_fit, BY_HAND, (100, 100_000)),
    ]
    for name in names
    for n in sizes
]
