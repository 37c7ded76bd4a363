# The structures of Arrow's C stream interface, whose layout is fixed for all time.
from libc.stdint cimport int32_t, int64_t


cdef struct Schema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags
    int64_t n_children
    Schema** children
    Schema* dictionary
    void (*release)(Schema*) noexcept
    void* private_data

cdef struct Array:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    const void** buffers
    Array** children
    Array* dictionary
    void (*release)(Array*) noexcept
    void* private_data

cdef struct Stream:
    int (*get_schema)(Stream*, Schema*) noexcept
    int (*get_next)(Stream*, Array*) noexcept
    const char* (*get_last_error)(Stream*) noexcept
    void (*release)(Stream*) noexcept
    void* private_data

# A row of a string view. Up to 12 bytes of text lie in place, from `prefix` on.
cdef struct View:
    int32_t size
    int32_t prefix
    int32_t buffer
    int32_t offset


cdef inline const char* text_at(
    const Array* array, char form, int64_t row, Py_ssize_t* size
) noexcept nogil:
    """`form` is the first letter of the format: "u", "U" for 64-bit offsets, or "vu" for views."""
    cdef const View* view
    cdef int64_t start
    row += array.offset
    if form == b"v":
        view = <const View*>array.buffers[1] + row
        size[0] = view.size
        if view.size <= 12:
            return <const char*>view + sizeof(int32_t)
        return <const char*>array.buffers[2 + view.buffer] + view.offset
    if form == b"U":
        start = (<const int64_t*>array.buffers[1])[row]
        size[0] = (<const int64_t*>array.buffers[1])[row + 1] - start
    else:
        start = (<const int32_t*>array.buffers[1])[row]
        size[0] = (<const int32_t*>array.buffers[1])[row + 1] - start
    return <const char*>array.buffers[2] + start
