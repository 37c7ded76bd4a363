# The differences that give a log-likelihood's gradient give each observation's score s as well.
# Σ s sᵀ estimates the information (Berndt, Hall, Hall and Hausman), at no cost in evaluations.

cdef enum:
    RUN = 32                # neighbouring terms that are kept together
    FEWEST_TERMS = 1 << 11
    MOST_KEPT = 1 << 18


@cython.final
cdef class Scores:
    """An even spread of the terms, from the last few evaluations."""

    cdef Py_ssize_t n, n_terms, kept, slots, count
    cdef vector[double] points, terms

    def __cinit__(self, Py_ssize_t n, Py_ssize_t n_terms):
        self.n, self.n_terms, self.slots = n, n_terms, n + 3
        # A small share of many terms, so that keeping them costs little beside computing them.
        cdef Py_ssize_t share = min(n_terms // 8, MOST_KEPT // self.slots), fewest = FEWEST_TERMS
        self.kept = min(max(share, fewest, 20 * n) // RUN * RUN, n_terms)
        self.points.assign(self.slots * n, NAN)
        self.terms.resize(self.slots * self.kept)

    cdef void record(self, const double* x, const double* terms) noexcept:
        cdef Py_ssize_t run, runs = self.kept // RUN, slot = self.count % self.slots
        cdef double* kept = self.terms.data() + slot * self.kept
        memcpy(&self.points[slot * self.n], x, self.n * sizeof(double))
        if self.kept == self.n_terms:
            memcpy(kept, terms, self.kept * sizeof(double))
        else:
            for run in range(runs):
                memcpy(kept + run * RUN, terms + run * self.n_terms // runs, RUN * sizeof(double))
        self.count += 1

    cdef Py_ssize_t find(self, const double* x, Py_ssize_t axis) noexcept:
        """The slot of a point that differs from x on this axis alone (on none for −1); or −1."""
        cdef Py_ssize_t i, slot
        for slot in range(self.slots):
            for i in range(self.n):
                if (self.points[slot * self.n + i] == x[i]) == (i == axis):
                    break
            else:
                if isfinite(self.points[slot * self.n]):
                    return slot
        return -1

    cdef void information(self, const double* x, double* out) except *:
        """n times the covariance of the scores at x; NaN for a parameter that has none."""
        cdef Py_ssize_t i, j, slot, n = self.n, m = self.kept, centre = self.find(x, -1)
        cdef cnp.ndarray scores = cnp.PyArray_EMPTY(2, [n + 1, m], cnp.NPY_DOUBLE, 0)
        cdef const double* before = self.terms.data() + max(centre, 0) * m
        cdef const double* after
        cdef double per_step
        for j in range(n):
            slot = self.find(x, j) if centre >= 0 else -1
            after = self.terms.data() + max(slot, 0) * m
            per_step = 1 / (self.points[slot * n + j] - x[j]) if slot >= 0 else NAN
            for i in range(m):
                data(scores)[j * m + i] = (after[i] - before[i]) * per_step
        for i in range(m):
            data(scores)[n * m + i] = 1     # gives the sums
        cdef cnp.ndarray products = cnp.PyArray_MatrixProduct(scores, scores.T)
        cdef const double* p = data(products)
        cdef const double* sums = p + n * (n + 1)
        for i in range(n):
            for j in range(n):
                out[i * n + j] = (p[i * (n + 1) + j] - sums[i] / m * sums[j]) * self.n_terms / m
