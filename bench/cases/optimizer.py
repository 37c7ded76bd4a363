"""`maximize` against SciPy's BFGS, and `mle` with standard errors against iminuit."""

from functools import partial

import numpy as np
from case import Case
from scipy.optimize import minimize
from scipy.special import gammaln

import akaike


def rosenbrock(x):
    return 100 * (x[1] - x[0] ** 2) ** 2 + (1 - x[0]) ** 2


def rosenbrock_grad(x):
    bend = x[1] - x[0] ** 2
    return np.array([-400 * x[0] * bend - 2 * (1 - x[0]), 200 * bend])


def negated_rosenbrock(x):
    return -100 * (x[1] - x[0] ** 2) ** 2 - (1 - x[0]) ** 2


def negated_rosenbrock_grad(x):
    bend = x[1] - x[0] ** 2
    return np.array([400 * x[0] * bend + 2 * (1 - x[0]), -200 * bend])


def climb_rosenbrock(with_grad):
    up, down = (negated_rosenbrock_grad, rosenbrock_grad) if with_grad else (None, None)
    return {
        "akaike": lambda: akaike.maximize(negated_rosenbrock, [-1.2, 1], grad=up),
        "scipy": lambda: minimize(rosenbrock, [-1.2, 1], jac=down, method="BFGS"),
    }


def climb_quadratic(n):
    root = np.random.default_rng(0).normal(size=(2 * n, n))
    down = root.T @ root
    up, start = -down, np.ones(n)
    return {
        "akaike": lambda: akaike.maximize(lambda x: x @ up @ x / 2, start, grad=up.dot),
        "scipy": lambda: minimize(lambda x: x @ down @ x / 2, start, jac=down.dot, method="BFGS"),
    }


def student_t(rng, n, light=False):
    returns = 0.0004 + 0.007 * (rng.uniform(-1, 1, n) if light else rng.standard_t(4, n))

    def loglik(df, loc, scale):
        constant = gammaln((df + 1) / 2) - gammaln(df / 2) - np.log(np.sqrt(np.pi * df) * scale)
        return constant - (df + 1) / 2 * np.log1p(((returns - loc) / scale) ** 2 / df)

    return loglik, {"df": 5, "loc": 0, "scale": 0.01}, {"df": (0.1, None), "scale": (1e-9, None)}


def t_at_infinite_df(rng, n):
    return student_t(rng, n, light=True)


def gamma(rng, n):
    x = rng.gamma(2.5, 3, n)
    log_x = np.log(x)

    def loglik(shape, scale):
        return (shape - 1) * log_x - x / scale - (shape * np.log(scale) + gammaln(shape))

    return loglik, {"shape": 1, "scale": 1}, {"shape": (1e-9, None), "scale": (1e-9, None)}


def logistic_regression(rng, n):
    u, v, w = rng.normal(size=(3, n))
    outcome = rng.logistic(size=n) < 0.5 + u - v

    def loglik(a, b, c, d):
        odds = a + b * u + c * v + d * w
        return outcome * odds - np.log1p(np.exp(odds))

    return loglik, dict.fromkeys("abcd", 0), {}


def poisson_regression(rng, n):
    X = np.c_[np.ones(n), rng.normal(size=(n, 7)) + 0.5 * rng.normal(size=(n, 1))]
    counts = rng.poisson(np.exp(X @ [1, 0.3, -0.2, 0.1, 0, 0, 0.2, -0.3]))
    constant = gammaln(counts + 1)

    def loglik(a, b, c, d, e, f, g, h):
        log_mean = X @ np.array([a, b, c, d, e, f, g, h])
        return counts * log_mean - np.exp(log_mean) - constant

    return loglik, dict.fromkeys("abcdefgh", 0), {}


def normal_mixture(rng, n):
    x = rng.normal(np.where(rng.random(n) < 0.35, 55, 80), 6)

    def density(mean, sd):
        return np.exp(-0.5 * ((x - mean) / sd) ** 2) / (np.sqrt(2 * np.pi) * sd)

    def loglik(p, mean1, sd1, mean2, sd2):
        return np.log(p * density(mean1, sd1) + (1 - p) * density(mean2, sd2))

    start = {"p": 0.5, "mean1": 50, "sd1": 5, "mean2": 85, "sd2": 5}
    return loglik, start, {"p": (0, 1), "sd1": (1e-3, None), "sd2": (1e-3, None)}


def fit_by_hand(model, n, profile=False):
    from iminuit import Minuit

    loglik, start, bounds = model(np.random.default_rng(0), n)

    def ours():
        return akaike.mle(loglik, start, bounds=bounds)

    def with_iminuit():
        minuit = Minuit(lambda *p: -loglik(*p).sum(), *start.values(), name=list(start))
        minuit.errordef = Minuit.LIKELIHOOD
        for name, ends in bounds.items():
            minuit.limits[name] = ends
        return minuit.migrad().hesse()

    if profile:
        return {"akaike": ours().conf_int, "iminuit": partial(with_iminuit().minos, cl=0.95)}
    return {"akaike": lambda: ours().stderr, "iminuit": lambda: with_iminuit().errors}


CASES = [
    Case("maximize Rosenbrock, gradient given", partial(climb_rosenbrock, True), 5),
    Case("maximize Rosenbrock, no gradient", partial(climb_rosenbrock, False), 5),
    *(
        Case(f"maximize a quadratic in {n}", partial(climb_quadratic, n), 5, quick=False)
        for n in (2, 10, 100)
    ),
    *(
        Case(
            f"mle {model.__name__} with errors, n={n}",
            partial(fit_by_hand, model, n),
            quick=model is student_t and n in (100, 100_000),
        )
        for model in (student_t, t_at_infinite_df, gamma, logistic_regression)
        for n in (100, 2500, 100_000)
    ),
    *(
        Case(
            f"mle {model.__name__} with errors, n={n}", partial(fit_by_hand, model, n), quick=False
        )
        for model in (poisson_regression, normal_mixture)
        for n in (100, 2500)
    ),
    *(
        Case(
            f"mle {model.__name__} profile intervals, n={n}",
            partial(fit_by_hand, model, n, True),
            quick=False,
        )
        for model in (student_t, gamma, logistic_regression)
        for n in (100, 100_000)
    ),
]
