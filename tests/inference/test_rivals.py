"""Intervals where the likelihood has several maxima, against profiles on a grid."""

import numpy as np
import pytest
from scipy import stats

import akaike as ak

DEPTH = stats.chi2.ppf(0.95, 1) / 2


def clusters(seed, n, gap=6):
    rng = np.random.default_rng([seed, n])
    _ = rng.standard_t(2, n), rng.normal(size=n)
    return rng.normal(size=n) * rng.choice([0.2, 1], n) + rng.choice([0, gap], n)


def span(grid, heights):
    """The hull of the accepted values, which must have a gap."""
    [inside] = np.nonzero(heights > heights.max() - DEPTH)
    assert (np.diff(inside) > 1).any()
    return grid[inside[0]], grid[inside[-1]]


def cauchy_span(x, scale):
    grid = np.linspace(-3, 9, 24001)
    return span(grid, stats.cauchy.logpdf(x[:, None], grid, scale).sum(0))


@pytest.mark.parametrize(("seed", "n"), [(7, 8), (37, 15), (7, 80)])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_a_cauchy_location_with_a_maximum_at_each_cluster(seed, n, offset):
    x = clusters(seed, n)
    f, expected = ak.fit(x + offset, "cauchy", fixed={"scale": 0.3}), cauchy_span(x, 0.3)
    assert np.subtract(f.conf_int()["loc"], offset) == pytest.approx(expected, abs=1e-3)
    assert np.subtract(f.quantile_interval(0.75), offset + 0.3) == pytest.approx(expected, abs=1e-3)


def test_mirror_images_in_long_weighted_or_censored_data():
    half = 3 + 0.2 * np.random.default_rng(0).normal(size=1500)
    x = np.r_[half, -half]
    for options in {}, {"weights": np.full(3000, 2)}, {"censoring": np.sign(x) * (abs(x) > 3.4)}:
        low, high = ak.fit(x, "t", fixed={"df": 0.6}, **options).conf_int()["loc"]
        assert high > 2.9
        assert low == pytest.approx(-high, abs=1e-5)


def test_t_as_the_normal_or_as_one_cluster():
    x = clusters(7, 15)
    f = ak.fit(x, "t")
    df, loc = np.geomspace(0.1, 1e3, 90)[:, None, None], np.linspace(0, 7, 351)[:, None]
    scale = np.geomspace(0.02, 6, 70)
    kernel = sum(np.log1p(((value - loc) / scale) ** 2 / df) for value in x)
    heights = 15 * stats.t.logpdf(0, df, 0, scale) - (df + 1) / 2 * kernel
    assert f.params["df"] == np.inf
    assert f.conf_int()["loc"] == pytest.approx(span(loc[:, 0], heights.max((0, 2))), abs=0.03)
    assert f.conf_int()["df"][0] == pytest.approx(
        span(df.ravel(), heights.max((1, 2)))[0], rel=0.15
    )
    assert f.quantile_interval(0.5) == pytest.approx(f.conf_int()["loc"], abs=1e-3)


@pytest.mark.parametrize("gap", [1.5, 2, 3])
def test_a_users_profile_that_comes_back_under_the_cutoff(gap):
    x = np.array([-0.1, 0, 0.1, gap - 0.15, gap, gap + 0.15])
    f = ak.mle(lambda loc: stats.cauchy.logpdf(x, loc, 0.2), {"loc": 0.1})
    assert f.conf_int()["loc"] == pytest.approx(cauchy_span(x, 0.2), abs=1e-3)


def test_a_quantiles_profile_does_not_follow_a_spike(monkeypatch):
    f = ak.fit([1.07856987, 3.49760052, 0.00522189, -0.08564777, 1.1140963], "t")
    heights, loglik = [], f._estimator.loglik

    def watched(*arguments):
        heights.append(loglik(*arguments))
        return heights[-1]

    monkeypatch.setattr(f._estimator, "loglik", watched)
    with pytest.warns(UserWarning, match="refits find no maximum"):
        low, high = f.quantile_interval(0.9)
    assert low < f.model.ppf(0.9) < high
    assert len(heights) < 50_000
