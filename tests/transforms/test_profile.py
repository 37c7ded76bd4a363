import exact_power as exact
import mpmath as mp
import numpy as np
import pytest

import akaike

SUNSPOTS = akaike.datasets.sunspots().clip(0.1)
# From `boxcox` in TSSS 1.3.4, the R package of the textbook's programs.
# fmt: off
TEXTBOOK = {
    "lmbda": [
        1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0, -0.1, -0.2, -0.3, -0.4, -0.5, -0.6, -0.7,
        -0.8, -0.9, -1,
    ],
    "aic": [
        2360.36960824, 2335.48404084, 2313.87948329, 2295.8537237, 2281.74807242, 2271.9656947,
        2267.00432029, 2267.51487949, 2274.4054042, 2289.01846537, 2313.40939189, 2350.70404703,
        2405.34200163, 2482.68985757, 2587.43702155, 2721.23019731, 2881.57130836, 3063.20081141,
        3260.47835456, 3468.84843127, 3685.12283994,
    ],
    "loglik": [
        -1178.18480412, -1165.74202042, -1154.93974164, -1145.92686185, -1138.87403621,
        -1133.98284735, -1131.50216015, -1131.75743975, -1135.2027021, -1142.50923269,
        -1154.70469595, -1173.35202351, -1200.67100081, -1239.34492878, -1291.71851078,
        -1358.61509866, -1438.78565418, -1529.6004057, -1628.23917728, -1732.42421564,
        -1840.56141997,
    ],
    "aic_transformed": [
        2360.36960824, 2174.58700662, 1992.08541484, 1813.16262103, 1638.15993553, 1467.48052359,
        1301.62211496, 1141.23563994, 987.229130425, 840.945157374, 704.439049672, 580.836670584,
        474.577590961, 391.02841268, 334.878542442, 307.77468398, 307.218760806, 327.951229634,
        364.33173856, 411.804781053, 467.182155498,
    ],
    "loglik_transformed": [
        -1178.18480412, -1085.29350331, -994.042707422, -904.581310517, -817.079967764,
        -731.740261794, -648.811057479, -568.617819969, -491.614565212, -418.472578687,
        -350.219524836, -288.418335292, -235.288795481, -193.51420634, -165.439271221,
        -151.88734199, -151.609380403, -161.975614817, -180.16586928, -203.902390527,
        -231.591077749,
    ],
    "mean": [
        49.1090909091, 35.4676370275, 25.9173567359, 19.1781164956, 14.3821858613, 10.9384076553,
        8.44190391942, 6.61382611648, 5.26099468776, 4.24875124406, 3.48261978836, 2.89586315295,
        2.44100009917, 2.08399417984, 1.80025250063, 1.57185588204, 1.38563058996, 1.23179785545,
        1.10302192559, 0.993734268919, 0.899649982226,
    ],
    "variance": [
        1576.33398662, 705.286061683, 320.074346273, 147.524719556, 69.1590115717, 33.0339709813,
        16.1115222977, 8.04636906627, 4.13102721188, 2.19298174027, 1.21449288596, 0.711237675031,
        0.448994501249, 0.312725524265, 0.245243809174, 0.218092685351, 0.217568455897,
        0.237998527832, 0.278594095793, 0.342156034817, 0.434847662615,
    ],
}
# fmt: on


def test_the_textbook_table():
    profile = akaike.aic_profile(SUNSPOTS)
    assert profile.best_lmbda == 0.4 and "2267.00" in str(profile)
    assert list(profile.to_dict()) == list(TEXTBOOK)
    for name, column in profile.to_dict().items():
        np.testing.assert_allclose(column, TEXTBOOK[name], rtol=0, atol=1e-7, err_msg=name)


@pytest.mark.parametrize(
    ("kind", "y"),
    [
        ("boxcox", np.random.default_rng(0).lognormal(0, 4, 30)),
        ("boxcox", exact.YEARS),
        ("yeojohnson", np.random.default_rng(0).normal(10, 100, 30)),
        ("yeojohnson", -(np.arange(12.0) ** 2)),
    ],
)
def test_every_column_matches_mpmath(kind, y):
    lambdas = [-9, -2, -0.5, 0, 1e-9, 1, 2, 3.5, 12]
    profile = akaike.aic_profile(y, lambdas, kind)
    with mp.workdps(80):
        for i, lmbda in enumerate(lambdas):
            z = [exact.transform(kind, value, lmbda) for value in y]
            mean = mp.fsum(z) / len(z)
            variance = mp.fsum((value - mean) ** 2 for value in z) / len(z)
            own = -len(z) * (mp.log(2 * mp.pi * variance) + 1) / 2
            expected = [exact.loglik(kind, y, lmbda), own, mean, variance]
            found = [profile.loglik, profile.loglik_transformed, profile.mean, profile.variance]
            np.testing.assert_allclose([c[i] for c in found], np.array(expected, float), rtol=1e-11)


@pytest.mark.parametrize("model", ["logistic", akaike.AR(max_order=3, diff=1, season=11)])
def test_other_models_give_each_row_their_own_fit(model):
    profile = akaike.aic_profile(SUNSPOTS, [0.0, 0.5], model=model)
    for i, t in enumerate([akaike.BoxCox(0), akaike.BoxCox(0.5)]):
        own = akaike.fit(t(SUNSPOTS), model)
        assert profile.aic_transformed[i] == pytest.approx(own.aic)
        assert profile.aic[i] == pytest.approx(t.correct_aic(own.aic, SUNSPOTS, own.n_obs))


def test_a_row_without_a_fit_is_reported():
    profile = akaike.aic_profile(exact.YEARS, [-8, 1], model="gamma")
    assert profile.best_lmbda == 1 and profile.aic[0] == np.inf
    assert "digits" in profile.failed[-8]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((akaike.datasets.sunspots(),), r"y\[61\] is 0.0"),
        (([2, 2],), "constant"),
        (([1, 2], []), "lambdas"),
        (([1, 2], [0, np.nan]), r"lambdas\[1\]"),
        (([1, 2], None, "log"), "kind"),
        (([0.5, 2], None, "boxcox", "gamma"), "must be positive"),
    ],
)
def test_errors_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        akaike.aic_profile(*arguments)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "lambdas",
    [None, np.linspace(-3, 3, 67), [2, -1.5, 0, 0.31, 1e-9, -2, 3], [-40, -1, 1, 40]],
    ids=["default", "long", "uneven", "extreme"],
)
@pytest.mark.parametrize("kind", ["boxcox", "yeojohnson"])
def test_data_too_wide_for_the_series(kind, lambdas, weighted):
    rng = np.random.default_rng(0)
    y = rng.lognormal(0, 3, 53) if kind == "boxcox" else 1e5 * rng.standard_t(3, 53)
    counts = rng.integers(30, 60, 53)
    repeated = y.repeat(counts)
    profile = akaike.aic_profile(
        y if weighted else repeated, lambdas, kind, weights=counts if weighted else None
    )
    with mp.workdps(40):
        expected = [float(exact.loglik(kind, repeated, mp.mpf(p))) for p in profile.lmbda.tolist()]
    np.testing.assert_allclose(profile.loglik, expected, rtol=1e-13)
    logs = np.log(repeated) if kind == "boxcox" else np.sign(repeated) * np.log1p(abs(repeated))
    jacobian = profile.loglik - profile.loglik_transformed
    np.testing.assert_allclose(jacobian, (profile.lmbda - 1) * logs.sum(), rtol=1e-11, atol=1e-9)
