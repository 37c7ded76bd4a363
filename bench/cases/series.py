"""Autocovariances, the stationary likelihood and AR fits."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from case import Case
from scipy import linalg, special
from statsmodels.tsa.ar_model import AutoReg, ar_select_order
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.stattools import acovf

import akaike

INPUTS = {
    "list": np.ndarray.tolist,
    "pandas": pd.Series,
    "float32": lambda y: y.astype(np.float32),
    "strided": lambda y: np.repeat(y, 2)[::2],
    "random walk": np.cumsum,
}


def series(n):
    return akaike.ARProcess([0.9, -0.5, 0.2, 0.1, -0.15], mean=3.0).simulate(n, rng=0)


def exact_arima(y):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ARIMA(y, order=(5, 0, 0)).fit(cov_type="none")


def given_order(n, exact=True):
    y = series(n)
    ours = {"akaike": lambda: akaike.fit(y, akaike.AR(5))}
    if exact:
        return {**ours, "statsmodels ARIMA": lambda: exact_arima(y)}
    return {**ours, "statsmodels AutoReg": lambda: AutoReg(y, 5).fit()}


def chosen_order(n, convert=np.asarray):
    y, top = convert(series(n)), min(20, n // 4)
    return {
        "akaike": lambda: akaike.fit(y, akaike.AR(max_order=top)),
        "statsmodels": lambda: ar_select_order(y, top, ic="aic"),
    }


def power_and_order(n):
    y = np.exp(0.3 * series(n))

    def grid():
        return [
            ar_select_order(special.boxcox(y, lmbda), 20, ic="aic")
            for lmbda in np.linspace(-1, 1, 21)
        ]

    return {
        "akaike": lambda: akaike.fit(y, akaike.Transformed("boxcox", akaike.AR(max_order=20))),
        "statsmodels grid": grid,
    }


def residuals(n):
    y = series(n)
    model = akaike.fit(y, akaike.AR(5)).model
    taps = np.r_[1, -model.coef]
    return {
        "akaike": lambda: model.residuals(y),
        "numpy": lambda: np.convolve(y - model.mean, taps, "valid"),
    }


def full_loglik(n):
    y = series(n)
    acov = akaike.autocovariance(y)

    def dense():
        matrix = linalg.toeplitz(acov).T
        factor = linalg.cholesky(matrix, lower=True, overwrite_a=True, check_finite=False)
        white = linalg.solve_triangular(factor, y - 3.0, lower=True, check_finite=False)
        return -0.5 * white @ white - np.log(factor.diagonal()).sum()

    return {"akaike": lambda: akaike.stationary_loglik(y, 3.0, acov), "dense Cholesky": dense}


def banded_loglik(n, lags):
    y, acov = series(n), 1 - np.arange(lags + 1) / (lags + 1)
    acov[0] += 0.5

    def banded():
        bands = np.repeat(acov[None], n, axis=0).T
        factor = linalg.cholesky_banded(bands, lower=True, overwrite_ab=True, check_finite=False)
        white = linalg.blas.dtbsv(lags, factor, y - 3.0, lower=True)
        return -0.5 * white @ white - np.log(factor[0]).sum()

    return {"akaike": lambda: akaike.stationary_loglik(y, 3.0, acov), "banded Cholesky": banded}


def autocovariance(n, max_lag):
    y = series(n)
    calls = {"akaike": lambda: akaike.autocovariance(y, max_lag)}
    if max_lag is None or n <= 20_000:
        calls["statsmodels FFT"] = lambda: acovf(y, nlag=max_lag, fft=True)
    if max_lag is not None or n <= 2000:
        calls["statsmodels direct"] = lambda: acovf(y, nlag=max_lag, fft=False)
    return calls


CASES = [Case("stationary_loglik, all lags, n=2000", partial(full_loglik, 2000), 20)]
for n in (200, 20_000):
    CASES += [
        Case(f"fit AR(5), n={n}", partial(given_order, n), 100),
        Case(f"fit AR(max_order=20), n={n}", partial(chosen_order, n), 10),
        Case(f"fit lambda and AR order, n={n}", partial(power_and_order, n), 100),
        Case(f"autocovariance, 20 lags, n={n}", partial(autocovariance, n, 20)),
        Case(f"autocovariance, all lags, n={n}", partial(autocovariance, n, None)),
    ]
for n in (20, 1000, 100_000, 10**6):
    wide = {
        "fit AR(5) against least squares": partial(given_order, n, exact=False),
        "stationary_loglik, 2 lags": partial(banded_loglik, n, 2),
        "stationary_loglik, 12 lags": partial(banded_loglik, n, 12),
        "AR residuals": partial(residuals, n),
        "autocovariance, 1 lag": partial(autocovariance, n, 1),
        "autocovariance, 10 lags": partial(autocovariance, n, 10),
        "autocovariance, all lags": partial(autocovariance, n, None),
    }
    CASES += [Case(f"{name}, n={n}", setup, quick=False) for name, setup in wide.items()]
CASES += [
    Case(f"fit AR(max_order=20), {name}, n=1000", partial(chosen_order, 1000, convert), quick=False)
    for name, convert in INPUTS.items()
]
CASES += [
    Case("autocovariance, 10 lags, n=10000000", partial(autocovariance, 10**7, 10), quick=False)
]
