"""SciPy's distributions in KL information."""

import itertools
import math

import numpy as np
import pytest
from families import TYPICAL
from scipy import integrate, stats

import akaike as ak


def by_quad(g, f, knots):
    def integrand(x):
        return g.pdf(x) * (g.logpdf(x) - f.logpdf(x))

    pieces = itertools.pairwise(knots)
    return sum(integrate.quad(integrand, a, b, epsabs=1e-12, epsrel=1e-12)[0] for a, b in pieces)


@pytest.mark.parametrize("model", TYPICAL, ids=repr)
def test_our_families_map_back(model):
    frozen, other = model.to_scipy(), ak.Cauchy(1, 2)
    assert ak.kl_divergence(frozen, other) == pytest.approx(ak.kl_divergence(model, other), 1e-12)
    assert ak.kl_divergence(model, frozen) < 1e-25
    assert ak.entropy(frozen) == pytest.approx(model.entropy(), abs=1e-12)


@pytest.mark.parametrize(
    ("g", "f", "knots"),
    [
        (stats.gamma(a=3, loc=2, scale=0.5), stats.lognorm(0.5, 1, 2), [2, 4, 40]),
        (stats.beta(2, 3, 1, 4), stats.chi2(3, 1, 2), [1, 3, 5]),
        (stats.rayleigh(1, 2), stats.expon(1), [1, 3, 40]),
        (stats.skewnorm(4, 650, 2), stats.norm(651, 2), [645, 650, 680]),
        (stats.norm(), stats.hypsecant(1, 2), [-12, 0, 12]),
        (stats.triang(0.3), stats.norm(), [0, 0.3, 1]),
        (stats.uniform(), stats.triang(0.7), [0, 0.7, 1]),
        (stats.logistic(), stats.laplace_asymmetric(2, 1), [-50, 0, 1, 50]),
        (stats.truncnorm(-1, 2), stats.gennorm(8), [-1, 0, 2]),
        (stats.maxwell(), stats.invgamma(3), [0, 2, 14]),
        (stats.skewnorm(0.01), stats.norm(), [-12, 0, 12]),
    ],
)
def test_against_quad(g, f, knots):
    assert ak.kl_divergence(g, f) == pytest.approx(by_quad(g, f, knots), rel=1e-9, abs=1e-12)


def test_tails_and_poles_of_families_that_we_lack():
    # gennorm(2) is normal, lomax is generalised Pareto, and gengamma(a, 1) is gamma.
    for g, f, same_g, same_f in [
        (ak.StudentT(2.01), stats.gennorm(2), ak.StudentT(2.01), ak.Normal(0, 0.5**0.5)),
        (stats.lomax(2.0625), ak.Normal(), ak.GenPareto(1 / 2.0625, 1 / 2.0625), ak.Normal()),
        (stats.gengamma(0.01, 1), ak.Normal(), ak.Gamma(0.01), ak.Normal()),
    ]:
        assert ak.kl_divergence(g, f) == pytest.approx(ak.kl_divergence(same_g, same_f), 1e-9)


@pytest.mark.parametrize(
    ("g", "f"),
    [
        (stats.cauchy(), stats.norm()),
        (stats.cauchy(), stats.skewnorm(2)),
        (stats.cauchy(), stats.hypsecant()),
        (stats.halfcauchy(), stats.expon()),
        (stats.levy(), stats.maxwell()),
        (stats.expon(), stats.invgamma(2)),
        (stats.t(5), stats.loggamma(2)),
        (stats.norm(), stats.triang(0.5)),
        (stats.expon(), stats.expon(1)),
    ],
)
def test_infinite_information(g, f):
    assert ak.kl_divergence(g, f) == math.inf


def test_entropy():
    assert ak.entropy(stats.triang(0.3, 5, 2)) == pytest.approx(0.5, abs=1e-9)
    assert ak.entropy(stats.arcsine(0, 4)) == pytest.approx(math.log(math.pi), abs=1e-12)
    assert ak.entropy(stats.halfcauchy()) == pytest.approx(math.log(math.tau), abs=1e-9)


@pytest.mark.skipif(not hasattr(stats, "Normal"), reason="needs SciPy 1.15")
def test_random_variables():
    value = ak.kl_divergence(stats.Normal(mu=650, sigma=1), stats.Normal(mu=651, sigma=2))
    assert value == pytest.approx(0.443147180559945, abs=1e-10)
    value = ak.kl_divergence(stats.Uniform(a=1, b=3), stats.Normal(mu=2, sigma=1))
    assert value == pytest.approx(1 / 6 + math.log(math.tau) / 2 - math.log(2), abs=1e-10)


def test_a_histogram():
    heights, edges = np.array([1.0, 0.0, 5.0, 2.0]), np.array([0.0, 1.3, 2.0, 2.7, 4.0])
    masses = heights * np.diff(edges) / (heights @ np.diff(edges))
    exact = -sum(m * math.log(m / w) for m, w in zip(masses, np.diff(edges), strict=True) if m)
    histogram = stats.rv_histogram((heights, edges), density=True)
    assert ak.entropy(histogram) == pytest.approx(exact, abs=1e-9)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_histograms_of_many_bins(offset):
    rng = np.random.default_rng(0)
    edges = np.sort(rng.uniform(0, 10, 301)) + offset
    a, b = rng.poisson(2, 300), rng.poisson(2, 300) + 1
    a[:3] = a[-2:] = b[:3] = 0
    g, f = (stats.rv_histogram((counts, edges), density=False) for counts in (a, b))
    exact = stats.entropy(a, b)
    assert ak.kl_divergence(g, f) == pytest.approx(exact, abs=1e-9)
    assert ak.kl_divergence(f, g) == math.inf
    assert ak.kl_divergence(ak.Uniform(offset + 2, offset + 8), g) == math.inf


class Spiked(stats.rv_continuous):
    """The logistic, with a share of its mass moved into a narrow normal."""

    def _pdf(self, x, at, width, share):
        return (1 - share) * stats.logistic.pdf(x) + share * stats.norm.pdf(x, at, width)

    def _cdf(self, x, at, width, share):
        return (1 - share) * stats.logistic.cdf(x) + share * stats.norm.cdf(x, at, width)


@pytest.mark.parametrize(
    ("at", "width", "share"),
    [(1.7, 1e-3, 0.05), (0.61, 1e-5, 0.01), (3.3, 1e-4, 1e-5), (23.4, 1e-3, 0.1)],
)
def test_a_narrow_spike(at, width, share):
    spiked, smooth = Spiked()(at, width, share), stats.norm(0.5, 1.5)
    knots = [-40, 0, at - 12 * width, at, at + 12 * width, 45]
    for g, f in (smooth, spiked), (spiked, smooth):
        assert ak.kl_divergence(g, f) == pytest.approx(by_quad(g, f, knots), rel=1e-9, abs=1e-9)


@pytest.mark.skipif(not hasattr(stats, "Mixture"), reason="needs SciPy 1.15")
def test_a_spike_in_a_mixture():
    parts = [stats.Normal(mu=0, sigma=2), stats.Normal(mu=1.3, sigma=1e-4)]
    g, f = stats.norm(), stats.Mixture(parts, weights=[0.98, 0.02])
    exact = by_quad(g, f, [-12, 0, 1.299, 1.3, 1.301, 12])
    assert ak.kl_divergence(g, f) == pytest.approx(exact, abs=1e-9)


def test_a_spike_that_cannot_be_found_raises():
    class DensityOnly(stats.rv_continuous):
        def _pdf(self, x):
            return 0.99 + 0.01 * stats.norm.pdf(x, 0.3217, 1e-7)

    with pytest.raises(ArithmeticError, match="integrate to 1"):
        ak.kl_divergence(ak.Beta(2, 5), DensityOnly(a=0, b=1))


def test_an_underflowing_logpdf_raises():
    with pytest.raises(ArithmeticError, match="logpdf"):
        ak.kl_divergence(ak.StudentT(1.5), stats.hypsecant())


def test_an_exception_in_logpdf_comes_through():
    class Broken(type(stats.norm)):
        def _logpdf(self, x):
            if np.any(abs(x) < 0.5):
                raise KeyError("from logpdf")
            return super()._logpdf(x)

    broken = Broken(name="norm")()
    with pytest.raises(KeyError, match="from logpdf"):
        ak.kl_divergence(ak.Normal(), broken)
    with pytest.raises(KeyError, match="from logpdf"):
        ak.kl_trapezoid(broken, ak.Normal(), -1, 1, 10)


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (ak.Normal, TypeError, "f must be a continuous distribution"),
        ("normal", TypeError, "f must be a continuous distribution"),
        (stats.poisson(3), TypeError, "f must be a continuous distribution"),
        (stats.gamma, TypeError, "with its parameters"),
        (stats.norm([0, 1]), TypeError, "arrays"),
        (stats.norm(0, -1), ValueError, "positive scale"),
        (stats.triang(2), ValueError, "not valid"),
    ],
)
def test_bad_models(bad, error, message):
    with pytest.raises(error, match=message):
        ak.kl_divergence(ak.Normal(), bad)
