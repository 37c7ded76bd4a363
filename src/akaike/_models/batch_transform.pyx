"""A power transform of each of many series, with its own λ and centre.

Series that are short, or lie side by side in memory, are mapped with a lane for each.
"""
cimport cython
cimport numpy as cnp
from libc.float cimport DBL_MAX, FLT_MAX
from libc.math cimport NAN, isnan
from libc.stdint cimport uint8_t
from libc.string cimport memset

from akaike._kernels.cpu cimport prefetch, share
from akaike._kernels.power_plan cimport (
    PLAN_SIZE, RUN, Plan, Plans, Table, n_fields, plan_size, safe_octaves,
)
from akaike._kernels.stream cimport SLACK, BlockMap, Data, aligned, apply, table_of
from akaike._models.layout cimport Grid, Layout
from akaike._models.transform cimport BOX_COX, forward, inverse, prepare, standardize

import numpy as np

cnp.import_array()

cdef const Table* KERNELS = <const Table*>table_of("power")
cdef double COST = 1.5
cdef Py_ssize_t WIDEST_VECTOR = 16
cdef Py_ssize_t SHORT = 36  # a series up to this length costs less to gather than to map by itself

# Positions start … start + n − 1 of the series first … first + count − 1.
cdef struct Patch:
    Py_ssize_t first
    Py_ssize_t count
    Py_ssize_t start
    Py_ssize_t n


cdef inline Data column_of(const Grid* grid, Py_ssize_t i, Patch patch) noexcept nogil:
    cdef Data data = grid.data
    data.values, data.n = data.values + i * grid.step + patch.start * data.stride, patch.n
    return data


cdef inline Data row_of(const Grid* grid, Patch patch, Py_ssize_t j, Py_ssize_t n) noexcept nogil:
    """n values from the start of the patch's row j."""
    cdef Data data = column_of(grid, patch.first, patch)
    data.values, data.stride, data.n = data.values + j * data.stride, grid.step, n
    return data


cdef inline bint rows_adjoin(const Grid* grid, Patch patch) noexcept nogil:
    return grid.data.stride == patch.count * grid.step


cdef inline void place(Plans* plans, Py_ssize_t k, const Plan* plan) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(n_fields(plans)):
        plans.fields[j][k] = (<const double*>plan)[j]


@cython.final
cdef class Job:
    cdef Layout layout
    cdef Grid source, target
    cdef int kind
    cdef bint backward, standardized
    cdef Py_ssize_t n_strips, patch_rows
    cdef const double[::1] lambdas, centers, means, sds
    cdef uint8_t[::1] flags

    cdef inline void make_plan(self, Py_ssize_t i, Plan* plan) noexcept nogil:
        prepare(plan, self.kind, self.lambdas[i], self.centers[i])
        if self.standardized:
            standardize(plan, self.means[i], self.sds[i])

    cdef int map_series(self, Py_ssize_t i, const Data* source, const Data* target) noexcept nogil:
        cdef Py_ssize_t j
        cdef Plan plan
        if not isnan(self.lambdas[i]):
            self.make_plan(i, &plan)
            return (inverse if self.backward else forward)(&plan, source, target)
        for j in range(target.n):
            if target.dtype == cnp.NPY_FLOAT:
                (<float*>(target.values + j * target.stride))[0] = NAN
            else:
                (<double*>(target.values + j * target.stride))[0] = NAN
        return 0

    cdef bint make_plans(self, Patch patch, Py_ssize_t n, Plans* plans) noexcept nogil:
        """The patch's plans, repeated over n lanes. False if no one kernel serves them all."""
        cdef Py_ssize_t j, k, n_logs = 0, n_known = 0
        cdef double size = 1.0, ceiling = DBL_MAX
        cdef Plan plan
        if self.target.data.dtype == cnp.NPY_FLOAT:
            ceiling = FLT_MAX
        for k in range(patch.count):
            if not isnan(self.lambdas[patch.first + k]):
                if not n_known:
                    self.make_plan(patch.first + k, &plans.first)
                n_known += 1
                n_logs += self.lambdas[patch.first + k] == 0
        if not n_known or (self.kind == BOX_COX and 0 < n_logs < n_known):
            return False
        plans.first.ceiling = ceiling
        for k in range(patch.count):
            if isnan(self.lambdas[patch.first + k]):
                plan = plans.first  # a stand-in
            else:
                self.make_plan(patch.first + k, &plan)
            plan.ceiling, size = ceiling, max(size, plan_size(&plan))
            place(plans, k, &plan)
        for j in range(n_fields(plans)):
            for k in range(patch.count, n):
                plans.fields[j][k] = plans.fields[j][k - patch.count]
        for k in range(n, (n + WIDEST_VECTOR - 1) // WIDEST_VECTOR * WIDEST_VECTOR):
            place(plans, k, &plans.first)
        plans.safe = safe_octaves(size, ceiling)
        memset(plans.flags, 0, RUN)
        return True

    cdef bint map_rows(self, Patch patch, uint8_t* flags) noexcept nogil:
        """False, with nothing done, where a series at a time is the better way."""
        cdef double room[PLAN_SIZE * (RUN + 9) + RUN + SLACK]
        cdef Plans* plans = <Plans*>aligned(room)
        cdef BlockMap kernel = KERNELS.inverse_each if self.backward else KERNELS.forward_each
        cdef Py_ssize_t k, j = 0, depth = 1
        cdef bint adjoin = rows_adjoin(&self.source, patch) and rows_adjoin(&self.target, patch)
        cdef Data source, target
        cdef int met = 0
        if adjoin:
            depth = min(RUN // patch.count, patch.n)
        elif patch.count < WIDEST_VECTOR:
            return False
        if not self.make_plans(patch, depth * patch.count, plans):
            return False
        while j < patch.n:
            k = min(depth, patch.n - j) * patch.count
            source, target = row_of(&self.source, patch, j, k), row_of(&self.target, patch, j, k)
            j += depth
            # The processor does not foresee short runs that lie far apart.
            for k in range(0, 0 if adjoin or j >= patch.n else patch.count, 8):
                prefetch(source.values + self.source.data.stride + k * source.stride)
                prefetch(target.values + self.target.data.stride + k * target.stride)
            met |= apply(kernel, COST, &source, <const double*>plans, &target)
        for k in range(depth * patch.count if met else 0):
            flags[k % patch.count] |= plans.flags[k]
        return True

    cdef void map_patch(self, Patch patch) noexcept nogil:
        cdef uint8_t flags[RUN]
        cdef Data source, target
        cdef Py_ssize_t k
        cdef int met = 0
        memset(flags, 0, RUN)
        cdef bint done = self.map_rows(patch, flags)
        for k in range(patch.count):
            if not done or isnan(self.lambdas[patch.first + k]):
                source = column_of(&self.source, patch.first + k, patch)
                target = column_of(&self.target, patch.first + k, patch)
                flags[k] = self.map_series(patch.first + k, &source, &target)
            met |= flags[k]
        if met:
            with gil:  # as a lock: other threads have other rows of these series
                for k in range(patch.count):
                    self.flags[patch.first + k] |= flags[k]


cdef void map_series(void* job, Py_ssize_t first, Py_ssize_t stop, bint alone) noexcept nogil:
    cdef Data source, target
    cdef Py_ssize_t i
    for i in range(first, stop):
        source = (<Job>job).layout.part(&(<Job>job).source, i)
        target = (<Job>job).layout.part(&(<Job>job).target, i)
        source.threaded = alone
        (<Job>job).flags[i] = (<Job>job).map_series(i, &source, &target)


cdef void map_patch(Py_ssize_t index, void* job) noexcept nogil:
    cdef Py_ssize_t first = index % (<Job>job).n_strips * RUN, rows = (<Job>job).patch_rows
    cdef Py_ssize_t start = index // (<Job>job).n_strips * rows
    cdef Py_ssize_t count = min(<Py_ssize_t>RUN, (<Job>job).layout.n_series - first)
    (<Job>job).map_patch(Patch(first, count, start, min(rows, (<Job>job).layout.longest - start)))


def transform_each(Layout layout not None, int kind, numbers, values, out, bint backward):
    """Write to `out`, and return each series' flags. A λ of NaN gives NaN.

    `numbers` has a row of λ and one of centres. After rows of means and sds, the output is
    (z − mean) / sd.
    """
    cdef Job job = Job()
    job.layout, job.kind, job.backward = layout, kind, backward
    job.source = layout.grid(values)
    job.target = layout.grid(out)
    job.lambdas, job.centers, job.standardized = numbers[0], numbers[1], len(numbers) > 2
    if job.standardized:
        job.means, job.sds = numbers[2], numbers[3]
    if len(job.lambdas) != layout.n_series:
        raise ValueError(f"there are {layout.n_series} columns, but {len(job.lambdas)} transforms")
    job.flags = flags = np.zeros(layout.n_series, np.uint8)
    cdef bint brief = layout.starts is None and 0 < layout.longest <= SHORT < layout.n_series
    if not brief and layout.tile_of(&job.target, 1) == 1:
        layout.run(map_series, <void*>job, COST, 1, None)
        return flags
    job.n_strips = (layout.n_series + RUN - 1) // RUN
    job.patch_rows = max(1024, 65536 // layout.n_series)
    cdef Py_ssize_t n_bands = (layout.longest + job.patch_rows - 1) // job.patch_rows
    with nogil:
        share(map_patch, <void*>job, job.n_strips * n_bands, COST * layout.total)
    return flags
