"""What all distributions share: parameters, identity, shapes and errors."""

import copy
import inspect
import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from families import ROWS, TYPICAL

import akaike as ak
from akaike._distributions import FAMILIES

METHODS = ["cdf", "sf", "logcdf", "logsf", "ppf"]
each_family = pytest.mark.parametrize("model", TYPICAL[::2], ids=repr)


def test_every_family_is_public_and_has_a_row():
    assert [family.name for family in FAMILIES] == list(ROWS)
    for family in FAMILIES:
        assert getattr(ak, family.__name__) is family
        assert list(inspect.signature(family).parameters) == list(family.ranges)


@each_family
def test_a_model_is_a_value(model):
    twin = type(model)(**model.params)
    assert twin == model and hash(twin) == hash(model)
    assert sum(model == other for other in TYPICAL) == 1
    assert eval(repr(model), vars(ak)) == model
    for key, value in model.params.items():
        assert getattr(model, key) == value
        with pytest.raises(AttributeError, match="immutable"):
            setattr(model, key, 1.0)
        with pytest.raises(AttributeError, match="immutable"):
            delattr(model, key)


@each_family
def test_pickles_as_named_values(model):
    data = pickle.dumps(model)
    assert b"_distributions" not in data and b"_models" not in data
    assert all(key.encode() in data for key in model.params)
    for clone in (pickle.loads(data), pickle.loads(pickle.dumps(model, 0)), copy.deepcopy(model)):
        assert clone == model
        assert clone.logpdf(model.ppf(0.3)) == model.logpdf(model.ppf(0.3))


@each_family
def test_invalid_parameters_are_named(model):
    for key, (low, high) in model.ranges.items():
        for bad in (math.nan, low, low - 1, high):
            if (model.name, key, bad) != ("student_t", "df", math.inf):
                with pytest.raises(ValueError, match=f"{key} of {type(model).__name__} must be"):
                    type(model)(**{**model.params, key: bad})


def test_parameters_are_single_real_numbers():
    assert ak.Normal(np.int8(1), Fraction(1, 2)) == ak.Normal(np.array(1.0), np.float32(0.5))
    assert type(ak.Normal(np.float64(1)).loc) is float
    for bad, cause in [("1", "text"), (1j, "complex"), ([1.0, 2.0], "one number")]:
        with pytest.raises(TypeError, match=f"loc of Normal.*{cause}"):
            ak.Normal(bad)
    with pytest.raises(ValueError, match="greater than low"):
        ak.Uniform(2, 2)


@each_family
@pytest.mark.parametrize("method", METHODS)
def test_shapes_and_containers(model, method):
    function = getattr(model, method)
    x = np.arange(1, 7).reshape(2, 3) / 8
    x.flags.writeable = False
    expected = function(x)
    assert expected.shape == (2, 3)
    assert isinstance(function(0.125), float) and function(0.125) == pytest.approx(expected[0, 0])
    assert function([]).shape == (0,)
    for same in (x.tolist(), x.astype(np.float32), np.asfortranarray(x), pd.DataFrame(x)):
        np.testing.assert_array_equal(function(same), expected)
    masked = function(np.ma.masked_equal(x, 0.25))
    np.testing.assert_array_equal(np.ma.getmaskarray(masked), x == 0.25)
    np.testing.assert_allclose(masked.compressed(), expected[x != 0.25])


def test_prob_is_masked_where_either_end_is():
    a, b = np.ma.masked_equal([[0], [9]], 9), np.ma.masked_equal([1, 9, 2], 9)
    assert ak.Uniform(0, 4).prob(a, b).tolist() == [[0.25, None, 0.5], [None] * 3]
    assert ak.Uniform(0, 4).prob(0, b).tolist() == [0.25, None, 0.5]


def test_bad_arguments_are_named():
    model = ak.Normal()
    with pytest.raises(ValueError, match=r"between 0 and 1, but p\[1\] is 95.0"):
        model.ppf([0.5, 95])
    with pytest.raises(ValueError, match=r"a\[1\] is 3.0 and b\[1\] is 2.0"):
        model.prob([1, 3], 2)
    with pytest.raises(TypeError, match="text"):
        model.cdf(["a"])
    with pytest.raises(TypeError, match="size must be an integer"):
        model.sample(1e3)
    with pytest.raises(ValueError, match="size must not be negative"):
        model.sample(-1)


@each_family
def test_sample_shapes_and_seeds(model):
    assert model.sample((2, 3)).shape == (2, 3)
    assert model.sample(0).shape == (0,)
    assert isinstance(model.sample(None), float)
    np.testing.assert_array_equal(model.sample(5, 7), model.sample(5, np.random.default_rng(7)))
