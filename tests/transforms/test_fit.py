"""λ under the normal model."""

import pickle

import exact_power as exact
import mpmath as mp
import numpy as np
import pytest
from scipy import stats

import akaike

SUNSPOTS = akaike.datasets.sunspots().clip(0.1)
# fmt: off
PRICES = [
    248100, 218200, 299400, 228800, 211300, 301600, 1478400, 726100, 637400, 244500, 370100, 259200,
    232700, 218800, 242600, 1631700, 821200, 744700, 726100, 237500, 269100, 440200, 573300, 935600,
]
OFFSET = [
    1001.9, 1002.87, 1002.3, 1003.1, 1003.19, 1001.28, 1000.9, 1004.45, 1001.97, 1001.89, 1010.09,
    1002.62, 1004.44, 1002.64, 1003.25, 1001.62, 1003.23, 1004.75, 1002.8, 1003.76, 1003.39,
    1001.27, 1003.86, 1003.05,
]
# fmt: on
DRAWS = {
    "gamma": lambda rng: rng.gamma(2, size=40),
    "uniform": lambda rng: rng.uniform(size=60) ** 3,
    "wide": lambda rng: rng.lognormal(0, 40, 30),
    "offset": lambda rng: 1e9 - rng.exponential(size=30),
    "huge": lambda rng: 1e300 * rng.gamma(3, size=30),
    "tiny": lambda rng: 1e-200 * rng.gamma(3, size=30),
    "low outlier": lambda rng: np.r_[rng.normal(1000, 1, 60), 1.0],
    "high outlier": lambda rng: np.r_[rng.normal(10, 1, 60), 1e12],
    "both signs": lambda rng: rng.gamma(2, size=40) - 1,
    "both signs, wide": lambda rng: 1e9 * rng.standard_t(2, 40),
    "both signs, tiny": lambda rng: 1e-12 * (rng.gamma(2, size=40) - 1),
    "one negative": lambda rng: np.r_[rng.normal(500, 5, 40), -2.0],
    "negative": lambda rng: -rng.lognormal(3, 1, 40),
    "mostly zero": lambda rng: np.r_[np.zeros(2917), exact.POOLS],
}
CASES = [
    (kind, name)
    for name, draw in DRAWS.items()
    for kind in ("boxcox", "yeojohnson")
    if kind == "yeojohnson" or draw(np.random.default_rng(0)).min() > 0
]


@pytest.mark.parametrize(
    ("kind", "y", "lmbda", "loglik"),
    [
        ("boxcox", PRICES, -0.850018368366468, -331.078926203261),
        ("boxcox", exact.YEARS, 90.6246217853165, -53.0000913516321),
        ("boxcox", OFFSET, -301.573501361067, -41.2005356414751),
        ("boxcox", [2.5, 7.25], 0.0, -4.47428121365283),
        ("yeojohnson", exact.YEARS, 90.6697941453297, -53.0000759893226),
        (
            "yeojohnson",
            [-4, -1, 0, 0, 1, 2, 2, 3, 5, 9, 17, 40],
            0.474818010306977,
            -40.2600300668769,
        ),
    ],
)
def test_reference_values(kind, y, lmbda, loglik):
    f = akaike.fit(y, kind)
    assert f.params["lmbda"] == pytest.approx(lmbda, rel=1e-8, abs=1e-9)
    assert f.loglik == pytest.approx(loglik, abs=1e-10)
    assert (f.n_params, f.status, f.name) == (3, "ok", kind)


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_the_maximum_and_its_curvature_match_mpmath(kind, name):
    y = DRAWS[name](np.random.default_rng(0))
    f = akaike.fit(y, kind)
    with mp.workdps(50):
        step = mp.mpf(f.stderr["lmbda"]) / 10_000
        left, peak, right = (
            exact.loglik(kind, y, f.params["lmbda"] + k * step) for k in (-1, 0, 1)
        )
        assert f.loglik == pytest.approx(float(peak), rel=1e-12, abs=1e-10)
        assert abs(right - left) / 2e-4 < 1e-5  # the distance from the maximum, in standard errors
        assert float((2 * peak - left - right) * 1e8) == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_the_transform_keeps_the_data(kind, name):
    y = DRAWS[name](np.random.default_rng(0))
    f = akaike.fit(y, kind)
    z = f.transform(y)
    assert len(np.unique(z)) == len(np.unique(y))
    np.testing.assert_allclose(f.transform.inverse(z), y, rtol=1e-10)
    normal = akaike.fit(z, "normal")
    assert f.params["scale"] == pytest.approx(normal.params["scale"], rel=1e-10, abs=0)
    assert abs(f.params["loc"] - normal.params["loc"]) < 1e-10 * f.params["scale"]
    assert f.transform.correct_aic(normal.aic, y) + 2 == pytest.approx(f.aic, rel=1e-10)


@pytest.mark.parametrize("kind", ["boxcox", "yeojohnson"])
@pytest.mark.parametrize("lmbda", [-40.0, -2.0, 0.0, 2.0, 150.0])
def test_a_fixed_power_does_not_count(kind, lmbda):
    f = akaike.fit(PRICES, kind, fixed={"lmbda": lmbda})
    with mp.workdps(50):
        assert f.loglik == pytest.approx(float(exact.loglik(kind, PRICES, lmbda)), rel=1e-12)
    assert f.n_params == 2 and list(f.stderr) == ["loc", "scale"]
    np.testing.assert_allclose(f.transform.inverse(f.transform(PRICES)), PRICES, rtol=1e-10)


@pytest.mark.parametrize(
    ("kind", "bulk", "rest"),
    [
        ("yeojohnson", 0, [300, 800]),
        ("yeojohnson", 0, [-300, -800]),
        ("yeojohnson", 0, [1]),
        ("yeojohnson", 0, [-1e-3, 300, 800]),
        ("yeojohnson", 1, [0, 1e-20, 2e-20, 0.5]),
        ("yeojohnson", 1000, [-2, 1e-9]),
        ("boxcox", 100, [30, 80]),
        ("boxcox", 1e9, [1e9 + 1, 1e9 + 2]),
    ],
)
def test_a_power_that_float64_cannot_hold_is_milder_in_the_transform(kind, bulk, rest):
    y = np.r_[np.full(5000, bulk), rest].astype(float)
    f = akaike.fit(y, kind)
    with mp.workdps(50):
        left, peak, right = (
            exact.loglik(kind, y, f.params["lmbda"] * k) for k in (0.999, 1, 1.001)
        )
    assert left < peak > right and f.loglik == pytest.approx(float(peak), rel=1e-11)
    z = f.transform(y)
    assert not f.holds and 0 < f.transform.lmbda / f.params["lmbda"] < 1
    assert len(np.unique(z / z.std())) == len(np.unique(y))
    np.testing.assert_allclose(f.transform.inverse(z), y, rtol=1e-10)
    assert f.model.transform.lmbda == f.params["lmbda"]
    assert f"transform has lmbda = {f.transform.lmbda:.6g}" in " ".join(str(f).split())
    assert pickle.loads(pickle.dumps(f)).transform == f.transform


@pytest.mark.parametrize("options", [{"fixed": {"lmbda": -400}}, {"bounds": (None, -200)}])
def test_a_power_that_was_asked_for_is_never_replaced(options):
    f = akaike.fit(np.r_[np.zeros(5000), 300, 800], "yeojohnson", **options)
    with pytest.raises(akaike.FitError, match="milder lmbda"):
        _ = f.transform


@pytest.mark.parametrize("name", ["gamma", "uniform", "both signs", "both signs, wide"])
def test_weights_are_frequencies(name):
    rng = np.random.default_rng(1)
    y = DRAWS[name](rng)
    weights = rng.integers(0, 200, len(y))
    weighted = akaike.fit(y, "yeojohnson", weights=weights)
    repeated = akaike.fit(np.repeat(y, weights), "yeojohnson")
    assert weighted.params == pytest.approx(repeated.params, rel=1e-7)
    assert weighted.loglik == pytest.approx(repeated.loglik, rel=1e-12)
    assert weighted.stderr == pytest.approx(repeated.stderr, rel=1e-5)


@pytest.mark.parametrize("share", [0.02, 0.3, 0.49, 0.55])
@pytest.mark.parametrize("shift", [0, 300])
def test_many_zeros_count_as_they_do_one_by_one(share, shift):
    rng = np.random.default_rng(0)
    y = (rng.gamma(9, 50, 5000) - shift).round(-1) * (rng.random(5000) < share)
    weights = rng.integers(0, 4, 5000)
    f = akaike.fit(y, "yeojohnson", weights=weights)
    with mp.workdps(40):
        left, peak, right = (
            exact.loglik("yeojohnson", y.repeat(weights), f.params["lmbda"] + step)
            for step in (-1e-5, 0, 1e-5)
        )
    assert left < peak > right and f.loglik == pytest.approx(float(peak), rel=1e-12)


@pytest.mark.parametrize("shape", [(5, 1), (0.3, 8), (3, 3)])
def test_long_data_whose_series_is_sized_by_a_guess(shape):
    y = np.random.default_rng(0).beta(*shape, 5000)
    f = akaike.fit(y, "boxcox")
    assert f.params["lmbda"] == pytest.approx(stats.boxcox_normmax(y, method="mle"), abs=1e-6)
    constant = 2500 * (np.log(2 * np.pi) + 1)
    assert f.loglik == pytest.approx(stats.boxcox_llf(f.params["lmbda"], y) - constant, abs=1e-8)


def test_threads_and_layout_change_nothing():
    y = np.random.default_rng(0).uniform(size=400_000).astype("f4")
    try:
        akaike.set_num_threads(1)
        one = akaike.fit(y.astype(float), "boxcox")
        akaike.set_num_threads(4)
        assert akaike.fit(np.c_[y, y][:, 0], "boxcox").params == one.params
    finally:
        akaike.set_num_threads(None)
    lmbda, y = one.params["lmbda"], y.astype(float)
    assert stats.boxcox_llf(lmbda, y) > max(stats.boxcox_llf(lmbda + d, y) for d in (-1e-5, 1e-5))


@pytest.mark.parametrize(
    ("bounds", "lmbda"), [((-2, 2), 2), ({"lmbda": (100, None)}, 100), ((None, -700), -700)]
)
def test_a_bound_that_binds(bounds, lmbda):
    f = akaike.fit(exact.YEARS, "boxcox", bounds=bounds)
    assert (f.params["lmbda"], f.status, f.n_params) == (lmbda, "boundary", 3)
    assert f.loglik == pytest.approx(
        akaike.fit(exact.YEARS, "boxcox", fixed={"lmbda": lmbda}).loglik
    )
    assert lmbda in f.conf_int(names="lmbda")["lmbda"]


def test_a_bound_that_does_not_bind():
    f = akaike.fit(SUNSPOTS, akaike.Transformed("boxcox", bounds=(0.3, 5)))
    assert f.params["lmbda"] == pytest.approx(
        stats.boxcox_normmax(SUNSPOTS, method="mle"), rel=1e-6
    )
    assert f.status == "ok" and f.conf_int()["lmbda"][0] == 0.3


def test_the_interval_for_lambda_is_scipys():
    expected = stats.boxcox(SUNSPOTS, alpha=0.1)[2]
    assert akaike.fit(SUNSPOTS, "boxcox").conf_int(0.9)["lmbda"] == pytest.approx(
        expected, rel=1e-6
    )


def test_inference_agrees_with_the_likelihood_written_out():
    f = akaike.fit(SUNSPOTS, "boxcox")
    ratio = SUNSPOTS / f.center

    def loglik(lmbda, loc, scale):
        z = f.center * np.expm1(lmbda * np.log(ratio)) / lmbda
        return -0.5 * ((z - loc) / scale) ** 2 - np.log(scale) + (lmbda - 1) * np.log(ratio)

    own = akaike.mle(loglik, f.params, bounds={"scale": (0, None)})
    errors = np.array(list(own.stderr.values()))
    np.testing.assert_allclose((f.cov - own.cov) / np.outer(errors, errors), 0, atol=1e-4)
    assert f.robust_stderr == pytest.approx(own.robust_stderr, rel=1e-3)
    np.testing.assert_allclose(
        list(f.conf_int().values()), list(own.conf_int().values()), rtol=1e-5
    )


def test_a_fit_pickles_by_public_names():
    f = akaike.fit(exact.YEARS, "yeojohnson")
    twin = pickle.loads(pickle.dumps(f))
    assert b"akaike._" not in pickle.dumps(f)
    assert (twin.transform, twin.model, twin.stderr) == (f.transform, f.model, f.stderr)
    assert str(twin) == str(f)


@pytest.mark.parametrize(
    ("y", "model", "options", "message"),
    [
        ([1.4, 0.6, -0.3], "boxcox", {}, r"positive.*x\[2\] is -0.3.*yeojohnson"),
        ([np.nan, 1, 0], "boxcox", {"nan_policy": "omit"}, r"x\[2\] is 0.0"),
        ([1, 2, np.nan], "boxcox", {}, "NaN"),
        ([3.7] * 6, "yeojohnson", {}, "constant"),
        ([1, 2, 4], "boxcox", {"bounds": (2, 1)}, "low < high"),
        ([1, 2, 4], "boxcox", {"bounds": 2}, "pair"),
        ([1, 2, 4], "boxcox", {"bounds": {"loc": (0, 1)}}, "only lmbda"),
        ([1, 2, 4], "gamma", {"bounds": (0, 1)}, "transform"),
        ([1, 2, 4], "boxcox", {"bounds": (0, 1), "fixed": {"lmbda": 2}}, "outside the bounds"),
        ([1, 2, 4], "boxcox", {"fixed": {"lmbda": np.inf}}, "finite"),
        ([1, 2, 4], "boxcox", {"fixed": {"lambda": 1}}, "lmbda, loc, scale"),
    ],
)
def test_errors_name_the_cause(y, model, options, message):
    with pytest.raises(ValueError, match=message):
        akaike.fit(y, model, **options)


@pytest.mark.parametrize(
    ("zeros", "holds", "model"),
    [
        (84, True, "normal"),
        (84, True, akaike.AR(1)),
        (84, True, akaike.Regression(np.ones((98, 0)))),
        (90, False, "normal"),
    ],
)
def test_tiny_values_beside_a_compressed_tail_stay_apart(zeros, holds, model):
    y = np.r_[np.zeros(zeros), 1e-30, 2e-30, 1e-18, 1e-12, np.linspace(100, 900, 94 - zeros)]
    y = np.random.default_rng(0).permutation(y)
    f = akaike.fit(y, akaike.Transformed("yeojohnson", model))
    assert f.transform.lmbda * np.log1p(900) < -10 and f.holds == holds
    np.testing.assert_allclose(f.transform.inverse(f.transform(y)), y, rtol=1e-10)
