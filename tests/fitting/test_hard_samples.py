"""Small samples of kinds on which fits commonly fail, with answers from mpmath."""

import math

import numpy as np
import pytest

import akaike as ak

TEXTBOOK = [-1.1, -0.4, -0.2, -0.02, 0.02, 0.71, 1.35, 1.46, 1.74, 3.89]
HEAVY_AT_2000 = [
    1998.15, 2006.86, 1996.82, 2001.27, 1995.8, 1998.34, 2047.84, 1997.98, 2000.84, 1999.77,
    1999.73, 1999.97, 1997.79, 2002.49, 1995.93, 1998.22, 1990.3, 1998.51, 1999.47, 2003.83,
    1999.3, 1996.56, 1998.44, 2015.24, 1994.92, 2000.7, 1999.28, 2000.96, 1999.03, 2001.17,
]  # fmt: skip
NORMAL = [
    6.68, 13.08, 12.16, 8.02, 9.97, 9.62, 11.17, 12.41, 6.05, 4.28, 12.93, 9.49, 12.14, 1.41,
    9.59, 11.76, 7.77, 14.8, 13.87, 4.38, 4.14, 10.31, 14.64, 9.09, 7.65, 9.41, 4.31, 7.7, 9.53,
    9.97, 7.81, 7.79, 7.67, 9.7, 8.34, 3.93, 12.95, 10.43, 11.09, 7.32,
]  # fmt: skip
CLUSTERS = [
    -21.3, -20.9, -20.8, -20.6, -3.1, 0.4, 4.2, 11.7, 19.5,
]  # fmt: skip
FLOWS = [
    6555, 6307, 2122, 2240, 4762, 4164, 3882, 2855, 3655, 3658, 3576, 2474, 3156, 3063, 4104,
    10208, 6351, 3464, 3193, 2758, 2010, 1952, 3245, 2880, 3030, 5305, 3411, 3513, 2679, 1924,
    2896, 2412, 3367, 13226, 3900, 2539, 5326, 4494, 4157, 5500,
]  # fmt: skip
MANY_DECADES = [
    3.09, 3.97, 0.15, 0.00522, 6.27e-17, 0.953, 0.126, 2.3, 0.035, 2.52, 0.00651, 3.33, 1.76,
    0.0619, 0.273, 1.14, 0.00106, 0.322, 3.43, 0.00565, 3.37, 1.18, 4.82, 0.0197, 2.53e-05,
    3.28, 3.42, 0.0927, 2.62e-05, 0.00119,
]  # fmt: skip
AT_A_BILLION = [
    1000000001.9, 1000000002.87, 1000000002.3, 1000000003.1, 1000000003.19, 1000000001.28,
    1000000000.9, 1000000004.45, 1000000001.97, 1000000001.89, 1000000010.09, 1000000002.62,
    1000000004.44, 1000000002.64, 1000000003.25, 1000000001.62, 1000000003.23, 1000000004.75,
    1000000002.8, 1000000003.76, 1000000003.39, 1000000001.27, 1000000003.86, 1000000003.05,
]  # fmt: skip
LEFT_SKEWED = [
    64.6, 67.19, 59.77, 68.83, 61.64, 64.03, 69.23, 62.06, 69.94, 63.1, 68.89, 68.38, 63.23,
    55.7, 67.68, 66.03, 60.18, 49.38, 61.01, 63.61, 45.36, 69.6, 54.6, 65.07, 67.3, 67.8, 64.81,
    56.03, 66.68, 60.94,
]  # fmt: skip
HEAVY_AND_TINY = [
    -1.85e-12, 6.86e-12, -3.18e-12, 1.27e-12, -4.2e-12, -1.66e-12, 4.784e-11, -2.02e-12,
    8.4e-13, -2.3e-13, -2.7e-13, -3e-14, -2.21e-12, 2.49e-12, -4.07e-12, -1.78e-12, -9.7e-12,
    -1.49e-12, -5.3e-13, 3.83e-12, -7e-13, -3.44e-12, -1.56e-12, 1.524e-11, -5.08e-12, 7e-13,
    -7.2e-13, 9.6e-13, -9.7e-13, 1.17e-12,
]  # fmt: skip


@pytest.mark.parametrize(
    ("x", "family", "fixed", "expected"),
    [
        (
            HEAVY_AT_2000,
            "student_t",
            None,
            {
                "df": 1.22415789890615,
                "loc": 1999.08319826852,
                "scale": 1.6674692808825,
                "loglik": -84.9799903886146,
            },
        ),
        (
            NORMAL,
            "student_t",
            None,
            {"df": math.inf, "loc": 9.134, "scale": 3.13209897672471, "loglik": -102.425676503914},
        ),
        (
            CLUSTERS,
            "cauchy",
            {"scale": 0.5},
            {"loc": -20.8495711505069, "scale": 0.5, "loglik": -44.5021898489382},
        ),
        (
            FLOWS,
            "gev",
            None,
            {
                "shape": 0.317462465613602,
                "loc": 3009.99350157766,
                "scale": 992.652177514107,
                "loglik": -346.389716808385,
            },
        ),
        (
            MANY_DECADES,
            "gamma",
            None,
            {"shape": 0.214157101032776, "scale": 6.17350242862593, "loglik": 11.8948623541435},
        ),
        (
            AT_A_BILLION,
            "gamma",
            None,
            {
                "shape": 3.18118503697441e17,
                "scale": 3.14348266915104e-09,
                "loglik": -47.7985006213316,
            },
        ),
        (
            LEFT_SKEWED,
            "weibull",
            None,
            {"shape": 15.267777946811, "scale": 65.4881207644943, "loglik": -91.7170808431608},
        ),
        (
            HEAVY_AND_TINY,
            "student_t",
            None,
            {
                "df": 1.22415789890615,
                "loc": -9.16801731484078e-13,
                "scale": 1.66746928088249e-12,
                "loglik": 743.950643089242,
            },
        ),
    ],
)
def test_reaches_the_maximum(x, family, fixed, expected):
    fit = ak.fit(x, family, fixed=fixed)
    assert fit.params | {"loglik": fit.loglik} == pytest.approx(expected, rel=1e-8, abs=0)
    assert fit.status == ("boundary" if math.inf in expected.values() else "ok")


def test_the_textbook_cauchy_fit():
    fit = ak.fit(TEXTBOOK, "cauchy")
    assert fit.params["loc"] == pytest.approx(0.2675239287754, abs=1e-9)
    assert fit.params["scale"] ** 2 == pytest.approx(0.6052039367022, abs=1e-9)
    assert fit.loglik == pytest.approx(-18.63953486643, abs=1e-9)
    assert ak.Cauchy().loglik(TEXTBOOK) == pytest.approx(-19.19007546, abs=1e-8)


@pytest.mark.parametrize(
    ("x", "family", "fixed", "cause"),
    [
        ([4.0] * 6 + [1.5, 3.2, 5.1, 9.0], "cauchy", None, "6 of the 10 values are equal"),
        ([4.0] * 4 + [1.5, 3.2, 5.1, 9.0], "cauchy", None, "4 of the 8 values are equal"),
        ([1.0, 2.0], "cauchy", None, "no single maximum"),
        (np.r_[np.zeros(6000), np.linspace(-3, 3, 4000)], "cauchy", None, "unbounded"),
        ([0.0] * 9 + [1.0, -2.0], "student_t", {"df": 3, "loc": 0}, "9 of the 11"),
        (
            [41.0, 63.5, 78.0, 86.5, 92.0, 95.5, 97.5, 99.0, 99.6, 99.9, 100.0, 100.0],
            "gev",
            None,
            "shape falls to -1",
        ),
        (np.linspace(0.1, 1, 30), "genpareto", None, "shape falls to -1"),
        ([3.7] * 8, "gumbel", None, "constant"),
        ([3.7] * 8, "normal", {"loc": 3.7}, "constant"),
        ([3.7] * 8, "gamma", None, "constant"),
        ([3.7] * 8, "pareto", {"scale": 3.7}, "constant"),
        ([0.0] * 8, "exponential", None, "constant"),
        ([3.7] * 8, "exponential", None, "constant"),
        ([3.7] * 8, "chi2", None, "constant"),
        ([1.0, 0.0, 2.0], "gamma", None, r"must be positive, but x\[1\] is 0.0"),
        ([1.0, 2.0, -3.0], "exponential", None, r"x\[2\] is -3.0, outside the support"),
        ([0.5, 1.0], "beta", None, r"x\[1\] is 1.0"),
        ([1.0, 2.0, 3.0], "uniform", {"high": 2.5}, r"x\[2\] is 3.0, outside the support"),
        ([1.0, 2.0, 3.0], "pareto", {"scale": 1.5}, r"x\[0\] is 1.0, outside the support"),
    ],
)
def test_names_why_there_is_no_maximum(x, family, fixed, cause):
    with pytest.raises(ak.FitError, match=cause):
        ak.fit(x, family, fixed=fixed)


@pytest.mark.parametrize("unit", [1.0, 3e8])
@pytest.mark.parametrize("scale", [1e-4, 0.01, 0.1, 0.4])
@pytest.mark.parametrize("model", [ak.Normal(1, 2), ak.StudentT(5), ak.Logistic()], ids=repr)
def test_johnson_su_with_a_small_fixed_scale_still_nears_the_lognormal(model, scale, unit):
    x = model.sample(400, rng=0) * unit
    fit = ak.fit(x, "johnson_su", fixed={"scale": scale * x.std()})
    assert fit.loglik == pytest.approx(fit.model.loglik(x), abs=1e-6)
    shifts = np.geomspace(1e-3, 1e4, 200) * x.std()
    sides = [(side * x - (side * x).min())[:, None] + shifts for side in (1, -1)]
    lognormal = max(ak.fit(column, "lognormal").loglik for column in np.hstack(sides).T)
    assert fit.loglik > lognormal - 0.01


def best_shifted_lognormal(x):
    """The highest local maximum of the profile over the threshold, on either side; or None."""
    peaks = []
    for y in (x - x.min(), x.max() - x):
        logs = np.log(y[:, None] + np.geomspace(1e-20, 10, 400) * np.median(y))
        p = -len(x) * (np.log(logs.std(axis=0) * math.sqrt(math.tau * math.e)) + logs.mean(axis=0))
        peaks += list(p[1:-1][(p[1:-1] > p[:-2]) & (p[1:-1] > p[2:])])
    return max(peaks, default=None)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("model", [ak.Beta(0.3, 0.3), ak.LogNormal(0, 4)], ids=repr)
def test_johnson_su_finds_a_threshold_beside_the_data(model, seed):
    x = model.sample(3000, seed)
    assert ak.fit(x, "johnson_su").loglik == pytest.approx(best_shifted_lognormal(x), abs=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_johnson_su_takes_no_rounding_noise_for_a_threshold(seed):
    x = ak.Gamma(0.1).sample(3000, seed)
    assert best_shifted_lognormal(x) is None
    with pytest.raises(ak.FitError, match="no maximum"):
        ak.fit(x, "johnson_su")


@pytest.mark.parametrize("n", [200, 20_000])
@pytest.mark.parametrize("shape", [3, 5, 6])
def test_gev_with_an_end_almost_on_the_data(shape, n):
    x = ak.GEV(shape).sample(n, rng=n)
    fit = ak.fit(x, "gev")
    assert fit.params["shape"] == pytest.approx(shape, abs=4 * shape / math.sqrt(n))
    assert ak.fit(np.sort(x), "gev").loglik == pytest.approx(fit.loglik, abs=1e-6)

    # 1 / (x − end) is Weibull, whose fit has no ridge.
    def profile(gap):
        y = 1 / (x - x.min() + gap)
        return ak.fit(y, "weibull").loglik + 2 * np.log(y).sum()

    gap = x.min() - fit.model.support[0]
    assert profile(gap) == pytest.approx(fit.loglik, abs=1e-6)
    assert profile(0.97 * gap) < fit.loglik > profile(1.03 * gap)
