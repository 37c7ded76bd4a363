"""Leaving values out, and the median that is found by doing so."""

import numpy as np
import pytest

import akaike as ak
from akaike._models.gaps import without
from akaike._models.sample import with_range

LENGTHS = [*range(1, 70), 2047, 2048, 2049, 4100]


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 1])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u1"])
def test_without_keeps_the_rest_in_order(share, dtype):
    rng = np.random.default_rng(0)
    for n in LENGTHS:
        values, absent = rng.uniform(0, 200, 2 * n).astype(dtype), rng.random(2 * n) < share
        for part in (np.s_[:n], np.s_[::-2]):
            expected = values[part][~absent[part]]
            np.testing.assert_array_equal(without(values[part], absent[part]), expected)


def test_without_takes_every_pattern_of_a_vector_and_keeps_nan():
    absent = np.unpackbits(np.arange(1 << 16, dtype=">u2").view("u1")).astype(bool)
    values = np.arange(len(absent), dtype=float)
    values[::7] = np.nan
    np.testing.assert_array_equal(without(values, absent), values[~absent])


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_range_finds_a_bad_value_at_every_place(bad):
    for n in LENGTHS[:69]:
        values = np.random.default_rng(n).normal(size=n)
        assert with_range(values)[1:] == (values.min(), values.max())
        for spoilt in np.where(np.eye(n, dtype=bool), bad, values):
            assert np.isnan(with_range(spoilt)[1:]).all()


@pytest.mark.parametrize("spread", [0.1, 3, 20])
@pytest.mark.parametrize("n", [5, 24, 25, 49, 700, 2049, 30_000])
def test_a_median_halves_real_weights(n, spread):
    rng = np.random.default_rng(n)
    for _ in range(10):
        x, weights = rng.standard_cauchy(n), rng.lognormal(0, spread, n)
        order = np.argsort(x)
        expected = x[order][np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]
        assert ak.fit(x, "laplace", weights=weights).params["loc"] == expected


@pytest.mark.parametrize("half", [1, 12, 13, 500, 5000])
def test_a_median_between_two_heaps_is_midway(half):
    x = np.random.default_rng(half).permutation(np.repeat([1.0, 4.0], half))
    assert ak.fit(x, "laplace").params["loc"] == 2.5
    assert ak.fit(x, "laplace", weights=np.full(2 * half, 0.1)).params["loc"] == 2.5
