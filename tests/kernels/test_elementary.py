"""The vector log and exp, seen through densities that add no rounding of their own."""

import mpmath as mp
import numpy as np
import pytest

import akaike as ak

RNG = np.random.default_rng(0)
#: Several values in every step of the tables, small ones, and the whole range of exponents.
SPREAD = np.r_[RNG.uniform(0, 3, 600), np.exp(RNG.uniform(-40, 0, 100)), np.geomspace(3, 1e300, 99)]


@mp.workdps(50)
def worst_ulps(values, exact, x):
    wanted = [exact(mp.mpf(point)) for point in x]
    return max(abs(v - w) / np.spacing(abs(float(w))) for v, w in zip(values, wanted, strict=True))


def test_log1p():
    assert worst_ulps(ak.GenPareto(1).logpdf(SPREAD) / -2, mp.log1p, SPREAD) < 2


@pytest.mark.parametrize("c", [1.0, 3.0, 2.0 - 2.0**-20, 7.0, 0.75])
def test_log_of_a_ratio(c):
    x = c * (1 + SPREAD)
    assert worst_ulps(ak.Pareto(c, c).logpdf(x), lambda v: -(c + 1) * mp.log(v / c), x) < 4


def test_exp_down_to_underflow():
    x = np.r_[SPREAD[:700], RNG.uniform(0, 700, 200), np.linspace(700, 750, 101)]
    assert worst_ulps(ak.Exponential().pdf(x), lambda v: mp.exp(-v), x) < 1.5


@pytest.mark.parametrize("x", [710.0, 1e15, 1e100, 1.7e308])
def test_exp_beyond_its_range(x):
    assert ak.Exponential().pdf(x + 40) == 0
    assert ak.GumbelMin().logpdf([x, -x - 40]).tolist() == [-np.inf, -x - 40]
