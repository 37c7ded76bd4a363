"""Power transforms: choosing λ, applying it, and the scikit-learn transformer."""

from functools import partial

import numpy as np
from case import Case
from coreforecast.scalers import boxcox_lambda
from scipy import optimize, special, stats
from sklearn.preprocessing import PowerTransformer

import akaike
import akaike.sklearn

DRAWS = {
    "gamma": lambda rng, n: rng.gamma(2.0, 3.0, n),
    "lognormal": lambda rng, n: rng.lognormal(1.0, 1.0, n),
    "uniform": lambda rng, n: rng.uniform(0.0, 100.0, n),
    "wide": lambda rng, n: rng.lognormal(1.0, 4.0, n),
    "offset": lambda rng, n: 2020 - rng.gamma(2.0, 10.0, n),
    "both signs": lambda rng, n: rng.gamma(2.0, 3.0, n) - 4,
    "wide, both signs": lambda rng, n: 1e4 * rng.standard_t(3, n),
    "mostly zero": lambda rng, n: rng.gamma(9.0, 50.0, n) * (np.arange(n) % 50 == 0),
}
LMBDA = 0.3


def draw(name, n):
    return DRAWS[name](np.random.default_rng(0), n)


def boxcox_fit(n, data="gamma"):
    y = draw(data, n)
    return {
        "akaike": lambda: akaike.fit(y, "boxcox"),
        "scipy": lambda: stats.boxcox_normmax(y, method="mle"),
        "coreforecast": lambda: boxcox_lambda(y, "loglik"),
    }


def yeojohnson_fit(n, data="both signs"):
    y = draw(data, n)
    return {
        "akaike": lambda: akaike.fit(y, "yeojohnson"),
        "scipy": lambda: stats.yeojohnson_normmax(y),
    }


def interval(n):
    y = draw("gamma", n)
    return {
        "akaike": lambda: akaike.fit(y, "boxcox").conf_int(names="lmbda"),
        "scipy": lambda: stats.boxcox(y, alpha=0.05),
    }


def regression(n):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, 3))
    y = (9 + X @ [1, 0.5, 0.2] + rng.normal(0, 0.3, n)) ** 2

    def by_hand():
        basis, logs = np.linalg.qr(np.c_[np.ones(n), X])[0], np.log(y)
        logs -= logs.mean()

        def cost(lmbda):
            z = np.expm1(lmbda * logs) / lmbda if lmbda else logs
            fitted = z @ basis
            return np.log(z @ z - fitted @ fitted)

        return optimize.minimize_scalar(cost, (0.1, 1))

    return {
        "akaike": lambda: akaike.fit(y, akaike.Transformed("boxcox", akaike.Regression(X))),
        "numpy and scipy": by_hand,
    }


def boxcox_forward(n, dtype=float):
    y, t = draw("gamma", n).astype(dtype), akaike.BoxCox(LMBDA)
    return {
        "akaike": lambda: t(y),
        "scipy": lambda: special.boxcox(y, LMBDA),
        "numpy": lambda: np.expm1(LMBDA * np.log(y, dtype=float)) / LMBDA,
    }


def logarithm(n):
    y, t = draw("gamma", n), akaike.BoxCox(0)
    return {"akaike": lambda: t(y), "numpy": lambda: np.log(y)}


def boxcox_inverse(n):
    t = akaike.BoxCox(LMBDA)
    z = t(draw("gamma", n))
    return {
        "akaike": lambda: t.inverse(z),
        "scipy": lambda: special.inv_boxcox(z, LMBDA),
        "numpy": lambda: np.exp(np.log1p(LMBDA * z) / LMBDA),
    }


def yeojohnson_forward(n):
    y, t = draw("both signs", n), akaike.YeoJohnson(LMBDA)

    def by_hand():
        power = np.where(y >= 0, LMBDA, 2 - LMBDA)
        return np.copysign(np.expm1(power * np.log1p(np.abs(y))) / power, y)

    return {"akaike": lambda: t(y), "scipy": lambda: stats.yeojohnson(y, LMBDA), "numpy": by_hand}


def yeojohnson_inverse(n):
    y, t = draw("both signs", n), akaike.YeoJohnson(LMBDA)
    z = t(y)
    peer = PowerTransformer(standardize=False).fit(y[:100, None])
    peer.lambdas_[0] = LMBDA

    def by_hand():
        power = np.where(z >= 0, LMBDA, 2 - LMBDA)
        return np.copysign(np.expm1(np.log1p(power * np.abs(z)) / power), z)

    return {
        "akaike": lambda: t.inverse(z),
        "sklearn": lambda: peer.inverse_transform(z[:, None]),
        "numpy": by_hand,
    }


def jacobian(n):
    y, t = draw("gamma", n), akaike.BoxCox(LMBDA)
    return {"akaike": lambda: t.log_jacobian(y), "numpy": lambda: (LMBDA - 1) * np.log(y).sum()}


def profile(n, data="gamma"):
    y = draw(data, n)

    def by_hand():
        logs, rows = np.log(y), []
        total = logs.sum()
        for lmbda in np.arange(10, -11, -1) / 10:
            z = np.expm1(lmbda * logs) / lmbda if lmbda else logs
            mean, variance = z.mean(), z.var()
            loglik = -0.5 * n * (np.log(2 * np.pi * variance) + 1)
            rows.append((mean, variance, loglik, loglik + (lmbda - 1) * total))
        return rows

    return {"akaike": lambda: akaike.aic_profile(y), "numpy": by_hand}


def transformer(rows, columns, order, data=None, dtype=float):
    rng = np.random.default_rng(0)
    names = [data] if data else ["gamma", "lognormal", "both signs", "uniform"]
    table = [DRAWS[names[j % len(names)]](rng, rows) for j in range(columns)]
    X = np.array(np.transpose(table), dtype=dtype, order=order)
    return {
        "akaike": lambda: akaike.sklearn.PowerTransformer().fit_transform(X),
        "sklearn": lambda: PowerTransformer().fit_transform(X),
    }


MAPS = {
    "BoxCox forward": (boxcox_forward, "scipy"),
    "BoxCox inverse": (boxcox_inverse, "scipy"),
    "YeoJohnson forward": (yeojohnson_forward, "scipy"),
    "YeoJohnson inverse": (yeojohnson_inverse, "sklearn"),
}

CASES = [
    Case("fit boxcox, n=100", partial(boxcox_fit, 100), {"scipy": 200, "coreforecast": 2}),
    Case("fit boxcox, n=100000", partial(boxcox_fit, 100_000), {"scipy": 200, "coreforecast": 30}),
    *(Case(f"fit yeojohnson, n={n}", partial(yeojohnson_fit, n), 100) for n in (100, 100_000)),
    *(
        Case(f"{name}, n=100000", partial(setup, 100_000), {peer: 10, "numpy": 1.5})
        for name, (setup, peer) in MAPS.items()
    ),
    Case("aic_profile, n=100000", partial(profile, 100_000), 20),
    *(
        Case(f"PowerTransformer, {n} x {k}, order {order}", partial(transformer, n, k, order), 30)
        for n, k in ((20_000, 20), (2_000, 500))
        for order in "CF"
    ),
]

SWEEP = {
    "fit boxcox": boxcox_fit,
    "fit yeojohnson": yeojohnson_fit,
    "interval for lambda": interval,
    "fit boxcox with a regression": regression,
    "log_jacobian": jacobian,
    "aic_profile": profile,
    **{name: setup for name, (setup, _) in MAPS.items()},
}
# SciPy takes many seconds over a long Box-Cox fit.
LONGEST = dict.fromkeys(MAPS, 10_000_000) | {"fit boxcox": 300_000, "interval for lambda": 100_000}
CASES += [
    Case(f"{name}, n={n}", partial(setup, n), quick=False)
    for name, setup in SWEEP.items()
    for n in (10, 1_000, LONGEST.get(name, 1_000_000))
]
CASES += [
    Case(f"{name}, {data}, n=100000", partial(SWEEP[name], 100_000, data), target, quick=False)
    for name, target, kinds in (
        ("fit boxcox", {"scipy": 200, "coreforecast": 30}, ("lognormal", "uniform", "offset")),
        ("fit yeojohnson", 100, ("gamma", "wide", "wide, both signs", "mostly zero")),
        ("aic_profile", 20, ("lognormal", "uniform", "wide")),
    )
    for data in kinds
]
CASES += [
    Case("BoxCox(0) forward, n=100000", partial(logarithm, 100_000), quick=False),
    Case("BoxCox forward, float32, n=100000", partial(boxcox_forward, 100_000, "f4"), quick=False),
    Case(
        "PowerTransformer, float32", partial(transformer, 20_000, 20, "C", None, "f4"), quick=False
    ),
    Case(
        "PowerTransformer, mostly zero",
        partial(transformer, 20_000, 20, "C", "mostly zero"),
        quick=False,
    ),
    Case("PowerTransformer, 10 x 3", partial(transformer, 10, 3, "C"), quick=False),
]
