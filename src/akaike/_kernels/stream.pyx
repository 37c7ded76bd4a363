"""Blocks, segments and threads: how every kernel meets its data."""
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.math cimport INFINITY, isfinite

from akaike._kernels.cpu cimport share

from akaike._kernels import load

cnp.import_array()

# A segment is one thread's task: a run of whole blocks.
cdef enum:
    MAX_SEGMENTS = 64
    MIN_SEGMENT_BLOCKS = 16

cdef dict KERNELS = {}
cdef const Converters* CONVERT = <const Converters*>table_of("convert")

cdef struct Job:
    const Data* data
    const double* consts
    Py_ssize_t length   # of a segment
    const Kernel* kernel
    double* sums        # MAX_SUMS for each segment
    BlockMap map
    const Data* out
    int* flags          # one for each segment


cdef Data view(object array) noexcept:
    cdef cnp.ndarray a = <cnp.ndarray>array
    return Data(
        cnp.PyArray_BYTES(a), cnp.PyArray_DIM(a, 0), cnp.PyArray_STRIDE(a, 0),
        cnp.PyArray_TYPE(a), NULL, True, NULL, NULL,
    )


cdef inline bint is_plain(const Data* data) noexcept nogil:
    return data.dtype == cnp.NPY_DOUBLE and data.stride == sizeof(double)


cdef const double* read(
    const Data* data, Py_ssize_t first, Py_ssize_t n, double* buffer
) noexcept nogil:
    if is_plain(data):
        return <const double*>data.values + first
    CONVERT.read(data, first, n, buffer)
    return buffer


cdef inline Py_ssize_t split(Job* job) noexcept nogil:
    """Sets the length of a segment, and returns their number."""
    cdef Py_ssize_t n = job.data.n
    job.length = BLOCK * max(<Py_ssize_t>MIN_SEGMENT_BLOCKS, n // (BLOCK * MAX_SEGMENTS) + 1)
    return (n + job.length - 1) // job.length


cdef struct Totals:
    double sums[MAX_SUMS]
    double errors[MAX_SUMS]


cdef inline void clear(Totals* totals, const Kernel* kernel) noexcept nogil:
    cdef int j
    for j in range(kernel.n_out):
        totals.sums[j] = INFINITY if j < kernel.n_min else 0.0
        totals.errors[j] = 0.0


cdef inline void add(Totals* totals, const Kernel* kernel, const double* part) noexcept nogil:
    cdef int j
    cdef double new, taken
    for j in range(kernel.n_min):
        totals.sums[j] = min(totals.sums[j], part[j])
    for j in range(kernel.n_min, kernel.n_out):
        # Knuth's two-sum keeps what each addition rounds away.
        new = totals.sums[j] + part[j]
        taken = new - totals.sums[j]
        totals.errors[j] += (totals.sums[j] - (new - taken)) + (part[j] - taken)
        totals.sums[j] = new


cdef inline void settle(const Totals* totals, const Kernel* kernel, double* out) noexcept nogil:
    cdef int j
    for j in range(kernel.n_out):
        out[j] = totals.sums[j] + (totals.errors[j] if isfinite(totals.errors[j]) else 0.0)


cdef inline void sum_block(
    const Kernel* kernel, const Data* data, Py_ssize_t first, const double* consts, double* out
) noexcept nogil:
    cdef double buffer[BLOCK]
    cdef Block block
    block.first = first
    block.n = min(<Py_ssize_t>BLOCK, data.n - first)
    block.x = read(data, first, block.n, buffer)
    block.w = data.weights + first if data.weights else NULL
    kernel.sum(&block, consts, out)


cdef void sum_segment(Py_ssize_t index, void* context) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef Py_ssize_t first = index * job.length, stop = min(job.data.n, first + job.length)
    cdef double part[MAX_SUMS]
    cdef Totals totals
    clear(&totals, job.kernel)
    while first < stop:
        sum_block(job.kernel, job.data, first, job.consts, part)
        add(&totals, job.kernel, part)
        first += BLOCK
    settle(&totals, job.kernel, job.sums + index * MAX_SUMS)


cdef void reduce_segments(
    const Kernel* kernel, const Data* data, const double* consts, double* out
) noexcept nogil:
    cdef double sums[MAX_SEGMENTS * MAX_SUMS]
    cdef Totals totals
    cdef Job job
    job.data, job.consts, job.kernel, job.sums = data, consts, kernel, &sums[0]
    cdef Py_ssize_t i, n_segments = split(&job)
    share(sum_segment, &job, n_segments, data.threaded * kernel.cost * data.n)
    clear(&totals, kernel)
    for i in range(n_segments):
        add(&totals, kernel, sums + i * MAX_SUMS)
    settle(&totals, kernel, out)


cdef void reduce(
    const Kernel* kernel, const Data* data, const double* consts, double* out
) noexcept nogil:
    if data.remote:
        data.remote(kernel, consts, out, data.context)
    elif 0 < data.n <= BLOCK:
        sum_block(kernel, data, 0, consts, out)
    else:
        reduce_segments(kernel, data, consts, out)


cdef void map_segment(Py_ssize_t index, void* context) noexcept nogil:
    cdef const Job* job = <const Job*>context
    cdef Py_ssize_t n, first = index * job.length, stop = min(job.data.n, first + job.length)
    cdef double buffer[BLOCK]
    cdef const double* x
    cdef int flags = 0
    while first < stop:
        n = min(<Py_ssize_t>BLOCK, stop - first)
        x = read(job.data, first, n, buffer)
        if is_plain(job.out):
            flags |= job.map(x, <double*>job.out.values + first, n, job.consts)
        else:
            flags |= job.map(x, buffer, n, job.consts)
            CONVERT.write(job.out, first, n, buffer)
        first += n
    job.flags[index] = flags


cdef int apply(
    BlockMap kernel, double cost, const Data* data, const double* consts, const Data* out
) noexcept nogil:
    cdef int flags[MAX_SEGMENTS]
    cdef int combined = 0
    cdef Job job
    job.data, job.consts, job.map, job.out, job.flags = data, consts, kernel, out, &flags[0]
    cdef Py_ssize_t i, n_segments = split(&job)
    share(map_segment, &job, n_segments, data.threaded * cost * data.n)
    for i in range(n_segments):
        combined |= flags[i]
    return combined


cdef void register(const Kernel* kernel):
    KERNELS[kernel.name.decode()] = <size_t>kernel


cdef const void* table_of(str topic) except NULL:
    return PyCapsule_GetPointer(load(topic).TABLE, NULL)


def reduce_by_name(str name, bytes consts, cnp.ndarray values, cnp.ndarray weights=None):
    """A kernel's sums over one chunk, from `as_array`, of data that is spread over processes."""
    load(name.partition(".")[0])
    cdef const Kernel* kernel = <const Kernel*><size_t>KERNELS[name]
    cdef const double* constants = <const double*><const char*>consts
    cdef double out[MAX_SUMS]
    cdef Data data = view(values)
    data.threaded = False
    if weights is not None:
        data.weights = <const double*>cnp.PyArray_DATA(weights)
    with nogil:
        reduce(kernel, &data, constants, out)
    return [out[j] for j in range(kernel.n_out)]
