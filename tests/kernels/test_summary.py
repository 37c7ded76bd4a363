"""The first pass: moments at any scale, and the fingerprint."""

from fractions import Fraction

import numpy as np
import pytest

from akaike._observations import read_sample

X = np.random.default_rng(0).gamma(2, size=5000)


@pytest.mark.parametrize(
    "x",
    [X, X + 1e12, X * 1e300, X * 1e-300, np.r_[1e15, X], X[:1], np.array([-1.7e308, 1.7e308])],
    ids=["plain", "offset", "huge", "tiny", "outlier first", "one value", "widest"],
)
def test_moments(x):
    sample = read_sample(x)
    values = [Fraction(value) for value in x]
    mean = sum(values) / len(x)
    variance = sum((value - mean) ** 2 for value in values) / len(x)
    assert (sample.low, sample.high) == (x.min(), x.max())
    assert abs(Fraction(sample.mean) - mean) <= Fraction(1e-14) * (abs(mean) + Fraction(sample.sd))
    assert abs(Fraction(sample.sd) ** 2 - variance) <= Fraction(1e-13) * variance


def test_a_range_whose_half_rounds_to_zero():
    assert read_sample([5e-324, 0, 5e-324, 5e-324]).mean == 5e-324


@pytest.mark.parametrize("n", range(1, 70))
def test_every_length(n):
    sample = read_sample(X[:n], weights=X[n : 2 * n])
    assert sample.mean == pytest.approx(np.average(X[:n], weights=X[n : 2 * n]), rel=1e-14)
    assert read_sample(X[:n]).sd == pytest.approx(X[:n].std(), rel=1e-13)


def test_fingerprint_tells_data_apart():
    variants = [X, -X, X[::-1], np.roll(X, 2048), X * 2, np.r_[X[:-1], np.nextafter(X[-1], 9)]]
    prints = {read_sample(x).fingerprint for x in variants}
    prints.add(read_sample(X, weights=np.full(len(X), 2)).fingerprint)
    assert len(prints) == len(variants) + 1


def test_fingerprint_is_its_definition():
    # Pickled fits hold it, so it can never change.
    digest = 0
    for i, bits in enumerate(X.view(np.uint64).tolist()):
        mixed = (bits + (i + 1) * 0x9E3779B97F4A7C15) % 2**64
        digest += (mixed % 2**32) * (mixed >> 32)
    assert read_sample(X).fingerprint == digest % 2**52
    assert read_sample(X, weights=np.ones(len(X))).fingerprint == digest % 2**52
