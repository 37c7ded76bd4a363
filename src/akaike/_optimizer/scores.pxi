# The differences that give a log-likelihood's gradient give each observation's score s as well.
# Σ s sᵀ estimates the information (Berndt, Hall, Hall and Hausman), at no cost in evaluations.

cdef enum:
    RUN = 32                # neighbouring terms that are kept together
    FEWEST_TERMS = 1 << 11
    MOST_KEPT = 1 << 18
    BLOCK = 256             # terms whose scores are multiplied while they are in the cache


cdef double add_products(const double* a, const double* b, Py_ssize_t n) noexcept:
    """Σ a b. For a few parameters, BLAS spends longer on packing the scores than this takes."""
    cdef double[8] lanes = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t i, k
    for i in range(n // 8):
        for k in range(8):
            lanes[k] += a[8 * i + k] * b[8 * i + k]
    for k in range(n & 7):
        lanes[k] += a[n - 1 - k] * b[n - 1 - k]
    return add(lanes, 8)


@cython.final
cdef class Scores:
    """An even spread of the terms, from the last few evaluations."""

    cdef Py_ssize_t n, n_terms, kept, slots, count
    cdef vector[double] points, terms
    cdef vector[Py_ssize_t] runs    # where each starts

    def __cinit__(self, Py_ssize_t n, Py_ssize_t n_terms):
        self.n, self.n_terms, self.slots = n, n_terms, 2 * n + 5
        # A small share of many terms, so that keeping them costs little beside computing them.
        cdef Py_ssize_t share = min(n_terms // 8, MOST_KEPT // self.slots), fewest = FEWEST_TERMS
        self.kept = min(max(share, fewest, 20 * n) // RUN * RUN, n_terms)
        self.points.resize(self.slots * n)
        self.terms.resize(self.slots * self.kept)
        cdef Py_ssize_t run, runs = self.kept // RUN
        for run in range(runs if self.kept < n_terms else 0):
            self.runs.push_back(run * n_terms // runs)

    cdef void record(self, const double* x, const double* terms) noexcept:
        cdef Py_ssize_t run, slot = self.count % self.slots
        cdef double* kept = self.terms.data() + slot * self.kept
        memcpy(&self.points[slot * self.n], x, self.n * sizeof(double))
        if self.kept == self.n_terms:
            memcpy(kept, terms, self.kept * sizeof(double))
        else:
            for run in range(self.kept // RUN):
                memcpy(kept + run * RUN, terms + self.runs[run], RUN * sizeof(double))
        self.count += 1

    cdef Py_ssize_t find(self, const double* x, Py_ssize_t axis) noexcept:
        """The slot of a point that differs from x on this axis alone (on none for −1); or −1."""
        cdef Py_ssize_t i, slot, age
        for age in range(min(self.count, self.slots)):
            slot = (self.count - 1 - age) % self.slots
            for i in range(self.n):
                if (self.points[slot * self.n + i] == x[i]) == (i == axis):
                    break
            else:
                return slot
        return -1

    cdef void information(self, const double* x, double* out) except *:
        """n times the covariance of the scores at x; NaN for a parameter that has none."""
        cdef Py_ssize_t i, j, slot, size, first = 0, n = self.n, m = self.kept
        cdef Py_ssize_t centre = self.find(x, -1)
        cdef vector[double] changes = vector[double](n * BLOCK), sums = vector[double](n)
        cdef vector[double] steps = vector[double](n)
        cdef vector[Py_ssize_t] slots = vector[Py_ssize_t](n)
        cdef const double* before
        cdef const double* after
        cdef double* row
        for j in range(n):
            slot = self.find(x, j) if centre >= 0 else -1
            slots[j] = max(slot, 0)
            steps[j] = self.points[slot * n + j] - x[j] if slot >= 0 else NAN
            for i in range(j + 1):
                out[j * n + i] = 0
        while first < m:
            size = min(m - first, <Py_ssize_t>BLOCK)
            before = &self.terms[max(centre, 0) * m + first]
            for j in range(n):
                row, after = &changes[j * BLOCK], &self.terms[slots[j] * m + first]
                for i in range(size):
                    row[i] = after[i] - before[i]
                sums[j] += add(row, size)
                for i in range(j + 1):
                    out[j * n + i] += add_products(row, &changes[i * BLOCK], size)
            first += size
        for j in range(n):
            for i in range(j + 1):
                out[j * n + i] -= sums[i] / m * sums[j]
                out[j * n + i] *= self.n_terms / (m * steps[i]) / steps[j]
                out[i * n + j] = out[j * n + i]
