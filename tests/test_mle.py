import contextlib
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, signal, special, stats

from akaike import GEV, FitError, fit, mle

Y = np.random.default_rng(0).normal(3, 2, 100)
N = len(Y)
START = {"mean": 0, "sd": 1}
ESTIMATES = {"mean": Y.mean(), "sd": Y.std()}
STDERR = {"mean": Y.std() / N**0.5, "sd": Y.std() / (2 * N) ** 0.5}


def normal(mean, sd, y=Y):
    return -np.log(sd) - ((y - mean) / sd) ** 2 / 2 - np.log(2 * np.pi) / 2


def normal_grad(mean, sd):
    z = (Y - mean) / sd
    return {"sd": (z @ z - N) / sd, "mean": z.sum() / sd}


def normal_hess(mean, sd):
    z = (Y - mean) / sd
    return np.array([[-N, -2 * z.sum()], [-2 * z.sum(), N - 3 * z @ z]]) / sd**2


def student_t(x):
    def loglik(df, loc, scale):
        constant = special.gammaln((df + 1) / 2) - special.gammaln(df / 2) - np.log(np.pi * df) / 2
        return constant - np.log(scale) - (df + 1) / 2 * np.log1p(((x - loc) / scale) ** 2 / df)

    return loglik


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bounds": {"sd": (0, None)}},
        {"grad": normal_grad},
        {"grad": lambda **p: list(normal_grad(**p).values())[::-1]},
        {"hess": normal_hess},
        {"grad": normal_grad, "hess": normal_hess},
    ],
)
def test_normal_against_closed_forms(options):
    f = mle(normal, START, **options)
    assert (f.name, f.status, f.n_obs, f.n_params) == ("normal", "ok", N, 2)
    assert f.params == pytest.approx(ESTIMATES, rel=1e-7)
    assert f.stderr == pytest.approx(STDERR, rel=1e-6)
    assert f.loglik == pytest.approx(stats.norm.logpdf(Y, Y.mean(), Y.std()).sum(), abs=1e-10)


@pytest.mark.parametrize("n", [100, 3000, 100_000])
@pytest.mark.parametrize("add", [np.asarray, np.sum], ids=["terms", "sum"])
def test_errors_of_correlated_estimates_have_six_digits(n, add):
    rng = np.random.default_rng(n)
    u = rng.normal(1, 1, n)
    y = rng.poisson(np.exp(0.3 + 0.5 * u))
    f = mle(lambda a, b: add(y * (a + b * u) - np.exp(a + b * u)), {"a": 0, "b": 0})
    X = np.column_stack([np.ones(n), u])
    cov = np.linalg.inv(X.T * np.exp(X @ list(f.params.values())) @ X)
    assert list(f.stderr.values()) == pytest.approx(np.sqrt(cov.diagonal()), rel=1e-6)


def test_terms_save_evaluations():
    calls = {np.asarray: 0, np.sum: 0}
    for seed, add in np.ndindex(4, 2):
        add = list(calls)[add]
        terms = student_t(0.007 * np.random.default_rng(seed).standard_t(4, 20_000))

        def loglik(add=add, terms=terms, **params):
            calls[add] += 1
            return add(terms(**params))

        mle(loglik, {"df": 5, "loc": 0, "scale": 0.01})
    assert calls[np.asarray] < 0.85 * calls[np.sum]


@pytest.mark.parametrize("units", [1, 1e-9, 1e6])
@pytest.mark.parametrize("intercept", [0, -2])
def test_a_regression_from_zero_against_newton(units, intercept):
    rng = np.random.default_rng(0)
    X = np.c_[np.ones(500), rng.normal(size=(500, 4)) + rng.normal(size=(500, 1))]
    y = rng.logistic(size=500) < X @ [intercept, 0.5, -0.3, 0, 0]
    beta, scales = np.zeros(5), np.array([1, units, 1, 1 / units, 1])
    for _ in range(10):
        p = special.expit(X @ beta)
        cov = np.linalg.inv(X.T * (p * (1 - p)) @ X)
        beta += cov @ X.T @ (y - p)

    def loglik(**params):
        odds = X @ (scales * list(params.values()))
        return y * odds - np.logaddexp(0, odds)

    f = mle(loglik, dict.fromkeys("abcde", 0))
    assert scales * list(f.params.values()) == pytest.approx(beta, abs=1e-7)
    assert scales * list(f.stderr.values()) == pytest.approx(cov.diagonal() ** 0.5, rel=2e-6)


@pytest.mark.parametrize("seed", [40, 553, 1430, 1684, 2391, 2625])
def test_profiles_beside_a_weakly_determined_df(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([30, 100, 400, 2000])
    x = rng.standard_t(rng.choice([2, 5, 15, 1e3]), n) * 10.0 ** rng.integers(-4, 4)
    start = {"df": 5, "loc": 0, "scale": x.std() * rng.uniform(0.3, 3)}
    bounds = {"df": (0.1, None), "scale": (0, None)} if seed % 2 else None
    f, built_in = mle(student_t(x), start, bounds=bounds), fit(x, "t")
    assert f.conf_int(names="df")["df"] == pytest.approx(built_in.conf_int()["df"], rel=1e-3)
    for name, ends in f.conf_int(names=["loc", "scale"]).items():
        for end in ends:
            drop = built_in.loglik - fit(x, "t", fixed={name: end}).loglik
            assert 2 * drop == pytest.approx(stats.chi2.ppf(0.95, 1), abs=5e-3)


def poisson_counts(seed):
    """Counts on which the negative binomial lies at or near its limit."""
    rng = np.random.default_rng(seed)
    n = rng.choice([30, 200, 2000])
    return rng.poisson(rng.choice([1, 5, 50]), n)


@pytest.mark.parametrize("seed", [10, 601])
def test_a_negative_binomial_whose_rounding_rivals_its_slope(seed):
    y = poisson_counts(seed)

    def loglik(k, mean):
        constant = special.gammaln(y + k) - special.gammaln(k)
        return constant + k * np.log(k / (k + mean)) + y * np.log(mean / (k + mean))

    f, mean = (
        mle(loglik, {"k": 2, "mean": 2}, bounds=dict.fromkeys(["k", "mean"], (0, None))),
        y.mean(),
    )
    best = max(loglik(k, mean).sum() for k in np.geomspace(10, 1e7, 500))
    assert f.loglik == pytest.approx(best, abs=1e-3)
    assert math.isinf(f.params["k"]) == (y.var() < mean)


def test_a_garch_whose_top_is_nearly_a_ridge():
    returns, variance = np.random.default_rng(81).normal(size=60), 1.0
    for i in range(60):
        returns[i] *= variance**0.5
        variance = 0.05 + 0.12 * returns[i] ** 2 + 0.83 * variance

    def loglik(mu, w, a, b):
        squares = (returns - mu) ** 2
        h = signal.lfilter([1], [1, -b], np.r_[returns.var(), w + a * squares[:-1]])
        return -0.5 * (np.log(2 * np.pi * h) + squares / h)

    start = {"mu": 0, "w": 0.1, "a": 0.1, "b": 0.8}
    f = mle(loglik, start, bounds={"w": (1e-8, None), "a": (0, 1), "b": (0, 1)})

    def least(b):
        return optimize.minimize(lambda p: -loglik(*p, 0, b).sum(), [0, 0.53 * (1 - b)]).fun

    best = optimize.minimize_scalar(least, bounds=(0.3, 0.6))
    assert (f.status, f.params["a"]) == ("boundary", 0)
    assert f.loglik == pytest.approx(-best.fun, abs=1e-8)


def test_terms_in_a_reused_buffer():
    buffer = np.empty(N)
    f = mle(lambda mean, sd: np.positive(normal(mean, sd), out=buffer), START)
    assert f.stderr == pytest.approx(STDERR, rel=1e-6)


@pytest.mark.parametrize("n", [20, 200, 5000])
@pytest.mark.parametrize("add", [np.asarray, lambda t: t.sum(dtype="f")], ids=["terms", "sum"])
def test_noise_does_not_hide_the_errors(n, add):
    for seed in range(160 if n < 5000 else 20):
        y = np.random.default_rng(seed).normal(3, 2, n).astype(np.float32)
        f = mle(lambda mean, sd, y=y: add(normal(np.float32(mean), np.float32(sd), y)), START)
        stderr = y.std() / np.sqrt([n, 2 * n])
        assert list(f.params.values()) == pytest.approx([y.mean(), y.std()], abs=0.05 * stderr[1])
        assert list(f.stderr.values()) == pytest.approx(stderr, rel=0.003)


@pytest.mark.parametrize("noise", [1e-9, 1e-8, 1e-7, 1e-6])
def test_noise_too_faint_to_stop_the_climb(noise):
    for phase in range(20):

        def loglik(mean, sd, phase=phase):
            return normal(mean, sd).sum() + noise * np.sin(1e13 * (mean + sd**2) + phase)

        assert mle(loglik, START).stderr == pytest.approx(STDERR, rel=1e-4)


@pytest.mark.parametrize("n", [20, 200, 2000])
def test_the_negative_binomial_at_its_poisson_limit(n):
    y = np.random.default_rng(n).binomial(10, 0.4, n)

    def loglik(k, mean):
        counts = special.gammaln(y + k) - special.gammaln(k)
        return counts + k * np.log(k / (k + mean)) + y * np.log(mean / (k + mean))

    f = mle(loglik, {"k": 2, "mean": 2}, bounds={"k": (0, None), "mean": (0, None)})
    assert f.params["k"] == np.inf
    assert f.stderr["mean"] == pytest.approx((y.mean() / n) ** 0.5, rel=0.01)


def test_terms_give_tic_and_robust_errors():
    f = mle(normal, START)
    kurtosis = stats.kurtosis(Y, fisher=False)
    assert f.tic == pytest.approx(-2 * f.loglik + 1 + kurtosis, abs=1e-3)
    expected = Y.std() * ((kurtosis - 1) / (4 * N)) ** 0.5
    assert f.robust_stderr["sd"] == pytest.approx(expected, rel=2e-4)


def test_a_sum_has_no_terms():
    f = mle(lambda mean, sd: normal(mean, sd).sum(), START)
    assert f.n_obs is None
    assert f.stderr == pytest.approx(STDERR, rel=1e-4)
    assert "gradient" in f.summary()
    with pytest.raises(ValueError, match="term"):
        _ = f.tic


def test_profile_interval():
    half = Y.std() * math.sqrt(math.expm1(stats.chi2.ppf(0.95, 1) / N))
    low, high = mle(normal, START).conf_int()["mean"]
    assert (low, high) == pytest.approx((Y.mean() - half, Y.mean() + half), rel=1e-5)


@pytest.mark.parametrize("n", [20, 300])
def test_profiles_agree_with_the_built_in_family(n):
    for seed in range(1, 4):
        x = GEV(0.15, 3000, 900).sample(n, seed)

        def loglik(shape, loc, scale, x=x):
            logs = np.log1p(shape * (x - loc) / scale)
            return -np.log(scale) - (1 + 1 / shape) * logs - np.exp(-logs / shape)

        ends = mle(loglik, {"shape": 0.05, "loc": 2500, "scale": 1500}).conf_int()
        for name, expected in fit(x, "gev").conf_int().items():
            assert ends[name] == pytest.approx(expected, rel=1e-4, abs=1e-5)


def test_a_profile_beside_a_fixed_parameter():
    x = np.random.default_rng(0).standard_t(4, 200)
    f = mle(student_t(x), {"df": 4, "loc": 0, "scale": 1}, bounds={"df": (4, 4)})
    for name, expected in fit(x, "t", fixed={"df": 4}).conf_int().items():
        assert f.conf_int()[name] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("scale", [0.007, 1e-7, 1e4])
@pytest.mark.parametrize("bounds", [None, {"df": (0, None), "scale": (0, None)}])
def test_student_t_on_raw_returns_from_rough_starts(scale, bounds):
    z = 0.05 + np.random.default_rng(1).standard_t(4, 500)
    peer = optimize.minimize(
        lambda p: -stats.t.logpdf(z, *p).sum(), [4, 0, 1], method="Nelder-Mead", tol=1e-10
    )
    for start in [(5, 0, 1), (10, 0, 0.01), (1, 1, 1), (100, 0, 1), (4, 0, 1e-5)]:
        start = dict(zip(("df", "loc", "scale"), start, strict=True))
        f = mle(student_t(scale * z), start, bounds=bounds)
        assert f.loglik + len(z) * math.log(scale) == pytest.approx(-peer.fun, abs=1e-8)
        assert list(f.params.values()) == pytest.approx(peer.x * [1, scale, scale], rel=1e-5)


def test_collinear_regression_on_years():
    years = np.arange(1920.0, 2020)
    f = mle(lambda a, b, sd: normal(a + b * years, sd), {"a": 0, "b": 0, "sd": 1})
    line = stats.linregress(years, Y)
    assert [f.params["a"], f.params["b"]] == pytest.approx([line.intercept, line.slope], rel=1e-6)
    expected = np.array([line.intercept_stderr, line.stderr]) * ((N - 2) / N) ** 0.5
    assert [f.stderr["a"], f.stderr["b"]] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("start", [0, 1e9])
def test_a_large_offset(start):
    f = mle(lambda mean, sd: normal(mean, sd, Y + 1e9), {"mean": start, "sd": 1})
    assert f.params["mean"] - 1e9 == pytest.approx(Y.mean(), abs=1e-5)
    assert f.stderr == pytest.approx(STDERR, rel=1e-3)


@pytest.mark.parametrize(
    "mean",
    [
        lambda a, b: a + b,
        lambda a, b: a * b,
        lambda a, b: a / b,
        lambda a, b: a + np.exp(b),
        lambda a, b: np.hypot(a, b),
    ],
)
def test_unidentified_parameters_have_infinite_errors(mean):
    for start in np.random.default_rng(2).uniform(0.5, 2.5, (60, 2)):
        f = mle(lambda a, b, sd: normal(mean(a, b), sd), {"a": start[0], "b": start[1], "sd": 1})
        assert mean(f.params["a"], f.params["b"]) == pytest.approx(Y.mean(), rel=1e-4)
        assert f.stderr == pytest.approx({"a": np.inf, "b": np.inf, "sd": STDERR["sd"]}, rel=1e-5)


def test_an_unused_parameter():
    f = mle(lambda mean, sd, unused: normal(mean, sd), {**START, "unused": 1})
    assert f.stderr == pytest.approx({**STDERR, "unused": np.inf}, rel=1e-4)


def test_a_kink_never_gives_a_tiny_error():
    for seed in range(40):
        x = np.random.default_rng(seed).laplace(size=50 + seed)
        try:
            f = mle(lambda m, b, x=x: -np.log(2 * b) - abs(x - m) / b, {"m": 1, "b": 2})
        except FitError:
            continue
        assert f.stderr["m"] == np.inf
        assert f.params["b"] == pytest.approx(abs(x - np.median(x)).mean(), rel=1e-4)


def test_dense_kinks_give_no_error_or_a_fair_one():
    errors = []
    for seed in range(150):
        x = np.random.default_rng(seed).laplace(size=5000)
        with contextlib.suppress(FitError):
            f = mle(lambda m, b, x=x: -np.log(2 * b) - abs(x - m) / b, {"m": 1, "b": 2})
            errors.append(f.stderr["m"] * 5000**0.5)
    assert errors and all(error == np.inf or 0.7 < error < 1.4 for error in errors)


def test_a_symmetric_start_leaves_the_saddle():
    x = np.concatenate([Y - 20, Y + 20])
    f = mle(lambda a, b: np.logaddexp(normal(a, 2, x), normal(b, 2, x)), {"a": 0, "b": 0})
    assert sorted(f.params.values()) == pytest.approx([Y.mean() - 20, Y.mean() + 20])


def test_an_estimate_on_a_bound():
    f = mle(normal, START, bounds={"mean": (None, 2)})
    sd = np.sqrt(np.mean((Y - 2) ** 2))
    assert (f.status, f.params["mean"]) == ("boundary", 2)
    assert math.isnan(f.stderr["mean"])
    assert f.stderr["sd"] == pytest.approx(sd / (2 * N) ** 0.5, rel=1e-5)


def test_no_successes_in_nine_trials():
    f = mle(lambda p: 0 * np.log(p) + 9 * np.log1p(-p), {"p": 0.5}, bounds={"p": (0, 1)})
    upper = -math.expm1(-stats.chi2.ppf(0.95, 1) / 18)
    assert f.status == "boundary"
    assert f.conf_int()["p"] == pytest.approx((0, upper), abs=1e-6)


def test_equal_bounds_fix_a_parameter():
    f = mle(normal, START, bounds={"sd": (1, 1)})
    assert (f.status, f.n_params) == ("ok", 1)
    assert f.stderr == pytest.approx({"mean": N**-0.5})


@pytest.mark.parametrize(
    ("loglik", "start"),
    [
        (lambda a, b: -np.logaddexp(0, -np.sign(Y - 3) * (a + b * Y)), {"a": 0, "b": 0}),
        (lambda mean, sd: normal(mean, sd, np.ones(5)), START),
        (lambda a, b: -np.logaddexp(0, -np.sign(Y - 3) * (a + b * (Y - 3))), {"a": 0, "b": 0.1}),
        (lambda a: 0.0, {"a": 1}),
        (lambda a: a, {"a": 1}),
    ],
)
def test_no_maximum(loglik, start):
    with pytest.raises(FitError, match="The search ended at"):
        mle(loglik, start)


@pytest.mark.parametrize("n", [30, 200, 5000])
@pytest.mark.parametrize("bounds", [None, {"df": (0, None), "scale": (0, None)}])
def test_df_runs_off_to_the_normal(n, bounds):
    x = np.random.default_rng(n).uniform(size=n)
    f = mle(student_t(x), {"df": 5, "loc": 0, "scale": 1}, bounds=bounds)
    assert f.status == "boundary"
    assert f.params == pytest.approx({"df": np.inf, "loc": x.mean(), "scale": x.std()}, rel=1e-4)
    assert f.loglik == pytest.approx(stats.norm.logpdf(x, x.mean(), x.std()).sum(), abs=2e-3)
    assert math.isnan(f.stderr["df"])
    assert f.stderr["loc"] == pytest.approx(x.std() / n**0.5, rel=1e-4)
    expected = fit(x, "student_t").conf_int()
    for name, ends in f.conf_int().items():
        assert ends == pytest.approx(expected[name], rel=1e-3)


def test_a_limit_takes_few_evaluations():
    loglik, calls = student_t(np.random.default_rng(0).uniform(-1, 1, 100)), []
    f = mle(lambda **p: calls.append(p) or loglik(**p), {"df": 5, "loc": 0, "scale": 1})
    assert f.params["df"] == np.inf
    assert len(calls) < 200


@pytest.mark.filterwarnings("error")
def test_a_profile_that_levels_off_ends_at_infinity_before_the_formula_fails():
    unbounded = 0
    for seed in range(12):
        x = np.random.default_rng(seed).standard_t(7, 60)
        f = mle(student_t(x), {"df": 5, "loc": 0, "scale": 1}, bounds={"df": (0.1, None)})
        ends = f.conf_int(names="df")["df"]
        assert ends == pytest.approx(fit(x, "student_t").conf_int()["df"], rel=1e-3)
        unbounded += f.status == "ok" and ends[1] == np.inf
    assert unbounded > 3


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", [6, 43, 115, 140, 424, 491, 884])
def test_a_profile_along_which_another_parameter_levels_off(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([30, 100, 400, 2000])
    x = rng.standard_t(rng.choice([2, 5, 15, 1e3]), n)
    f = mle(student_t(x), {"df": 5, "loc": 0, "scale": 1})
    for name, expected in fit(x, "student_t").conf_int(names=["loc", "scale"]).items():
        assert f.conf_int(names=name)[name] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", [161, 175])
def test_a_finite_maximum_that_is_nearly_the_limit(seed):
    y = poisson_counts(seed)

    def loglik(k, mean):
        counts = special.gammaln(y + k) - special.gammaln(k) - special.gammaln(y + 1)
        return counts + k * np.log(k / (k + mean)) + y * np.log(mean / (k + mean))

    f = mle(loglik, {"k": 2, "mean": 2}, bounds={"k": (0, None), "mean": (0, None)})
    k = np.geomspace(1e3, 1e4, 200)[:, None]
    best = stats.nbinom.logpmf(y, k, k / (k + y.mean())).sum(1).max()
    assert f.loglik == pytest.approx(best, abs=1e-5)
    assert f.stderr["mean"] == pytest.approx((y.var() / len(y)) ** 0.5, rel=1e-3)


def test_t_on_normal_data_agrees_with_the_built_in_family():
    for seed in range(60):
        x = 0.007 * np.random.default_rng(seed).normal(size=250)
        f = mle(student_t(x), {"df": 5, "loc": 0, "scale": 0.01}, bounds={"df": (2.01, None)})
        expected = fit(x, "student_t")
        assert (f.status, f.loglik) == (expected.status, pytest.approx(expected.loglik, abs=1e-3))
        assert f.stderr == pytest.approx(expected.stderr, rel=0.05, nan_ok=True)


def test_math_errors_mark_the_domain_but_others_come_through():
    def by_loop(mean, sd):
        return sum(-math.log(sd) - ((y - mean) / sd) ** 2 / 2 for y in Y / 1000)

    assert mle(by_loop, START).params["sd"] == pytest.approx(Y.std() / 1000)

    def fussy(mean, sd):
        if mean > 1:
            raise ValueError("mine")
        return normal(mean, sd)

    with pytest.raises(ValueError, match="mine"):
        mle(fussy, START)


@pytest.mark.parametrize(
    "wrap",
    [list, pd.Series, lambda t: t[:, None], lambda t: np.ma.masked_invalid(np.r_[np.nan, t])],
)
def test_other_kinds_of_terms(wrap):
    f = mle(lambda mean, sd: wrap(normal(mean, sd)), START)
    assert f.n_obs == N
    assert f.params == pytest.approx(ESTIMATES, rel=1e-7)


def test_errors_outlive_a_change_of_the_data():
    y = Y.copy()
    f = mle(lambda mean, sd: normal(mean, sd, y), START)
    y += 1
    assert f.stderr == pytest.approx(STDERR, rel=1e-6)
    with pytest.raises(ValueError, match="has changed"):
        f.conf_int()


def test_pickles_without_the_function():
    f = mle(lambda mean, sd: normal(mean, sd), START, name="mine")
    twin = pickle.loads(pickle.dumps(f))
    assert (twin.name, twin.params, twin.stderr) == ("mine", f.params, f.stderr)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loglik": Y}, "must be a function"),
        ({"start": [0, 1]}, "must map"),
        ({"start": {}}, "empty"),
        ({"start": {"mean": [0, 1], "sd": 1}}, "one real number"),
        ({"start": {"mean": "0", "sd": 1}}, "one real number"),
        ({"start": {"mean": np.nan, "sd": 1}}, "must be finite"),
        ({"start": {"mu": 0, "sd": 1}}, "mu"),
        ({"start": {"mean": 0, "sd": -1}}, r"not finite at start.*term 0 is nan"),
        ({"loglik": lambda mean, sd: math.log(mean)}, "not finite at start"),
        ({"bounds": {"sigma": (0, None)}}, "'sigma', which is unknown"),
        ({"bounds": {"sd": (2, 3)}}, "outside its bounds"),
        ({"bounds": [(0, 1)]}, "must map"),
        ({"grad": lambda mean, sd: {"mean": 0}}, "a value for each"),
        ({"loglik": lambda mean, sd: np.array([])}, "no terms"),
        ({"loglik": lambda mean, sd: np.ones((3, 3))}, r"shape \(3, 3\)"),
        ({"loglik": lambda mean, sd: normal(mean, sd)[mean < Y]}, "same number of terms"),
        ({"loglik": lambda mean, sd: None}, "real numbers"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mle(**{"loglik": normal, "start": START, **options})
