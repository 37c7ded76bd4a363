"""A power transform of each of many series, with its own λ and centre."""
cimport numpy as cnp
from libc.math cimport NAN, isnan
from libc.stdlib cimport free, malloc

from akaike._kernels.power_plan cimport Plan
from akaike._kernels.stream cimport Data, contiguous
from akaike._models.layout cimport Grid, Layout, Tile
from akaike._models.transform cimport forward, inverse, prepare

import numpy as np

cnp.import_array()

cdef double COST = 2.0
cdef Py_ssize_t LONGEST_TILE = 248


cdef class Job:
    cdef Layout layout
    cdef Grid source, target
    cdef int kind
    cdef bint backward
    cdef Py_ssize_t tile
    cdef const double[::1] lambdas, centers
    cdef unsigned char[::1] flags

    cdef void map_range(self, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil:
        cdef Py_ssize_t i, n = min(self.layout.longest, LONGEST_TILE)
        cdef Py_ssize_t count = min(self.tile, stop - first)
        cdef double* buffer = <double*>malloc(count * n * sizeof(double)) if count > 1 else NULL
        cdef Data source, target
        if buffer:
            while first < stop:
                self.map_in_tiles(Tile(buffer, first, min(count, stop - first), 0, n))
                first += count
            free(buffer)
            return
        for i in range(first, stop):
            source = self.layout.part(&self.source, i)
            target = self.layout.part(&self.target, i)
            source.threaded = alone
            self.map(i, &source, &target)

    cdef void map_in_tiles(self, Tile tile) noexcept nogil:
        cdef Py_ssize_t k
        cdef Data part
        while tile.n:
            self.layout.read_tile(&self.source, tile)
            for k in range(tile.count):
                part = contiguous(tile.values + k * tile.n, tile.n)
                self.map(tile.first + k, &part, &part)
            self.layout.write_tile(&self.target, tile)
            tile.start += tile.n
            tile.n = min(tile.n, self.layout.longest - tile.start)

    cdef void map(self, Py_ssize_t i, const Data* source, const Data* target) noexcept nogil:
        cdef Py_ssize_t j
        cdef Plan plan
        if isnan(self.lambdas[i]):
            for j in range(target.n):
                (<double*>(target.values + j * target.stride))[0] = NAN
            return
        prepare(&plan, self.kind, self.lambdas[i], self.centers[i])
        self.flags[i] |= (
            inverse(&plan, source, target) if self.backward else forward(&plan, source, target)
        )


cdef void map_some(void* job, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil:
    (<Job>job).map_range(first, stop, alone)


def transform_each(Layout layout not None, int kind, lambdas, centers, values, out, bint backward):
    """Write to float64 `out`, and return each series' flags. A λ of NaN gives NaN."""
    cdef Job job = Job()
    job.layout, job.kind, job.backward = layout, kind, backward
    job.source = layout.grid(values)
    job.target = layout.grid(out)
    job.lambdas, job.centers = lambdas, centers
    job.flags = flags = np.zeros(layout.n_series, np.uint8)
    job.tile = layout.tile_of(&job.target, min(layout.longest, LONGEST_TILE))
    layout.run(map_some, <void*>job, COST, job.tile, None)
    return flags
