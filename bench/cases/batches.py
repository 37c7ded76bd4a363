"""Many series at once, threads, and how time grows with the data."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from case import Case
from coreforecast.grouped_array import GroupedArray
from coreforecast.scalers import LocalBoxCoxScaler
from scipy import special, stats

import akaike


def with_threads(n, call):
    def run():
        akaike.set_num_threads(n)
        try:
            return call()
        finally:
            akaike.set_num_threads(None)

    return run


def positive(n_series, length):
    return np.random.default_rng(0).gamma(3, size=(n_series, length))


def heavy(*shape):
    return np.random.default_rng(0).standard_t(4, size=shape)


def grouped(rows, n_threads=1):
    offsets = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
    return GroupedArray(rows.ravel(), offsets, n_threads)


def boxcox(n_series=10_000, length=200, n_threads=1, layout="offsets"):
    rows = positive(n_series, length)
    peer = grouped(rows, n_threads)
    x, options = {
        "offsets": lambda: (peer.data, {"offsets": peer.indptr}),
        "C-order columns": lambda: (rows.T.copy(), {}),
        "float32": lambda: (rows.astype(np.float32), {"axis": 1}),
        "pandas": lambda: (pd.DataFrame(rows.T), {}),
        "Polars": lambda: (pl.DataFrame(rows.T), {}),
    }[layout]()
    call = partial(akaike.fit_many, x, "boxcox", **options)
    return {
        "akaike": call if n_threads == 1 else with_threads(n_threads, call),
        "coreforecast": lambda: LocalBoxCoxScaler("loglik").fit(peer),
    }


def boxcox_map(backward):
    peer = grouped(positive(10_000, 200))
    ours = akaike.fit_many(peer.data, "boxcox", offsets=peer.indptr).transform
    theirs = LocalBoxCoxScaler("loglik").fit(peer)
    if not backward:
        return {"akaike": lambda: ours(peer.data), "coreforecast": lambda: theirs.transform(peer)}
    z, peer_z = ours(peer.data), GroupedArray(theirs.transform(peer), peer.indptr)
    return {
        "akaike": lambda: ours.inverse(z),
        "coreforecast": lambda: theirs.inverse_transform(peer_z),
    }


def boxcox_columns(length, n_series):
    y = positive(length, n_series)
    table, peer = akaike.fit_many(y, "boxcox"), grouped(y.T.copy())
    theirs, lambdas = LocalBoxCoxScaler("loglik").fit(peer), table.params["lmbda"].copy()
    return {
        "akaike": partial(table.transform, y),
        "coreforecast": lambda: theirs.transform(peer),
        "numpy": lambda: np.expm1(lambdas * np.log(y)) / lambdas,
    }


def student_t(n_series):
    rows = heavy(n_series, 200)
    return {
        "akaike": lambda: akaike.fit_many(rows, "student_t", axis=1),
        "SciPy loop": lambda: [stats.t.fit(row) for row in rows],
    }


def shuffled_groups(kind, n_groups=10_000, n=2_000_000):
    """A normal fit is a mean and a variance, so this times the grouping."""
    codes = np.random.default_rng(0).integers(n_groups, size=n)
    labels = codes if kind == "integer" else np.char.add("series ", codes.astype(str))
    frame = pd.DataFrame({"id": labels, "x": heavy(len(codes))})
    polars_frame = pl.DataFrame({"id": labels, "x": frame["x"].to_numpy()})
    moments = [pl.col("x").mean().alias("loc"), pl.col("x").std(0).alias("scale")]
    return {
        "akaike": lambda: akaike.fit_many(frame["x"], "normal", groups=frame["id"]),
        "pandas groupby": lambda: frame.groupby("id")["x"].agg(["mean", "std"]),
        "Polars group_by": lambda: polars_frame.group_by("id").agg(moments),
    }


def normal_columns(length, n_series):
    """NumPy gives only the estimates, and can run across the series of a C-order array."""
    x = heavy(length, n_series)
    return {
        "akaike": lambda: akaike.fit_many(x, "normal").params,
        "numpy": lambda: (x.mean(axis=0), x.std(axis=0)),
    }


def short_columns(model, estimates):
    x = positive(20, 100_000)
    return {"akaike": lambda: akaike.fit_many(x, model).params, "numpy": lambda: estimates(x)}


def log_moments(x):
    logs = np.log(x)
    return logs.mean(axis=0), logs.std(axis=0)


def gamma_estimates(x):
    """Three of Newton's steps from Thom's approximation."""
    mean = x.mean(axis=0)
    gap = np.log(mean) - np.log(x).mean(axis=0)
    shape = (1 + np.sqrt(1 + 4 * gap / 3)) / (4 * gap)
    for _ in range(3):
        miss = np.log(shape) - special.digamma(shape) - gap
        shape -= miss / (1 / shape - special.zeta(2, shape))
    return shape, mean / shape


def pareto_estimates(x):
    low = x.min(axis=0)
    return 1 / np.log(x / low).mean(axis=0), low


def laplace_estimates(x):
    loc = np.median(x, axis=0)
    return loc, np.abs(x - loc).mean(axis=0)


def weighted_columns():
    x, weights = heavy(200, 5000), positive(200, 5000)

    def moments():
        total = weights.sum(axis=0)
        mean = (x * weights).sum(axis=0) / total
        return mean, np.sqrt(((x - mean) ** 2 * weights).sum(axis=0) / total)

    return {
        "akaike": lambda: akaike.fit_many(x, "normal", weights=weights).params,
        "numpy": moments,
    }


def regressions():
    x, y = heavy(200, 3), np.random.default_rng(1).normal(size=(200, 1000))
    design = np.column_stack([np.ones(len(x)), x])
    return {
        "akaike": lambda: akaike.fit_many(y, akaike.Regression(x)).params,
        "numpy": lambda: np.linalg.lstsq(design, y, rcond=None),
    }


def two_threads(make_call):
    call = make_call()
    return {"akaike": with_threads(2, call), "one thread": with_threads(1, call)}


def even_batch():
    return partial(akaike.fit_many, heavy(10_000, 200), "student_t", axis=1)


def ragged_batch():
    """Nearly all of the work lies in the last hundredth of the series."""
    offsets = np.cumsum([0, *[50] * 2000, *[200_000] * 20])
    return partial(akaike.fit_many, heavy(offsets[-1]), "student_t", offsets=offsets)


def long_fit():
    return partial(akaike.fit, heavy(10**7), "student_t")


def long_sum():
    return partial(akaike.Logistic().loglik, heavy(10**7))


def cauchy_sum():
    x = heavy(10**7)
    return {"akaike": partial(akaike.Cauchy(1, 2).loglik, x), "x.sum()": x.sum}


def ten_times(call):
    """At most 11 times the time is at least 10/11 of the speed of ten calls on a tenth each."""
    x = np.tile(heavy(10**7), 10)
    return {
        "akaike": lambda: call(x),
        "by tenths": lambda: [call(part) for part in np.split(x, 10)],
    }


CASES = [
    Case("fit_many, boxcox, 10,000 × 200", boxcox, 10),
    Case("fit_many, boxcox, 10,000 × 200, two threads", partial(boxcox, n_threads=2), 10),
    Case("fit_many, student_t, 100 × 200", partial(student_t, 100), 300),
    Case("two threads, fit_many, student_t", partial(two_threads, even_batch), 1.8),
    Case("two threads, fit, student_t, n = 10,000,000", partial(two_threads, long_fit), 1.8),
    Case("loglik at memory speed, cauchy, n = 10,000,000", cauchy_sum, 1),
    Case("loglik, cauchy, n = 100,000,000", partial(ten_times, akaike.Cauchy().loglik), 10 / 11),
    Case(
        "fit, student_t, n = 100,000,000",
        partial(ten_times, partial(akaike.fit, model="student_t")),
        10 / 11,
        quick=False,
    ),
    Case("two threads, fit_many, ragged", partial(two_threads, ragged_batch), 1.8, quick=False),
    Case("two threads, loglik, n = 10,000,000", partial(two_threads, long_sum), 1.8, quick=False),
    *(
        Case(f"fit_many, boxcox, {layout}", partial(boxcox, layout=layout), quick=False)
        for layout in ("C-order columns", "float32", "pandas", "Polars")
    ),
    *(
        Case(f"fit_many, boxcox, {n:,} × {length:,}", partial(boxcox, n, length), quick=False)
        for n, length in ((10, 20), (100_000, 20), (20, 100_000))
    ),
    *(
        Case(
            f"fit_many, normal, {n:,} C-order columns of {length:,}",
            partial(normal_columns, length, n),
            quick=False,
        )
        for length, n in ((5, 3), (5, 100_000), (20, 100_000), (2048, 1024), (100_000, 20))
    ),
    *(
        Case(
            f"fit_many, {model}, 100,000 C-order columns of 20",
            partial(short_columns, model, estimates),
            quick=False,
        )
        for model, estimates in {
            "exponential": lambda x: 1 / x.mean(axis=0),
            "uniform": lambda x: (x.min(axis=0), x.max(axis=0)),
            "lognormal": log_moments,
            "gamma": gamma_estimates,
            "pareto": pareto_estimates,
            "laplace": laplace_estimates,
        }.items()
    ),
    Case("fit_many, normal, weighted, 5,000 C-order columns of 200", weighted_columns, quick=False),
    Case("fit_many, Regression, 1,000 × 200", regressions, quick=False),
    Case("table transform, 10,000 × 200", partial(boxcox_map, False), quick=False),
    *(
        Case(
            f"table transform, {n:,} C-order columns of {length:,}",
            partial(boxcox_columns, length, n),
            quick=False,
        )
        for length, n in ((20, 100_000), (200, 10_000), (100_000, 20))
    ),
    Case("table inverse, 10,000 × 200", partial(boxcox_map, True), quick=False),
    *(
        Case(
            f"fit_many, normal, shuffled {kind} groups", partial(shuffled_groups, kind), quick=False
        )
        for kind in ("integer", "text")
    ),
    *(
        Case(
            f"fit_many, normal, 50,000 {kind} groups of about 10",
            partial(shuffled_groups, kind, 50_000, 500_000),
            quick=False,
        )
        for kind in ("integer", "text")
    ),
]
