"""One checked series of observations, with what a first pass over it tells."""
cimport numpy as cnp
from libc.float cimport DBL_MIN
from libc.math cimport NAN, frexp, isfinite, isnan, ldexp

from akaike._kernels.moments cimport (
    FirstPass, can_square, can_weigh, centre_at, find_moments, fingerprint_of, half_range,
    is_everyday,
)
from akaike._kernels.stream cimport BLOCK, contiguous, read, reduce, table_of, view

import numpy as np

cnp.import_array()

cdef const FirstPass* FIRST_PASS = <const FirstPass*>table_of("summary")


cdef void summarize(const Data* data, Summary* summary) noexcept nogil:
    cdef double consts[2]
    cdef double sums[7]
    cdef double first = 0.0, reach
    cdef int _attempt, exponent
    consts[0] = 0.0 if data.remote else read(data, centre_at(data.n), 1, &first)[0]
    consts[1] = 1.0
    for _attempt in range(4):
        reduce(&FIRST_PASS.along, data, consts, sums)
        summary.low, summary.high, summary.total = sums[0], -sums[1], sums[2]
        summary.fingerprint = fingerprint_of(
            <unsigned long long>sums[5] + (<unsigned long long>sums[6] << 26)
        )
        reach = half_range(summary.low, summary.high)
        summary.finite = isfinite(reach) and not isnan(sums[4]) and can_weigh(summary.total, reach)
        if not summary.finite:
            return
        if summary.low == summary.high:
            summary.mean, summary.mean_error, summary.sd = summary.low, 0.0, 0.0
            return
        if consts[1] == 1.0 and not can_square(reach):
            frexp(max(reach, DBL_MIN), &exponent)
            consts[0] = 0.5 * summary.low + 0.5 * summary.high
            consts[1] = ldexp(1.0, -max(exponent, -1000))
            continue
        if find_moments(
            summary.total, sums[3], sums[4], consts[0], consts[1], &summary.mean,
            &summary.mean_error, &summary.sd,
        ):
            return
        consts[0] = summary.mean


def with_range(cnp.ndarray given):
    """An array from `as_array` as contiguous float64, and its ends: NaN unless all is finite."""
    cdef cnp.ndarray array = cnp.PyArray_GETCONTIGUOUS(given)
    cdef cnp.ndarray flat = cnp.PyArray_Ravel(array, cnp.NPY_CORDER)
    cdef Data data = view(flat)
    cdef double found[3]
    if data.dtype != cnp.NPY_DOUBLE:
        array = cnp.PyArray_EMPTY(given.ndim, given.shape, cnp.NPY_DOUBLE, 0)
    cdef double* values = <double*>cnp.PyArray_DATA(array)
    with nogil:
        data = contiguous(read(&data, 0, data.n, values), data.n)
        data.threaded = True
        reduce(&FIRST_PASS.extremes, &data, NULL, found)
    return (array, NAN, NAN) if isnan(found[2]) else (array, found[0], -found[1])


class Kept(np.ndarray):
    """The positions of the values that count, among the `n_given` that the caller passed."""


cdef class Sample:
    """Finite observations, not copied.

    `values` is one-dimensional and from `as_array`. `weights` are positive contiguous float64.
    `kept` gives each value's position in the caller's data, if some were left out. It may
    be given as booleans, true for those left out, since few fits ever need the positions.
    """

    def __init__(
        self, cnp.ndarray values, cnp.ndarray weights=None, kept=None, censoring=None,
        truncation=None, str name="x", str nan_advice='; nan_policy="omit" leaves NaN out',
    ):
        self.values, self.weights, self.positions, self.name = values, weights, kept, name
        self.censoring, self.truncation = censoring, truncation
        if cnp.PyArray_NDIM(values) != 1:
            raise ValueError(not_a_series(name, self.values.shape))
        self.data = view(values)
        if self.data.n == 0:
            raise ValueError(f"{name} is empty")
        if weights is not None:
            self.data.weights = <const double*>cnp.PyArray_DATA(weights)
        if self.data.n <= BLOCK:
            summarize(&self.data, &self.summary)
        else:
            with nogil:
                summarize(&self.data, &self.summary)
        if not self.summary.finite:
            self.refuse(nan_advice)

    def check_finite(self, str nan_advice=""):
        culprit = self.first(lambda x: ~np.isfinite(x))
        if culprit:
            advice = nan_advice if culprit.endswith("NaN") else ""
            raise ValueError(f"{self.name} must be finite, but {culprit}{advice}")

    def refuse(self, str nan_advice):
        """Raise the reason why the first pass gave no summary."""
        self.check_finite(nan_advice)
        if is_everyday(self.summary.total):
            raise ValueError(f"the range of {self.name} overflows")
        raise ValueError(
            f"the weights sum to {self.summary.total:.3g}, which with the range of {self.name} "
            "is beyond float64; rescale them, for instance to a mean of 1"
        )

    @property
    def kept(self):
        absent = self.positions
        if absent is not None and cnp.PyArray_ISBOOL(absent):
            kept = np.flatnonzero(~absent).view(Kept)
            kept.n_given, self.positions = len(absent), kept
        return self.positions

    def first(self, is_bad):
        """``"x[3] is -1.0"``, for the first value that the vectorised `is_bad` picks out; or ""."""
        for start in range(0, self.data.n, 1 << 20):
            bad = np.flatnonzero(is_bad(self.values[start:start + (1 << 20)].astype(np.float64)))
            if len(bad):
                index = start + bad[0]
                value = float(self.values[index])
                shown = "NaN" if value != value else value
                return f"{self.name}[{index if self.kept is None else self.kept[index]}] is {shown}"
        return ""

    def is_unchanged(self):
        """Whether the values and weights are still those that were summarised."""
        cdef Summary now
        with nogil:
            summarize(&self.data, &now)
        return now.fingerprint == self.summary.fingerprint

    # These three matter where the values are elsewhere.

    cpdef raise_pending(self):
        """Raise any error that compiled code has just met in getting sums."""

    def need_values(self):
        """Raise unless the values themselves are at hand."""

    def each(self, function, arguments):
        """The function's result for each tuple of arguments; the calls may share their passes."""
        return [function(*own) for own in arguments]

    def __len__(self):
        return self.data.n

    @property
    def n_obs(self):
        """The number of observations: with weights, their sum."""
        cdef double total = self.summary.total
        return int(total) if total < 2.0 ** 53 and total == <long long>total else total

    @property
    def low(self):
        return self.summary.low

    @property
    def high(self):
        return self.summary.high

    @property
    def mean(self):
        return self.summary.mean

    @property
    def sd(self):
        return self.summary.sd

    @property
    def fingerprint(self):
        """A hash of the values and weights, in order, that is the same on every machine."""
        return self.summary.fingerprint


def not_a_series(str name, tuple shape):
    """The message for data of the wrong dimension."""
    if not shape:
        return f"{name} must be a one-dimensional series, but is a single value"
    return (
        f"{name} must be one-dimensional, but is {len(shape)}-D with shape {shape}; "
        "pass one column, or use fit_many for several series"
    )
