import pickle
from itertools import pairwise

import exact_power as exact
import mpmath as mp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import special, stats
from scipy.integrate import quad

import akaike
from akaike import BoxCox, YeoJohnson

EPS = np.finfo(float).eps
KINDS = {"boxcox": BoxCox, "yeojohnson": YeoJohnson}
LAMBDAS = [0, 1e-300, -5e-9, 1e-4, 0.3, -0.85, 1, 2 - 1e-9, 2, 2.7, -7.3, 93.6]
both_kinds = pytest.mark.parametrize("transform", [BoxCox, YeoJohnson])


def spread_of_values(kind, center):
    rng = np.random.default_rng(0)
    near = (center or 1.0) * (1 + rng.normal(size=12) * 10 ** rng.uniform(-15, -1, 12))
    y = np.r_[10 ** rng.uniform(-4, 4, 20), 10 ** rng.uniform(-300, 300, 12), near, 3e-310, 1.7e308]
    return np.abs(y) if kind == "boxcox" else np.r_[y, -y[::2], 0.0]


@pytest.mark.parametrize("lmbda", LAMBDAS)
@pytest.mark.parametrize(
    ("kind", "center"),
    [("boxcox", c) for c in (None, 1999.5)] + [("yeojohnson", c) for c in (None, 3.25, -1e-3)],
)
def test_forward_and_inverse_are_right_to_what_conditioning_allows(kind, center, lmbda):
    t, offset = KINDS[kind](lmbda, center), kind == "yeojohnson"
    with mp.workdps(700 if center else 40):
        pairs = [
            (y, exact.transform(kind, y, lmbda, center)) for y in spread_of_values(kind, center)
        ]
        pairs = [(y, z) for y, z in pairs if abs(z) < 1.7e308]
        images = t([y for y, _ in pairs])
        for (y, z), image in zip(pairs, images, strict=True):
            power = lmbda if y >= 0 else 2 - lmbda
            logs = exact.signed_log(kind, y) - exact.signed_log(kind, center or 1 - offset)
            slope = mp.exp((lmbda - 1) * logs)
            # Forming 2 − λ rounds it, and the logs magnify that.
            rounded = abs(logs * power) * (offset and min(y, center or 0) < 0)
            assert abs(image - z) <= EPS * abs(z) * (3 + abs(power) + rounded) + 2e-323, y
            allowed = EPS * (
                abs(z) * (3 + rounded) / slope + 3 * abs(mp.mpf(y)) + offset * abs(center or 0)
            )
            if allowed < 0.01 * (offset + abs(y)):
                assert abs(t.inverse(float(z)) - y) <= allowed + 2e-323, y


@both_kinds
@pytest.mark.parametrize("lmbda", [0, 0.3, -0.85, 2, 93.6])
@pytest.mark.parametrize("center", [None, 1999.5, 1e-25, 1e25])
def test_a_rare_value_is_found_in_a_long_ordinary_run(transform, lmbda, center):
    t, ordinary = transform(lmbda, center), (center or 1.0) * np.linspace(1, 1.01, 300)
    rare = [np.nan, np.inf, -np.inf, 0, -1, 3e-310, 1e-200, 1e-30, 1e30, 1e200, 1.7e308, -1e300]
    for convert in (t._images, lambda z: t.inverse(z, out_of_range="nan")):
        for value in rare:
            long = convert(np.r_[ordinary, value, ordinary])
            np.testing.assert_array_equal(
                long[299:302], convert([ordinary[-1], value, ordinary[0]])
            )
        ordinary = t._images(ordinary)


def test_a_long_float32_output_that_overflows_is_refused():
    y = np.r_[np.ones(500), 1e20].astype("f4")
    with pytest.raises(ValueError, match=r"overflows float32 where y\[500\]"):
        BoxCox(2)(y, out=np.empty_like(y))


def test_values_at_the_edge_of_overflow_and_of_zero_power():
    assert BoxCox(93.6)(2000.0) == pytest.approx(1.01188636851342e307, rel=1e-13)
    assert BoxCox(93.6).inverse(1.01188636851342e307) == pytest.approx(2000, rel=1e-14)
    assert BoxCox(5e-9)(7.5) == pytest.approx(2.01490303069185, rel=1e-14)


def test_a_huge_power_on_tiny_values():
    t = YeoJohnson(1e31)
    assert t(1e-29) == pytest.approx(np.exp(100.0) / 1e31, rel=1e-13)
    assert t(7.2e-29) == pytest.approx(float(mp.exp(720) / 1e31), rel=1e-12)
    assert t.inverse(t(7.2e-29)) == pytest.approx(7.2e-29, rel=1e-14, abs=0)


@pytest.mark.parametrize("n", [*range(35), 255, 256, 257, 2049, 70_000])
def test_every_length_matches_scipy(n):
    y = np.random.default_rng(n).lognormal(size=n)
    np.testing.assert_allclose(BoxCox(0.3)(y), special.boxcox(y, 0.3), rtol=1e-13)
    np.testing.assert_allclose(YeoJohnson(0.3)(y - 1), stats.yeojohnson(y - 1, 0.3), rtol=1e-13)
    np.testing.assert_allclose(BoxCox(0.3).inverse(y), special.inv_boxcox(y, 0.3), rtol=1e-13)
    assert BoxCox(0.3).log_jacobian(y) == pytest.approx(-0.7 * np.log(y).sum(), abs=1e-10)


@both_kinds
def test_any_container_and_layout(transform):
    t, y = transform(0.4), np.arange(1.0, 25.0).reshape(2, 3, 4)
    z = t(y.ravel()).reshape(y.shape)
    for change in (np.array, np.asfortranarray, np.transpose, lambda a: a[::-1, 1:, ::2]):
        np.testing.assert_array_equal(t(change(y)), change(z))
    for given in (y.astype("f4"), y.astype("i2"), y.astype(">f8"), y.tolist()):
        np.testing.assert_array_equal(t(given), z)
    np.testing.assert_array_equal(t(pl.Series(y.ravel())), z.ravel())
    assert t(3) == z[0, 0, 2] and type(t(3)) is float
    assert t(np.empty((0, 3))).shape == (0, 3)


def test_labels_masks_and_nan_pass_through():
    t = BoxCox(0.5)
    series = pd.Series([4.0, np.nan, 9.0], index=list("abc"), name="sales")
    pd.testing.assert_series_equal(t(series), 2 * (series**0.5 - 1))
    pd.testing.assert_frame_equal(t.inverse(t(series.to_frame())), series.to_frame())
    masked = np.ma.array([4.0, -9999.0], mask=[0, 1])
    assert t(masked).tolist() == [pytest.approx(2.0), None]
    assert t.log_jacobian(masked) == pytest.approx(-np.log(2))


def test_infinities_map_to_limits():
    assert BoxCox(-0.5)([np.inf, 1]).tolist() == [2, 0]
    assert YeoJohnson(0)([np.inf, -np.inf]).tolist() == [np.inf, -np.inf]
    assert BoxCox(0).inverse([-np.inf, np.inf]).tolist() == [0, np.inf]


@both_kinds
def test_out_may_be_strided_or_overlap(transform):
    t, y = transform(-0.4), np.linspace(1, 9, 5000)
    z, wide = t(y), np.zeros((5000, 2))
    t(y, out=wide[:, 1])
    np.testing.assert_array_equal(wide, np.c_[0 * z, z])
    same = y.copy()
    assert t(same, out=same) is same
    np.testing.assert_array_equal(same, z)
    shifted = np.r_[y, 0]
    np.testing.assert_array_equal(t(shifted[:-1], out=shifted[1:]), z)
    single = y.astype("f4")
    np.testing.assert_array_equal(t(single, out=np.empty_like(single)), t(single).astype("f4"))


@pytest.mark.parametrize(
    "out", [np.zeros(4), np.zeros((3, 1)), np.zeros(3, int), np.zeros(3, "f4"), [0.0] * 3]
)
def test_a_wrong_out_is_refused_unwritten(out):
    with pytest.raises((TypeError, ValueError), match="out must"):
        BoxCox(0.5)([2.0, 3.0, 4.0], out=out)
    assert not np.any(out)


def test_a_fault_in_place_leaves_the_data():
    y = np.array([2.0, np.inf, 0.0, np.nan])
    with pytest.raises(ValueError, match=r"y\[2\] is 0.0"):
        BoxCox(0.5)(y, out=y)
    np.testing.assert_array_equal(y, [2.0, np.inf, 0.0, np.nan])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BoxCox(1)([[1, 2], [-3, 0]]), r"positive.*y\[1, 0\] is -3.*yeojohnson"),
        (lambda: BoxCox(1).log_jacobian([1, 0]), r"positive.*y\[1\] is 0"),
        (lambda: BoxCox(1).log_jacobian([1, np.nan]), r"y\[1\] is NaN"),
        (lambda: BoxCox(-0.5).inverse([1, 3]), r"range.*\(-inf, 2\).*z\[1\] is 3"),
        (lambda: BoxCox(0.5).inverse(-2), "range"),
        (lambda: YeoJohnson(3).inverse([-1.5]), r"range.*\(-1, inf\)"),
        (lambda: BoxCox(200)([1, 2000]), r"overflows.*y\[1\].*center"),
        (lambda: BoxCox(20)(np.float32([2e3]), out=np.float32([0])), "overflows float32"),
        (lambda: BoxCox(0).inverse(800), "overflows"),
        (lambda: BoxCox(-8)(exact.YEARS), "constant.*center"),
        (lambda: YeoJohnson(10)(-np.array([exact.YEARS] * 2)), "constant.*center"),
        (lambda: BoxCox(np.nan), "lmbda must be finite"),
        (lambda: BoxCox(1, center=0), "center must be positive"),
        (lambda: BoxCox(1).inverse(1, out_of_range="clip"), "out_of_range"),
        (lambda: BoxCox(1)(["a"]), "text"),
        (lambda: BoxCox(1).correct_aic(0, [1, 2], n_used=3), "n_used"),
        (lambda: BoxCox(1).inverse_mean(0, [1, -1]), r"sd\[1\]"),
        (lambda: BoxCox(-0.5).inverse_mean(1, 0.5), "no finite mean.*taylor"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_equal_values_are_not_a_collapse():
    assert BoxCox(-8)([2000, 2000]).tolist() == [0.125, 0.125]


def test_out_of_range_as_nan():
    y = YeoJohnson(-1).inverse([0.5, 1.0, 7.0, -1.0], out_of_range="nan")
    np.testing.assert_allclose(y, [1, np.nan, np.nan, 1 - 4 ** (1 / 3)])


@pytest.mark.parametrize("center", [-7.3, 0.1, 250.0])
def test_zero_comes_back_exactly(center):
    t = YeoJohnson(0.37, center)
    assert t.inverse(t(0.0)) == 0


@pytest.mark.parametrize(
    ("kind", "y", "center"),
    [
        ("boxcox", 1e9 + np.arange(7.0), 1e9),
        ("boxcox", [1e-320, 1.7e308, 3.0], None),
        ("yeojohnson", [-30, -1e-9, 0, 2, 1e200], -4.0),
        ("yeojohnson", [1e-20, -3e-20], None),
    ],
)
def test_log_jacobian(kind, y, center):
    with mp.workdps(50):
        origin = 0 if center is None else exact.signed_log(kind, center)
        expected = float(-2.5 * sum(exact.signed_log(kind, value) - origin for value in y))
    assert KINDS[kind](-1.5, center).log_jacobian(y) == pytest.approx(expected, rel=1e-14, abs=0)


@both_kinds
def test_the_centre_does_not_change_the_corrected_aic(transform):
    y = np.random.default_rng(0).gamma(3, size=50)
    aics = []
    for t in (transform(0.3), transform(0.3, center=5)):
        aics.append(t.correct_aic(akaike.fit(np.diff(t(y)), "normal").aic, y, n_used=49))
    slopes = -0.7 * np.log(y[1:] + (transform is YeoJohnson)).sum()
    expected = akaike.fit(np.diff(transform(0.3)(y)), "normal").aic - 2 * slopes
    assert aics == pytest.approx([expected] * 2, rel=1e-13)


@pytest.mark.parametrize(
    ("t", "mean", "sd"),
    [
        (BoxCox(0), 1.0, 2.0),
        (BoxCox(0.01), 1.0, 3.0),
        (BoxCox(0.3, center=40), -20.0, 45.0),
        (BoxCox(2.5), 0.2, 1.0),
        (BoxCox(-0.3), 0.0, 0.35),
        (YeoJohnson(0), -1.0, 1.5),
        (YeoJohnson(0.6, center=2), 0.5, 30.0),
        (YeoJohnson(2.2), 3.0, 0.7),
        (YeoJohnson(-0.5), -3.0, 0.5),
    ],
)
def test_inverse_mean_matches_quadrature(t, mean, sd):
    def integrand(x):
        return np.nan_to_num(t.inverse(mean + sd * x, out_of_range="nan")) * np.exp(-x * x / 2)

    ends = np.linspace(-8.5, 8.5 if t.lmbda < 0 else 13.5, 12)
    parts = [quad(integrand, a, b, epsabs=1e-11)[0] for a, b in pairwise(ends)]
    assert t.inverse_mean(mean, sd) == pytest.approx(sum(parts) / np.sqrt(2 * np.pi), rel=1e-7)


def test_inverse_mean_broadcasts_and_has_the_usual_approximation():
    t, mean = BoxCox(0.25), pd.Series([8.0, np.nan, 12.0], index=[5, 6, 7])
    base = 1 + 0.25 * mean
    usual = base**4 * (1 + 0.3**2 * 0.75 / (2 * base**2))
    pd.testing.assert_series_equal(t.inverse_mean(mean, 0.3, method="taylor"), usual, rtol=1e-13)
    pd.testing.assert_series_equal(t.inverse_mean(mean, 0.3), usual + 3 * 0.075**4, rtol=1e-11)
    assert t.inverse_mean(8.0, [0.0])[0] == t.inverse(8.0)


@both_kinds
def test_a_transform_is_a_value(transform):
    t = transform(0.5, center=3)
    assert pickle.loads(pickle.dumps(t)) == t != transform(0.5)
    assert b"akaike._" not in pickle.dumps(t)
    assert {t: 1}[eval(repr(t))] == 1
    with pytest.raises(AttributeError):
        t.lmbda = 1


def worst_errors(kind):
    """The worst errors in ULP over ordinary values: of z, and of y over its condition number."""
    rng, forward, backward = np.random.default_rng(0), 0.0, 0.0
    for lmbda in (-2.0, -0.85, 0.0, 2.0**-30, 0.3125, 1.0, 1.5, 2.0):
        y = np.r_[10 ** rng.uniform(-3, 3, 100), rng.uniform(0.5, 2, 100)]
        if kind == "yeojohnson":
            y[::2] *= -1 if lmbda != -0.85 else 1  # 2 − λ is exact for the others
        t = KINDS[kind](lmbda)
        z = t(y)
        with mp.workdps(40):
            for value, image, back in zip(y, z, t.inverse(z), strict=True):
                slope = mp.exp((lmbda - 1) * exact.signed_log(kind, value))
                unit = np.spacing(abs(image))
                forward = max(forward, abs(exact.transform(kind, value, lmbda) - image) / unit)
                miss = abs(exact.transform(kind, back, lmbda) - image)
                backward = max(backward, miss / max(unit, slope * np.spacing(abs(value))))
    return float(forward), float(backward)


@pytest.mark.parametrize("kind", KINDS)
def test_the_worst_error_in_units_of_the_last_place(kind):
    assert max(worst_errors(kind)) < 3.5


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u1"])
@pytest.mark.parametrize("shape", [(0,), (1,), (7,), (3, 1), (2, 3, 2), (2048,)])
def test_a_few_values_come_out_as_they_do_among_many(shape, dtype):
    t, many = YeoJohnson(0.4, center=3), (np.arange(5000) % 200).astype(dtype)
    size, out = int(np.prod(shape)), np.empty(shape)
    few = many[:size].reshape(shape)
    for apply in (t, t.inverse):
        expected = apply(many)[:size].reshape(shape)
        assert apply(few, out) is out
        for result in (out, apply(few), apply(few.tolist())):
            np.testing.assert_array_equal(result, expected, strict=True)
        assert apply(5.0) == apply(many)[5]
