"""The log-density kernels against mpmath, at whichever level AKAIKE_SIMD selects."""

import math

import mpmath as mp
import numpy as np
import pytest
from families import EXTREME, ROWS, TYPICAL, exact_logpdf, exact_params
from hypothesis import given, settings
from hypothesis import strategies as st

import akaike as ak
from akaike._catalog import resolve
from akaike._observations import read_sample

EPS = 2.0**-52
PROBABILITIES = np.r_[1e-100, 1e-12, 1e-4, np.linspace(0.01, 0.99, 43), 1 - 1e-4, 1 - 1e-12]


def points(model):
    x = model.ppf(PROBABILITIES)
    low, high = model.support
    return x[(x > low) & (x < high)]


def exact_and_unit(model, x):
    """log f, and the unit of its error: rounding it, plus what rounding each input would do."""
    arguments = [mp.mpf(x), *exact_params(model)]
    exact = ROWS[model.name].logpdf(*arguments)
    unit = 1 + abs(exact)
    for j, argument in enumerate(arguments):
        moved = list(arguments)
        moved[j] = argument * (1 + mp.mpf(10) ** -30)
        if mp.isfinite(argument):
            unit += abs(ROWS[model.name].logpdf(*moved) - exact) * mp.mpf(10) ** 30
    return exact, unit * EPS


@mp.workdps(80)
def worst_error(model):
    pairs = zip(model.logpdf(points(model)), points(model), strict=True)
    errors = [(value, *exact_and_unit(model, x)) for value, x in pairs]
    return float(max(abs(value - exact) / unit for value, exact, unit in errors))


@mp.workdps(80)
def sum_error(model):
    x = np.tile(points(model)[1:], 64)  # long enough for every value to be pooled
    exact, units = zip(*(exact_and_unit(model, v) for v in points(model)[1:]), strict=True)
    return float(abs(model.loglik(x) / 64 - sum(exact)) / sum(units))


@pytest.mark.parametrize("model", TYPICAL + EXTREME, ids=repr)
def test_logpdf_and_loglik_are_as_accurate_as_their_inputs(model):
    assert worst_error(model) < 16
    assert sum_error(model) < 16


@pytest.mark.parametrize("model", TYPICAL + EXTREME, ids=repr)
def test_loglik_is_the_sum_of_logpdf(model):
    x = model.sample(5000, rng=1)
    terms = model.logpdf(x)
    x, terms = x[np.isfinite(terms)], terms[np.isfinite(terms)]
    for n in [*range(70), len(x)]:
        bound = 1e-13 * (np.abs(terms[:n]).sum() + min(n, 70))
        assert abs(model.loglik(x[:n]) - math.fsum(terms[:n])) <= bound


@pytest.mark.parametrize("model", TYPICAL + EXTREME, ids=repr)
def test_a_weighted_loglik_is_the_weighted_sum_of_logpdf(model):
    x = np.r_[model.sample(2500, rng=1), points(model)]
    x = x[np.isfinite(model.logpdf(x))]
    weights = np.random.default_rng(0).lognormal(0, 3, len(x))
    terms = weights * model.logpdf(x)
    for n in [*range(1, 40), 600, len(x)]:
        found = resolve(model.name).loglik(read_sample(x[:n], weights[:n]), model.params)
        bound = 1e-13 * (np.abs(terms[:n]) + weights[:n]).sum()
        assert abs(found - math.fsum(terms[:n])) <= bound


@pytest.mark.parametrize("model", TYPICAL, ids=repr)
def test_a_value_does_not_depend_on_its_neighbours(model):
    x = np.r_[model.sample(37, rng=2), np.nan, np.inf, -np.inf, 0.0, 5e-324, 1e308, -1e308]
    alone = [model.logpdf(value) for value in x]
    np.testing.assert_array_equal(model.logpdf(x), alone)
    np.testing.assert_array_equal(model.logpdf(x[::-1]), alone[::-1])
    assert np.isnan(alone).sum() == 1
    assert alone[38] == alone[39] == -np.inf
    np.testing.assert_array_equal(model.pdf(x), [model.pdf(value) for value in x])
    if model.name not in ("cauchy", "uniform"):
        np.testing.assert_allclose(model.pdf(x), np.exp(alone), rtol=1e-15)


@pytest.mark.parametrize("scale", [1.0, 3.0, 1e-200, 1e200])
@mp.workdps(40)
def test_cauchys_density_loses_no_digits_to_a_logarithm(scale):
    model = ak.Cauchy(scale, scale)
    x = scale * np.r_[np.linspace(-9, 9, 37), np.geomspace(10, 1e50, 30)]
    exact = [float(mp.exp(exact_logpdf(model, value))) for value in x]
    np.testing.assert_allclose(model.pdf(x), exact, rtol=1e-15)
    np.testing.assert_array_equal(model.pdf([np.nan, np.inf, -np.inf]), [np.nan, 0, 0])


def test_cauchys_density_where_the_square_overflows():
    assert ak.Cauchy(0, 1e-200).pdf(1e-40) == pytest.approx(1e-120 / math.pi, rel=1e-12, abs=0)


def test_the_uniform_density_is_exact():
    x = [np.nan, -np.inf, 0.9, 1, 5, 11, 11.1, np.inf]
    np.testing.assert_array_equal(ak.Uniform(1, 11).pdf(x), [np.nan, 0, 0, 0.1, 0.1, 0.1, 0, 0])


@pytest.mark.parametrize("model", TYPICAL, ids=repr)
@pytest.mark.parametrize("n_bad", [1, 2, 64])
def test_outside_the_support(model, n_bad):
    low, high = model.support
    for outside in [value for value in (low - 0.5, high + 0.5) if math.isfinite(value)]:
        x = model.sample(3000, rng=3)
        x[5 : 5 + 16 * n_bad : 16] = outside  # in one lane, where two signs could cancel
        assert model.loglik(x) == model.logpdf(outside) == -np.inf
        assert model.pdf(outside) == 0
        weighted = read_sample(x, np.full(len(x), 0.5))
        assert resolve(model.name).loglik(weighted, model.params) == -np.inf


@pytest.mark.parametrize("model", TYPICAL, ids=repr)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("index", [0, 41, 99])
def test_loglik_names_a_value_that_is_not_finite(model, bad, index):
    x = model.sample(100, rng=4)
    x[index] = bad
    with pytest.raises(ValueError, match=rf"x\[{index}\] is (NaN|inf)"):
        model.loglik(x)


@pytest.mark.parametrize(
    ("model", "x", "expected"),
    [
        (ak.Logistic(), -950.0, -950.0),
        (ak.StudentT(1e15), 1.5, -2.04393853320467),
        (ak.StudentT(math.inf), 1e100, -5e199),
        (ak.Gamma(1e12), 1e12, -14.734449091169),
        (ak.Gamma(1, 2), 0.0, -math.log(2)),
        (ak.Gamma(0.5), 0.0, math.inf),
        (ak.Gamma(2), 0.0, -math.inf),
        (ak.Weibull(1, 2), 0.0, -math.log(2)),
        (ak.Weibull(0.5), 0.0, math.inf),
        (ak.LogNormal(), 0.0, -math.inf),
        (ak.Beta(1, 3), 0.0, math.log(3)),
        (ak.Beta(3, 1), 1.0, math.log(3)),
        (ak.Uniform(1, 3), 3.0, -math.log(2)),
        (ak.Pareto(3, 2), 2.0, math.log(1.5)),
        (ak.GenPareto(-1, 2), 2.0, -math.log(2)),
    ],
    ids=repr,
)
def test_far_tails_and_ends_of_the_support(model, x, expected):
    assert model.logpdf(x) == pytest.approx(expected, rel=1e-13)
    assert model.loglik(np.full(64, x)) == pytest.approx(64 * expected, rel=1e-13)


@pytest.mark.parametrize(
    "model", [ak.Cauchy(), ak.Cauchy(0, 1e-200), ak.StudentT(3), ak.JohnsonSU(0, 1)], ids=repr
)
@pytest.mark.parametrize("outlier", [1e30, -1e200, 1.7e308])
def test_outliers_do_not_overflow_a_product(model, outlier):
    x = model.sample(200, rng=5)
    x[::3] = outlier
    with mp.workdps(40):
        assert model.loglik(x) == pytest.approx(sum(exact_logpdf(model, v) for v in x), rel=1e-14)


def test_tiny_values_do_not_underflow_a_product():
    model, x = ak.Gamma(0.5), np.resize([1e-160, 3e-160, 1.0, 1e-320, 1e150], 400)
    with mp.workdps(40):
        assert model.loglik(x) == pytest.approx(sum(exact_logpdf(model, v) for v in x), rel=1e-14)


@pytest.mark.parametrize("model", [ak.Cauchy(), ak.Normal(), ak.Gamma(2.5)], ids=repr)
def test_a_hundred_million_terms(model):
    # Equal terms round the same way every time, which is the worst case for a running sum.
    x = np.broadcast_to(0.7, 10**8)
    with mp.workdps(30):
        assert model.loglik(x) == pytest.approx(10**8 * exact_logpdf(model, 0.7), rel=1e-13)


SMOOTH = [model for model in TYPICAL if model.name != "uniform"]
NEAR_LIMITS = [
    ak.StudentT(1e6),
    ak.GEV(1e-9),
    ak.GEV(0),
    ak.GenPareto(-1e-7),
    ak.GenPareto(0),
    ak.Gamma(1e8),
    ak.Beta(2e6, 1e6),
]


@pytest.mark.parametrize("model", SMOOTH + NEAR_LIMITS, ids=repr)
@pytest.mark.parametrize("weighted", [False, True])
def test_score_is_the_gradient(model, weighted):
    x = model.sample(37, rng=6)
    weights = np.arange(1.0, 38) if weighted else np.ones(37)
    sample = read_sample(x, weights if weighted else None)
    score = resolve(model.name).score(sample, model.params)
    with mp.workdps(80):
        step = mp.mpf(10) ** -25
        for j, name in enumerate(model.params):
            moved = exact_params(model)
            moved[j] += step
            slopes = [
                w * (ROWS[model.name].logpdf(mp.mpf(v), *moved) - exact_logpdf(model, v)) / step
                for v, w in zip(x, weights, strict=True)
            ]
            assert abs(score[name] - sum(slopes)) < 1e-10 * sum(map(abs, slopes))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=70),
    st.floats(0.01, 1e6),
    st.floats(-1e6, 1e6),
    st.floats(1e-100, 1e100),
)
def test_any_t_sum(x, df, loc, scale):
    model = ak.StudentT(df, loc, scale)
    with mp.workdps(40):
        terms = [exact_logpdf(model, value) for value in x]
        assert abs(model.loglik(x) - sum(terms)) < 1e-13 * (sum(map(abs, terms)) + len(x))
