"""What the observations' own scores add: robust standard errors and Takeuchi's penalty."""

cimport cython
from libc.math cimport INFINITY, NAN, cbrt, fabs, isfinite, sqrt

import numpy as np

from akaike._inference.covariance import Covariance
from akaike._models.sample import Sample

cdef double STEP = 1e-3             # in standard errors
cdef Py_ssize_t PIECE = 1 << 14     # observations whose scores are held at once


@cython.final
cdef class Sandwich:
    """J⁻¹ I J⁻¹ and tr(J⁻¹ I), where I = Σ w s sᵀ over the observations' scores s.

    With J⁻¹ = F Fᵀ, the derivatives along the columns of F give the meat, Fᵀ I F. Parameters
    without a score, at a boundary or an end of the support, are held and cost 1.
    """

    cdef readonly double penalty
    cdef list ordinary, scored, columns
    cdef object meat

    def __init__(self, likelihood, observed):
        if likelihood.sample is not None:
            likelihood.sample.need_values()
        free, interior = likelihood.free, likelihood.interior()
        self.ordinary, self.scored = observed.stderr, [free.index(name) for name in interior]
        rows = [observed.factor[i] for i in self.scored]
        if likelihood.estimator.support_ends and interior:
            rows = np.linalg.qr(np.transpose(rows))[1].T.tolist()  # drops the ends' columns
        if observed.source is None:
            self.columns = columns = [column for column in zip(*rows) if any(column)]
        else:
            likelihood, factor = observed.source
            self.columns, columns = list(zip(*rows)), list(zip(*factor))
            interior = list(likelihood.free)
        self.meat = find_meat(likelihood, interior, columns) if columns else np.empty((0, 0))
        self.penalty = sum(self.meat.diagonal().tolist()) + len(free) - len(columns)

    def stderr(self):
        cdef list stderr = [NAN] * len(self.ordinary)
        cdef double unit, share
        # In units of the ordinary errors, where nothing overflows.
        units = [self.ordinary[i] if self.ordinary[i] > 0 else INFINITY for i in self.scored]
        if self.columns:
            rows = np.divide(self.columns, units)
            shares = rows.T.dot(self.meat).dot(rows).diagonal().tolist()
        else:
            shares = units
        for i, unit, share in zip(self.scored, units, shares):
            stderr[i] = unit * sqrt(max(share, 0.0)) if unit < INFINITY else self.ordinary[i]
        return stderr

    def matrix(self):
        factor = np.zeros((len(self.ordinary), len(self.meat)))
        if self.columns:
            factor[self.scored] = np.transpose(self.columns)
        return Covariance(factor.tolist(), self.stderr()).matrix(self.meat)


cdef find_meat(likelihood, list names, list columns):
    """Σ w d dᵀ, for the derivatives d of each observation's term along the columns."""
    meat, moves = None, np.array(columns)
    for piece in pieces(likelihood):
        slopes = likelihood.estimator.term_slopes(piece, likelihood.params, names, moves)
        if slopes is None:
            with np.errstate(all="ignore"):
                return meat_by_differences(likelihood, names, columns)
        meat = add_products(meat, slopes, piece)
    return meat


cdef meat_by_differences(likelihood, list names, list columns):
    cdef dict up, down, params = likelihood.params
    cdef list ends, sizes, units = []
    cdef double unit, entry, size, offset = 0, least = 1
    for name, row in zip(names, zip(*columns)):
        unit = max([fabs(entry) for entry in row]) or INFINITY
        units.append(unit)
        offset = max(offset, fabs(params[name]) / unit)
        for entry in row:
            least = min(least, fabs(entry) / unit if entry else 1.0)
    sizes = [max(STEP, cbrt(2e-16 * offset))] * len(columns)
    for _attempt in range(12):
        ends, products = [], None
        for size, column in zip(sizes, columns):
            up, down = params.copy(), params.copy()
            for name, entry in zip(names, column):
                up[name] += size * entry
                down[name] -= up[name] - params[name]
            ends.append((up, down))
        for piece in pieces(likelihood):
            products = add_products(products, changes(likelihood, piece, ends), piece)
        squares = products.diagonal().tolist()
        if isfinite(sum(squares)):
            break
        sizes = [size if isfinite(entry) else size / 4 for size, entry in zip(sizes, squares)]
    else:
        if likelihood.estimator.terms(likelihood.sample, params) is None:
            raise ValueError(
                "TIC and robust errors need one log-likelihood term per observation, "
                f"but {likelihood.estimator.name} gives only their sum"
            )
        raise ValueError("the observations' log-likelihoods are not finite around the estimate")
    if offset < 1e5 * least:    # The steps kept seven digits.
        return products / [[4 * size * entry for size in sizes] for entry in sizes]
    # Rounding bent the steps: they are F B, where B is only nearly diagonal.
    steps = [[up[name] - params[name] for name in names] for up, _ in ends]
    bend = np.linalg.lstsq(np.divide(columns, units).T, np.divide(steps, units).T, rcond=0)[0]
    unbend = np.linalg.inv(2 * bend)
    return unbend.T @ products @ unbend


def pieces(likelihood):
    """The sample in runs that stay in the cache, where its terms can be found a run at a time."""
    sample = likelihood.sample
    if (
        sample is None or len(sample) <= PIECE or sample.censoring is not None
        or not likelihood.estimator.independent
    ):
        yield sample
        return
    for first in range(0, len(sample), PIECE):
        run = slice(first, min(first + PIECE, len(sample)))
        weights = None if sample.weights is None else sample.weights[run]
        kept = np.arange(run.start, run.stop) if sample.kept is None else sample.kept[run]
        yield Sample(sample.values[run], weights, kept, None, sample.truncation)


cdef changes(likelihood, sample, list ends):
    """A row for each pair of ends, with each term's change between them; NaN if one is too far."""
    rows = [terms(likelihood, sample, up) - terms(likelihood, sample, down) for up, down in ends]
    if float in map(type, rows):
        rows = [[NAN if type(row) is float else 0.0] for row in rows]
    return np.array(rows)


cdef terms(likelihood, sample, dict params):
    try:
        found = likelihood.estimator.terms(sample, params) if likelihood.allows(params) else None
    except ValueError:
        if sample is None:  # the user's own
            raise
        return NAN
    return NAN if found is None else found


cdef add_products(total, rows, sample):
    """`total`, if there is one yet, plus Σ w r rᵀ over the columns r of `rows`."""
    if sample is not None and sample.weights is not None:
        rows = rows * np.sqrt(sample.weights)
    return rows.dot(rows.T) if total is None else total + rows.dot(rows.T)
