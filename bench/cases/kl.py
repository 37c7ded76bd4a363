"""KL information: the textbook's rule against NumPy, and quadrature against SciPy's."""

import math
from functools import partial

import numpy as np
from case import Case
from scipy import integrate, stats

import akaike as ak


def _rule(intervals):
    g, f = ak.Normal(), ak.Normal(0.1, math.sqrt(1.5))

    def by_numpy():
        x, step = np.linspace(-8, 8, intervals + 1, retstep=True)
        log_g = -0.5 * x * x - 0.5 * math.log(math.tau)
        log_f = (x - 0.1) ** 2 * (-0.5 / 1.5) - 0.5 * math.log(math.tau * 1.5)
        density = np.exp(log_g)
        h = density * (log_g - log_f)
        return [step * (y.sum() - (y[0] + y[-1]) / 2) for y in (h, density)]

    return {"akaike": lambda: ak.kl_trapezoid(g, f, -8, 8, intervals), "numpy": by_numpy}


def _tanhsinh(g, f):
    def integrand(x):
        log_g = g.logpdf(x)
        return np.exp(log_g) * (log_g - f.logpdf(x))

    return lambda: integrate.tanhsinh(integrand, *g.support(), rtol=1e-9).integral


def _divergence(g, f, form):
    """`form` is how the models reach us: built once, built for the call, or as SciPy's."""
    frozen = g.to_scipy(), f.to_scipy()
    ours = {
        "kept": partial(ak.kl_divergence, g, f),
        "new": lambda: ak.kl_divergence(type(g)(**g.params), type(f)(**f.params)),
        "frozen": partial(ak.kl_divergence, *frozen),
    }
    return {"akaike": ours[form], "scipy": _tanhsinh(*frozen)}


def _foreign():
    g, f = stats.skewnorm(3), stats.hypsecant()
    return {"akaike": partial(ak.kl_divergence, g, f), "scipy": _tanhsinh(g, f)}


PAIRS = [
    (ak.Normal(), ak.Cauchy()),
    (ak.Gamma(2.5, 1.5), ak.LogNormal(1, 0.7)),
    (ak.StudentT(5), ak.Logistic(0.2, 0.7)),
    (ak.StudentT(30), ak.Normal()),
    (ak.GEV(0.2, 1, 2), ak.JohnsonSU(-1, 2, 1, 3)),
    (ak.Beta(2, 3.5), ak.Weibull(1.7, 0.4)),
]

CASES = [
    *(
        Case(f"kl_trapezoid, {k:,} intervals", partial(_rule, k), 3 if quick else 2, quick)
        for k, quick in [(10, False), (1000, False), (100_000, True), (10**7, False)]
    ),
    *(
        Case(
            f"kl_divergence, {g.name} against {f.name}{label}",
            partial(_divergence, g, f, form),
            100,
            quick=form == "kept" and i < 3,
        )
        for form, label in [("kept", ""), ("new", ", new models"), ("frozen", ", frozen SciPy")]
        for i, (g, f) in enumerate(PAIRS)
    ),
    Case("kl_divergence, families that only SciPy has", _foreign, quick=False),
]
