# The one reduction and the one map: they feed data of any layout to kernels, a block at a time.

cdef enum:
    BLOCK = 2048
    MAX_SUMS = 64
    SLACK = 8   # the spare values that `aligned` needs

# Up to BLOCK contiguous values, from position `first` of the data. `w` is NULL without weights.
cdef struct Block:
    const double* x
    const double* w
    Py_ssize_t n
    Py_ssize_t first

ctypedef void (*BlockSum)(const Block* block, const double* consts, double* out) noexcept nogil
# n is at most BLOCK, and `out` may be `x`. The flags that it returns are or-ed over the blocks.
ctypedef int (*BlockMap)(
    const double* x, double* out, Py_ssize_t n, const double* consts
) noexcept nogil

cdef struct Kernel:
    const char* name    # "topic.…", by which another process finds it
    BlockSum sum
    int n_consts
    int n_out           # at most MAX_SUMS
    int n_min           # the first n_min outputs combine by minimum, and the rest by sum
    double cost         # roughly, nanoseconds a value; it decides whether threads pay

ctypedef void (*Remote)(
    const Kernel* kernel, const double* consts, double* out, void* context
) noexcept nogil

cdef struct Data:
    const char* values
    Py_ssize_t n
    Py_ssize_t stride       # in bytes
    int dtype               # a NumPy type number: float64, float32, bool or any integer
    const double* weights   # positive and contiguous, or NULL
    bint threaded           # false where the caller already shares work among threads
    Remote remote           # if set, `reduce` asks it, and `values` are only a few stand-ins
    void* context

# What the topic `convert` exports: values first … first + n − 1, to or from a buffer.
cdef struct Converters:
    void (*read)(const Data* data, Py_ssize_t first, Py_ssize_t n, double* buffer) noexcept nogil
    void (*write)(const Data* out, Py_ssize_t first, Py_ssize_t n, const double* z) noexcept nogil

# What the first pass over the data tells.
cdef struct Summary:
    bint finite         # and in range; if false, only `total` and the fingerprint are meaningful
    double total        # the number of values, or the sum of their weights
    double low
    double high
    double mean
    double mean_error   # the mean is mean + mean_error, to more than double precision
    double sd           # with divisor `total`
    unsigned long long fingerprint

cdef inline Data contiguous(const double* x, Py_ssize_t n) noexcept nogil:
    # 12 is NPY_DOUBLE.
    return Data(<const char*>x, n, sizeof(double), 12, NULL, False, NULL, NULL)

# The next cache line. A vector that lies across two takes twice as long to move.
cdef inline double* aligned(double* room) noexcept nogil:
    return <double*>((<size_t>room + 63) & ~<size_t>63)

# Views a one-dimensional array from `as_array`, which the caller keeps alive.
cdef Data view(object array) noexcept

# Values first … first + n − 1 as float64: the data's own memory if it can be, else `buffer`.
cdef const double* read(
    const Data* data, Py_ssize_t first, Py_ssize_t n, double* buffer
) noexcept nogil

# Sums the kernel over the data. The order of the additions depends on n alone.
cdef void reduce(
    const Kernel* kernel, const Data* data, const double* consts, double* out
) noexcept nogil

# Writes the map of `data` to `out`, which is float64 or float32 and as long.
cdef int apply(
    BlockMap kernel, double cost, const Data* data, const double* consts, const Data* out
) noexcept nogil

# Makes a kernel with static storage known to `reduce_by_name`.
cdef void register(const Kernel* kernel)

# The struct that a topic's module exports as the capsule `TABLE`.
cdef const void* table_of(str topic) except NULL
