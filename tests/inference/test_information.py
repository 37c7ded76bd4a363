"""The observed information and profiles of likelihoods whose answers are known exactly."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import akaike
from akaike._estimator import Estimator

Z = 1.959963984540054


class Written(Estimator):
    """A likelihood given as a function, whose maximum is known."""

    name = "written"

    def __init__(self, function, gradient, bounds, profile):
        self.function, self.gradient, self.bounds, self.profile = (
            function,
            gradient,
            bounds,
            profile,
        )

    def loglik(self, sample, params):
        return self.function(np.array(list(params.values())))

    def score(self, sample, params):
        if self.gradient is None:
            return None
        return dict(zip(params, self.gradient(np.array(list(params.values()))), strict=True))

    def limits(self, sample, name):
        return self.bounds.get(name, (-math.inf, math.inf))

    def refit(self, sample, fixed, start):
        return akaike.Fit(self, None, {}, fixed, self.profile(*fixed.values()), math.nan)


def at_maximum(function, point, gradient=None, bounds=None, profile=None):
    estimator = Written(function, gradient, bounds or {}, profile)
    params = {f"p{i}": float(value) for i, value in enumerate(point)}
    return akaike.Fit(estimator, None, params, {}, estimator.loglik(None, params), math.nan)


def stderr(fit):
    return np.array(list(fit.stderr.values()))


@pytest.fixture(params=[False, True], ids=["loglik", "score"])
def exact(request):
    return request.param


@pytest.mark.parametrize("n", [5, 100, 20_000])
@pytest.mark.parametrize(("loc", "scale"), [(0, 1), (1e9, 1), (0, 1e-12), (3e200, 1e200)])
def test_normal_in_any_units(exact, n, loc, scale):
    z = np.random.default_rng(n).normal(size=n)
    z = (z - z.mean()) / z.std()

    def loglik(p):
        return -0.5 * (((z - (p[0] - loc) / scale) * (scale / p[1])) ** 2).sum() - n * np.log(p[1])

    def score(p):
        t = (z - (p[0] - loc) / scale) * (scale / p[1])
        return t.sum() / p[1], (t * t - 1).sum() / p[1]

    fit = at_maximum(loglik, [loc, scale], score if exact else None, {"p1": (0, math.inf)})
    assert_allclose(stderr(fit), scale / np.sqrt([n, 2 * n]), rtol=1e-6)


@pytest.mark.parametrize("seed", range(25))
def test_correlated_parameters_in_mixed_units(exact, seed):
    rng = np.random.default_rng(seed)
    k = rng.integers(2, 7)
    rotation = np.linalg.qr(rng.normal(size=(k, k)))[0]
    lengths, units = 10 ** rng.uniform(-3, 3, k), 10 ** rng.uniform(-30, 30, k)
    root, centre = (rotation / lengths).T / units, rng.normal(size=k) * units

    def loglik(p):  # k Poisson counts of 50, whose log means are linear in p
        u = np.minimum(root @ (p - centre) / math.sqrt(50), 500)
        return 50 * (u - np.expm1(u)).sum() - 123

    def score(p):
        u = np.minimum(root @ (p - centre) / math.sqrt(50), 500)
        return -math.sqrt(50) * np.expm1(u) @ root

    fit = at_maximum(loglik, centre, score if exact else None)
    expected = (rotation * lengths) @ (rotation * lengths).T
    spread = np.sqrt(expected.diagonal())
    assert_allclose(stderr(fit), spread * units, rtol=1e-6)
    correlation = fit.cov / np.outer(stderr(fit), stderr(fit))
    assert_allclose(correlation, expected / np.outer(spread, spread), atol=1e-6)


@pytest.mark.parametrize("bounds", [{}, {"p0": (0, math.inf), "p1": (0, 10)}])
@pytest.mark.parametrize(
    ("mean", "slopes"),
    [
        (lambda p: p[0] + p[1], lambda p: (1, 1)),
        (lambda p: p[0] * p[1], lambda p: (p[1], p[0])),
        (lambda p: p[0] / p[1], lambda p: (1 / p[1], -p[0] / p[1] ** 2)),
    ],
    ids=["sum", "product", "ratio"],
)
def test_a_ridge_spoils_only_its_own_parameters(exact, mean, slopes, bounds):
    point = np.array([1.3, 2.9, 2.0])
    z = np.random.default_rng(0).normal(size=50)
    x = mean(point) + 2 * (z - z.mean()) / z.std() + 1e-8  # as an optimiser would leave it

    def loglik(p):
        return -0.5 * (((x - mean(p)) / p[2]) ** 2).sum() - 50 * np.log(p[2])

    def score(p):
        t = (x - mean(p)) / p[2]
        return *(t.sum() / p[2] * np.array(slopes(p))), (t * t - 1).sum() / p[2]

    fit = at_maximum(loglik, point, score if exact else None, {**bounds, "p2": (0, math.inf)})
    assert_allclose(stderr(fit), [math.inf, math.inf, 0.2], rtol=1e-5)
    assert "p0 is not identified" in str(fit)
    assert np.isnan(fit.cov[0, 2])


@pytest.mark.parametrize(
    "shape",
    [lambda t: 0.0, lambda t: -(t**4), lambda t: -abs(t), lambda t: t * t],
    ids=["unused", "quartic", "kink", "minimum"],
)
def test_no_parabola_no_standard_error(shape):
    with np.errstate(all="ignore"):
        fit = at_maximum(lambda p: shape(p[0] - 1) - 2 * (p[1] - 3) ** 2 - 40, [1, 3])
        assert_allclose(stderr(fit), [math.inf, 0.5], rtol=1e-6)


def test_a_parameter_on_its_limit_is_held(exact):
    def loglik(p):
        assert p[0] >= 0
        return -p[0] - 2 * (p[1] - p[0]) ** 2

    def score(p):
        return 4 * (p[1] - p[0]) - 1, -4 * (p[1] - p[0])

    fit = at_maximum(loglik, [0, 0], score if exact else None, {"p0": (0, 9)}, lambda v: -v)
    assert_allclose(stderr(fit), [math.nan, 0.5], rtol=1e-6)
    assert_allclose(fit.conf_int(names="p0")["p0"], [0, Z * Z / 2], rtol=1e-6)
    assert fit.conf_int(method="wald")["p0"] == (-math.inf, math.inf)


def test_close_to_a_limit(exact):
    fit = at_maximum(
        lambda p: -0.5 * (p[0] - 1e-3) ** 2 - 50,
        [1e-3],
        (lambda p: [1e-3 - p[0]]) if exact else None,
        {"p0": (0, math.inf)},
    )
    assert_allclose(stderr(fit), 1, rtol=1e-6)
    assert_allclose(fit.conf_int()["p0"], [0, Z + 1e-3], rtol=1e-6)


@pytest.mark.parametrize("unit", [1e-100, 1, 1e100])
def test_a_profile_that_levels_off_has_no_end(unit):
    fit = at_maximum(lambda p: -0.5 * math.expm1(min(-p[0] / unit, 300)) ** 2, [0])
    assert_allclose(fit.conf_int()["p0"], [-math.log1p(Z) * unit, math.inf], rtol=1e-6)


def test_an_estimate_at_infinity():
    fit = at_maximum(lambda p: -1e4 / p[0], [math.inf], bounds={"p0": (0, math.inf)})
    assert_allclose(fit.conf_int()["p0"], [2e4 / Z**2, math.inf], rtol=1e-6)


def test_an_interval_ends_at_the_edge_of_the_domain():
    fit = at_maximum(lambda p: -0.5 * p[0] ** 2 if p[0] < 1 else -math.inf, [0])
    assert_allclose(fit.conf_int()["p0"], [-Z, 1], rtol=1e-6)


def test_refits_that_fail():
    def failing_past(edge):
        def profile(value):
            if value > edge:
                raise akaike.FitError("no maximum")
            return -0.5 * value**2 - value**4

        return at_maximum(lambda p: -0.5 * p @ p, [0, 0], profile=profile).conf_int(names="p0")

    end = math.sqrt((math.sqrt(0.25 + 2 * Z * Z) - 0.5) / 2)
    assert_allclose(failing_past(1.2)["p0"], [-end, end], rtol=1e-6)
    with pytest.warns(UserWarning, match="no maximum"):
        assert_allclose(failing_past(0.5)["p0"], [-end, math.inf], rtol=1e-6)


def test_a_weak_curvature_along_a_curved_ridge():
    x = akaike.Normal().sample(200, rng=20)
    stop = np.quantile(x, 0.8)
    pearson, t = (
        akaike.fit(np.minimum(x, stop), name, censoring=x > stop) for name in ("pearson7", "t")
    )
    assert pearson.params["shape"] > 100
    assert pearson.stderr["shape"] == pytest.approx(t.stderr["df"] / 2, rel=0.02)


def test_a_censored_gamma_of_high_shape():
    x = akaike.Gamma(3000, 3).sample(60, 1)
    stop = np.sort(x)[48]
    f = akaike.fit(np.minimum(x, stop), "gamma", censoring=x > stop)
    assert f.stderr["shape"] == pytest.approx(788.87005, rel=1e-5)  # by mpmath


def test_a_truncated_fit_under_an_offset():
    x = (akaike.GEV(0.2, 1, 2).sample(12, 1) + 1e9) - 1e9
    top = np.sort(x)[9]
    plain, moved = (akaike.fit(x[x < top] + d, "gev", truncation=(None, top + d)) for d in (0, 1e9))
    assert_allclose(stderr(moved), stderr(plain), rtol=1e-4)
