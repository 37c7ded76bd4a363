import math
import pickle
from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import lsq_linear, minimize
from standard_problems import PROBLEMS

from akaike import maximize

ROSENBROCK = PROBLEMS["rosenbrock"]
POINTS = np.array([-1.1, -0.4, -0.2, -0.02, 0.02, 0.71, 1.35, 1.46, 1.74, 3.89])

with_and_without_grad = pytest.mark.parametrize("exact", [True, False])


def climb(f, start, exact, **options):
    """`maximize`, given a gradient by complex steps if `exact`."""

    def grad(x):
        return [f(x + 1e-150j * e).imag * 1e150 for e in np.eye(len(x))]

    with np.errstate(all="ignore"):
        return maximize(f, start, grad=grad if exact else None, **options)


def cauchy(p):
    mu, tau2 = p
    if tau2.real <= 0:
        return np.nan
    return np.sum(np.log(tau2) / 2 - np.log(np.pi) - np.log((POINTS - mu) ** 2 + tau2))


@with_and_without_grad
def test_textbook_cauchy_fit(exact):
    best = climb(cauchy, [0, 1], exact, trace=True)
    assert best.converged
    assert best.trace[0].value == pytest.approx(-19.19007546, abs=1e-7)
    assert best.x == pytest.approx([0.2675239287754, 0.6052039367022], abs=1e-7)
    assert best.value == pytest.approx(-18.63953486643, abs=1e-10)


@with_and_without_grad
@pytest.mark.parametrize("name", PROBLEMS)
def test_standard_problem_and_its_trace(name, exact):
    problem = PROBLEMS[name]
    best = climb(problem.f, problem.start, exact, trace=True)
    assert best.converged
    assert -best.value == pytest.approx(problem.least, rel=1e-11, abs=1e-13)
    assert len(best.trace) == best.n_iter + 1
    assert np.array_equal(best.trace[0].x, problem.start)
    assert np.array_equal(best.trace[-1].x, best.x)
    for before, after in pairwise(best.trace):
        step = after.step * before.inv_hessian @ before.grad
        size = abs(before.x) + after.step * abs(before.inv_hessian) @ abs(before.grad)
        assert (abs(before.x + step - after.x) <= 1e-14 * size).all()
        assert after.value == problem.f(after.x)
        assert np.array_equal(before.inv_hessian, before.inv_hessian.T)


def test_steps_meet_the_strong_wolfe_conditions():
    trace = maximize(ROSENBROCK.f, ROSENBROCK.start, grad=ROSENBROCK.grad, trace=True).trace
    for before, after in pairwise(trace):
        step = after.x - before.x
        assert np.linalg.eigvalsh(before.inv_hessian).min() > 0
        assert after.value >= before.value + 1e-4 * before.grad @ step
        assert abs(after.grad @ step) <= 0.9 * before.grad @ step


@with_and_without_grad
def test_no_more_evaluations_than_scipy(exact):
    ours = theirs = 0
    for p in PROBLEMS.values():
        down = (lambda x, p=p: -p.grad(x)) if exact else None
        peer = minimize(lambda x, p=p: -p.f(x), p.start, jac=down, method="BFGS")
        ours += maximize(p.f, p.start, grad=p.grad if exact else None).n_evals
        theirs += peer.nfev
    assert ours <= theirs


@with_and_without_grad
@pytest.mark.parametrize("origin", [1e4, -1e4])
def test_a_vast_climb_is_finished(origin, exact):
    p = PROBLEMS["brown_badly_scaled"]
    best = climb(lambda x: p.f(x - origin), np.add(p.start, origin), exact)
    assert best.converged and best.value > -1e-9


@with_and_without_grad
@pytest.mark.parametrize(
    ("factor", "offset", "units", "origin"),
    [
        (1e-100, 0, (1, 1), 0),
        (1e100, 0, (1, 1), 0),
        (1, 1e5, (1, 1), 0),
        (1, 0, (1e-12, 1e12), 0),
        (1e-9, 1e-7, (1e9, 1e-6), 0),
        (1, 0, (1, 1), 1e6),
    ],
)
def test_units_do_not_matter(factor, offset, units, origin, exact):
    units = np.array(units, float)
    start = (np.array([-1.2, 1]) + origin) * units
    best = climb(lambda x: factor * ROSENBROCK.f(x / units - origin) + offset, start, exact)
    assert best.converged
    assert best.x / units - origin == pytest.approx([1, 1], abs=1e-5)


@with_and_without_grad
@pytest.mark.parametrize(
    ("f", "start", "expected", "tolerance"),
    [
        (lambda x: -x @ x, [0, 0], [0, 0], 0),
        (lambda x: -(x[0] ** 4), [0], [0], 0),
        (lambda x: 2 - (x[0] - 1) ** 4, [3], [1], 1e-3),
        (lambda x: -((x[0] ** 2 - 1) ** 2) - x[1] ** 2, [1e-8, 1], [1, 0], 1e-7),
        (lambda x: -np.cosh(x[0]), [100], [0], 1e-7),
        (lambda x: x[0] + 1 - np.exp(x[0]), [-30], [0], 1e-7),
        (lambda x: -np.sqrt(1 + x @ x), [1e6, 3], [0, 0], 1e-7),
        (lambda x: np.exp(-x @ x), [4, 4], [0, 0], 1e-7),
        (lambda x: -(x - 1) @ (x - 1), [1e-200, 1e-12], [1, 1], 1e-7),
        (lambda x: np.log(x[0]) - 1e3 * x[0] if x[0].real > 0 else -np.inf, [5], [1e-3], 1e-10),
    ],
)
def test_awkward_maxima(f, start, expected, tolerance, exact):
    best = climb(f, start, exact)
    assert best.converged
    assert best.x == pytest.approx(expected, abs=tolerance)


@with_and_without_grad
@pytest.mark.parametrize(
    ("f", "start"),
    [
        (lambda x: x[0] ** 2 - x[1] ** 2, [0, 0]),
        (lambda x: x[0] ** 2 - x[1] ** 2, [0, 1]),
        (lambda x: x[0] * x[1], [0, 0]),
        (lambda x: x[0] ** 2 - x[0] ** 4 - x[1] ** 2, [0, 1e9]),
        (lambda x: x @ x, [0, 0]),
        (lambda x: 1 + 0 * x[0], [1, 2]),
        (lambda x: np.exp(-x @ x), [40, 40]),
        (lambda x: x[0] + x[1], [0, 1]),
        (lambda x: np.log(x[0]), [1]),
        (lambda x: x[0] ** 3, [-1]),
        (lambda x: -(x[0] ** 3), [0]),
        (lambda x: 1 + x[0] ** 3 - x[1] ** 2, [-1, 1]),
        (lambda x: -np.exp(-x[0]), [0]),
        (lambda x: np.tanh(x[0]) - x[1] ** 2, [0, 1]),
        (lambda x: x[0] if x[0].real < 1 else np.nan, [0]),
    ],
)
def test_no_maximum_is_not_converged(f, start, exact):
    best = climb(f, start, exact)
    assert not best.converged
    assert math.isfinite(best.value)
    assert "Not converged" in repr(best)


@with_and_without_grad
def test_a_stall_on_a_kink_is_not_converged(exact):
    def f(x):
        bend = x[1] - x[0] ** 2
        return -10 * np.sign(bend.real) * bend - (1 - x[0]) ** 2

    rng = np.random.default_rng(0)
    for start in rng.normal(size=(300, 2)):
        best = climb(f, start, exact)
        assert not best.converged or best.value > -1e-9


@pytest.mark.parametrize("noise", [1e-1, 1e-3, 1e-6, 1e-9, 1e-12])
def test_noise_is_overcome_or_owned_up_to(noise):
    rng = np.random.default_rng(0)
    for _ in range(20):
        best = maximize(lambda x: -(x - 1) @ (x - 1) + noise * rng.normal(), [3, -2])
        assert best.converged or noise > 1e-9
        assert not best.converged or best.x == pytest.approx([1, 1], abs=1e-3)


@pytest.mark.parametrize(
    "f", [lambda x: np.cos(x[0]) + np.cos(x[1]) - 2, lambda x: -np.log(1 + x @ x)]
)
def test_terms_that_cancel_at_the_maximum(f):
    for start in np.random.default_rng(0).uniform(-1, 1, (50, 2)):
        best = maximize(f, start)
        assert best.converged and best.value > -1e-13


def test_single_precision_values():
    best = maximize(lambda x: np.float32(-3 - (x - 1) @ (x - 1)), [3, -2])
    assert best.converged
    assert best.x == pytest.approx([1, 1], abs=1e-3)


@pytest.mark.parametrize("grad", [lambda x: -2 * (x - 2), lambda x: 2 * (x - 1), lambda x: 0 * x])
def test_a_wrong_gradient_is_not_converged(grad):
    assert not maximize(lambda x: -((x[0] - 1) ** 2), [3], grad=grad).converged


@with_and_without_grad
def test_a_given_hessian_is_used(exact):
    def hess(x):
        return -np.array([[1200 * x[0] ** 2 - 400 * x[1] + 2, -400 * x[0]], [-400 * x[0], 200]])

    best = climb(ROSENBROCK.f, ROSENBROCK.start, exact, hess=hess)
    assert best.converged
    assert best.x == pytest.approx([1, 1], abs=1e-7)
    assert best.n_iter < climb(ROSENBROCK.f, ROSENBROCK.start, exact).n_iter


@with_and_without_grad
def test_the_last_inv_hessian_is_measured(exact):
    root = np.random.default_rng(0).normal(size=(50, 40))
    a = root.T @ root
    best = climb(lambda x: -(x - 1) @ a @ (x - 1) / 2, np.zeros(40), exact)
    assert best.converged
    np.testing.assert_allclose(best.inv_hessian @ a, np.eye(40), atol=1e-3)


@with_and_without_grad
def test_bounded_least_squares(exact):
    rng = np.random.default_rng(1)
    for trial in range(40):
        n = rng.integers(1, 9)
        a, b = rng.normal(size=(n + 2, n)) * 10 ** rng.uniform(-2, 2, n), rng.normal(size=n + 2)
        low, high = -rng.random(n), rng.random(n)

        def f(x, a=a, b=b, low=low, high=high):
            assert (low <= x.real).all() and (x.real <= high).all()
            return -np.sum((a @ x - b) ** 2) / 2

        best = climb(f, [low, high / 2][trial % 2], exact, bounds=zip(low, high, strict=True))
        expected = lsq_linear(a, b, (low, high), "bvls", tol=1e-14)
        assert best.converged
        assert -best.value == pytest.approx(expected.cost, abs=1e-10)
        assert np.array_equal((best.x == high) * 1 - (best.x == low), expected.active_mask)


def test_a_singular_bound_is_never_touched():
    best = maximize(lambda x: 1e-6 * math.log(x[0]) - (x[0] + 1) ** 2, [3], bounds=[(0, None)])
    assert best.converged
    assert best.x[0] == pytest.approx((math.sqrt(1 + 2e-6) - 1) / 2, rel=1e-4)


@with_and_without_grad
def test_bounds_on_which_f_is_not_finite(exact):
    best = climb(lambda x: 0 * np.log(x[0]) + 9 * np.log(1 - x[0]), [0.5], exact, bounds=[(0, 1)])
    assert best.converged and best.x[0] < 1e-15 and "bound" in best.message
    assert not climb(lambda x: -np.log(x[0]), [1], exact, bounds=[(0, None)]).converged


@with_and_without_grad
def test_equal_bounds_fix_a_parameter(exact):
    best = climb(ROSENBROCK.f, [3, 2], exact, bounds=[(3, 3), None])
    assert best.converged
    assert best.x == pytest.approx([3, 9], abs=1e-7)


def test_functions_may_keep_and_change_their_argument():
    seen, reached = [], []

    def spoil(function, kept):
        def spoiled(x):
            kept.append(x)
            result = function(x.copy())
            x[:] = np.nan
            return result

        return spoiled

    start = np.array([-1.2, 1])
    best = maximize(
        spoil(ROSENBROCK.f, seen),
        start,
        grad=spoil(ROSENBROCK.grad, seen),
        callback=spoil(reached.append, []),
        trace=True,
    )
    assert best.converged and start.tolist() == [-1.2, 1]
    assert len(set(map(id, seen))) == best.n_evals + best.n_grad_evals
    assert np.array_equal(reached, [point.x for point in best.trace[1:]])


@pytest.mark.parametrize("kind", [KeyboardInterrupt, ZeroDivisionError])
@pytest.mark.parametrize("where", ["f", "grad", "hess", "callback"])
@pytest.mark.parametrize("after", [0, 1, 2, 7])
def test_exceptions_come_straight_through(kind, where, after):
    calls, error = [], kind()

    def watch(name, function):
        def watched(x):
            calls.append(name)
            if name == where and calls.count(name) > after:
                raise error
            return function(x)

        return watched

    functions = {"f": ROSENBROCK.f, "grad": ROSENBROCK.grad, "callback": len}
    if where == "hess":
        functions["hess"] = lambda x: -np.eye(2)
    with pytest.raises(kind) as caught:
        maximize(start=[-1.2, 1], **{name: watch(name, f) for name, f in functions.items()})
    assert caught.value is error
    assert calls[-1] == where and calls.count(where) == after + 1


def test_nested_calls():
    best = maximize(lambda a: maximize(lambda b: ROSENBROCK.f(np.r_[a, b]), [0.0]).value, [3.0])
    assert best.x == pytest.approx([1], abs=1e-6)


def test_iteration_limit():
    best = maximize(ROSENBROCK.f, ROSENBROCK.start, max_iter=3)
    assert (best.converged, best.n_iter) == (False, 3)
    assert "limit" in best.message


def test_printing_and_pickling():
    best = maximize(cauchy, [0, 1], trace=True)
    lines = str(best.trace).splitlines()
    assert lines[0].split() == ["k", "x[0]", "x[1]", "value", "grad[0]", "grad[1]", "step"]
    assert len(lines) == best.n_iter + 2 and "-19.19007546" in lines[1]
    assert str(best.trace) in str(best)
    assert str(pickle.loads(pickle.dumps(best))) == str(best)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"f": 3}, "f must be a function"),
        ({"grad": True}, "grad must be a function"),
        ({"start": []}, "empty"),
        ({"start": [[1, 2]]}, "one-dimensional"),
        ({"start": [1, np.nan]}, r"start\[1\] is nan"),
        ({"start": np.ma.array([1, 2], mask=[0, 1])}, r"start\[1\] is masked"),
        ({"start": ["a", "b"]}, "real numbers"),
        ({"start": np.zeros(5000)}, "2000"),
        ({"f": lambda x: np.nan}, "finite at start"),
        ({"f": lambda x: x}, "one number"),
        ({"f": lambda x: None}, "real numbers"),
        ({"f": lambda x: 1j}, "real numbers"),
        ({"grad": lambda x: [1, 2, 3]}, r"shape \(2,\)"),
        ({"grad": lambda x: [1, np.inf]}, "gradient must be finite"),
        ({"hess": lambda x: x}, r"shape \(2, 2\)"),
        ({"bounds": [(0, 1)]}, "each of the 2"),
        ({"bounds": (0, 1)}, "pair"),
        ({"bounds": [(2, 0), None]}, "low <= high"),
        ({"bounds": [None, (3, 4)]}, r"start\[1\] is 2.0, outside"),
        ({"max_iter": -1}, "max_iter must be at least 0"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        maximize(**{"f": lambda x: -x @ x, "start": [1, 2], **options})
