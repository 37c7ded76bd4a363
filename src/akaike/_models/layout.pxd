cimport cython
from libc.stdint cimport int64_t

from akaike._kernels.stream cimport Data


# An array that a Layout divides. `values` is NULL where there is none.
cdef struct Grid:
    Data data           # the first row, or the whole of a one-dimensional array
    Py_ssize_t step     # in bytes, from one row to the next

# Positions start … start + n − 1 of the series first … first + count − 1, a series after another.
cdef struct Tile:
    double* values
    Py_ssize_t first
    Py_ssize_t count
    Py_ssize_t start
    Py_ssize_t n

# Work on the series first … stop − 1, which may use threads of its own if it is `alone`.
ctypedef void (*Work)(void* context, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil


@cython.final
cdef class Layout:
    cdef readonly Py_ssize_t n_series, longest, total
    cdef readonly object starts, stops
    cdef const int64_t* start_at
    cdef const int64_t* stop_at

    cdef Grid grid(self, object array) except *

    cdef inline Py_ssize_t length(self, Py_ssize_t i) noexcept nogil:
        return self.stop_at[i] - self.start_at[i] if self.start_at else self.longest

    cdef inline Data part(self, const Grid* grid, Py_ssize_t i) noexcept nogil:
        cdef Data data = grid.data
        data.values += self.start_at[i] * data.stride if self.start_at else i * grid.step
        data.n = self.length(i)
        return data

    # How many series to copy n values of at once, as they share cache lines; 1 if they do not.
    cdef Py_ssize_t tile_of(self, const Grid* grid, Py_ssize_t n) noexcept
    # Copies from a 2-D grid to a tile.
    cdef void read_tile(self, const Grid* grid, Tile tile) noexcept nogil
    # Does the work for every series, if it can at least `tile` at a time. `cost` is roughly in
    # nanoseconds a value.
    cdef run(self, Work work, void* context, double cost, Py_ssize_t tile, object progress)


# Values first … first + n − 1, as float64.
cdef void copy_values(const Data* data, Py_ssize_t first, Py_ssize_t n, double* out) noexcept nogil
