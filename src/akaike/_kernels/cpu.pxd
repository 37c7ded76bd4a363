ctypedef void (*Task)(Py_ssize_t index, void* context) noexcept nogil

# Runs tasks 0 … n_tasks − 1 in any order, on as many threads as `nanoseconds` of work pays for.
cdef void share(Task task, void* context, Py_ssize_t n_tasks, double nanoseconds) noexcept nogil

cdef extern from * nogil:
    """
    #if defined(__GNUC__)
    #define akaike_prefetch(address) __builtin_prefetch(address)
    #else
    #define akaike_prefetch(address)
    #endif
    """
    void prefetch "akaike_prefetch"(const void* address)
