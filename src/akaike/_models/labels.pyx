"""From a label for each row to the rows of each label, in linear time."""
cimport cython
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.string cimport string
from libcpp.vector cimport vector

from akaike._models.arrow cimport Array, Schema, Stream, text_at

import numpy as np

cnp.import_array()

cdef extern from * nogil:
    """
    #if defined(__GNUC__)
    #define akaike_prefetch(address) __builtin_prefetch(address)
    #else
    #define akaike_prefetch(address)
    #endif
    """
    void prefetch "akaike_prefetch"(const void* address)

cdef Py_ssize_t AHEAD = 32  # rows

ctypedef fused item:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

cdef struct Label:
    uint64_t digest
    uint64_t head       # its first word, if it is longer than one
    Py_ssize_t start    # of its bytes, in `Numbering.texts`
    Py_ssize_t size


cdef inline uint64_t word_at(const char* text) noexcept nogil:
    cdef uint64_t word = 0
    memcpy(&word, text, 8)
    return word


cdef inline uint64_t stir(uint64_t word) noexcept nogil:
    """Its highest bits choose a slot: they keep consecutive integers evenly apart."""
    return (word ^ (word >> 32)) * 0x9E3779B97F4A7C15ULL


cdef inline uint64_t digest_of(const char* text, Py_ssize_t size) noexcept nogil:
    """`stir` is one to one, so texts of one size up to eight are equal if their digests are."""
    cdef uint64_t digest = 0
    cdef Py_ssize_t at = 0
    if size < 8:
        for at in range(size):
            digest = digest << 8 | <unsigned char>text[at]
        return stir(digest)
    while at + 8 < size:
        digest = stir(digest + word_at(text + at))
        at += 8
    return stir(digest + word_at(text + size - 8))


@cython.final
cdef class Numbering:
    """A hash table that gives strings of bytes their codes, in order of appearance."""

    cdef vector[int32_t] slots      # codes, or −1
    cdef int shift
    cdef vector[Label] labels       # by code
    cdef vector[int64_t] firsts     # each code's first row
    cdef string texts

    def __init__(self):
        self.slots.assign(4096, -1)
        self.shift = 64 - 12

    cdef inline int32_t code(
        self, const char* text, Py_ssize_t size, bint by_digest, Py_ssize_t row
    ) except -1 nogil:
        """`by_digest` promises that equal digests mean equal texts."""
        cdef uint64_t digest = digest_of(text, size)
        cdef size_t at = digest >> self.shift
        cdef const Label* label
        while self.slots[at] >= 0:
            label = &self.labels[self.slots[at]]
            if label.digest == digest and (by_digest or self.matches(label, text, size)):
                return self.slots[at]
            at = (at + 1) & (self.slots.size() - 1)
        return self.add(digest, text, size, row)

    cdef inline bint matches(
        self, const Label* label, const char* text, Py_ssize_t size
    ) noexcept nogil:
        """For a text with the label's digest, which settles the last eight bytes."""
        cdef Py_ssize_t at = 8
        if label.size != size or (size > 8 and label.head != word_at(text)):
            return False
        while at + 8 < size:
            if word_at(self.texts.data() + label.start + at) != word_at(text + at):
                return False
            at += 8
        return True

    cdef int32_t add(
        self, uint64_t digest, const char* text, Py_ssize_t size, Py_ssize_t row
    ) except -1 nogil:
        cdef int32_t earlier, code = <int32_t>self.labels.size()
        if code == INT32_MAX:
            raise ValueError("groups must have fewer than 2**31 distinct labels")
        cdef uint64_t head = word_at(text) if size > 8 else 0
        self.labels.push_back(Label(digest, head, self.texts.size(), size))
        self.firsts.push_back(row)
        self.texts.append(text, size)
        if 8 * self.labels.size() > self.slots.size():
            self.slots.assign(2 * self.slots.size(), -1)
            self.shift -= 1
            for earlier in range(code):
                self.seat(earlier)
        self.seat(code)
        return code

    cdef void seat(self, int32_t code) noexcept nogil:
        cdef size_t at = self.labels[code].digest >> self.shift
        while self.slots[at] >= 0:
            at = (at + 1) & (self.slots.size() - 1)
        self.slots[at] = code


def number_items(cnp.ndarray labels):
    """A code for each item, by its bytes and in order of appearance; and each code's first row."""
    cdef Py_ssize_t i, n = len(labels), size = cnp.PyArray_ITEMSIZE(labels)
    cdef Py_ssize_t stride = cnp.PyArray_STRIDE(labels, 0)
    cdef const char* items = cnp.PyArray_BYTES(labels)
    cdef int32_t[::1] codes = np.empty(n, np.int32)
    cdef Numbering numbering = Numbering()
    with nogil:
        for i in range(n):
            # A constant size lets the compiler unroll the usual case.
            if size == 8:
                codes[i] = numbering.code(items + i * stride, 8, True, i)
            else:
                codes[i] = numbering.code(items + i * stride, size, size < 8, i)
    return codes.base, np.array(numbering.firsts, np.int64)


def number_texts(column):
    """The codes of an Arrow column, and each code's text; None unless every row is text."""
    capsule = column.__arrow_c_stream__()
    cdef Stream* stream = <Stream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
    cdef Schema schema
    cdef Array chunk
    if stream.get_schema(stream, &schema):
        return None
    cdef bytes form = schema.format
    schema.release(&schema)
    if form not in (b"u", b"U", b"vu"):
        return None
    cdef int32_t[::1] codes = np.empty(len(column), np.int32)
    cdef Numbering numbering = Numbering()
    cdef Py_ssize_t done = 0
    while stream.get_next(stream, &chunk) == 0 and chunk.release:
        try:
            if chunk.null_count or chunk.length > codes.shape[0] - done:
                return None
            number_chunk(numbering, &chunk, form[0], codes[done:])
            done += chunk.length
        finally:
            chunk.release(&chunk)
    cdef const char* texts = numbering.texts.data()
    labels = [texts[label.start:label.start + label.size].decode() for label in numbering.labels]
    return (codes.base, np.array(labels, object)) if done == codes.shape[0] else None


cdef int number_chunk(
    Numbering numbering, const Array* chunk, char form, int32_t[::1] codes
) except -1:
    cdef const char* text
    cdef Py_ssize_t i, size = 0
    with nogil:
        for i in range(chunk.length):
            text = text_at(chunk, form, i, &size)
            codes[i] = numbering.code(text, size, False, i)
    return 0


def number_objects(list labels):
    """As `number_items`, for hashable objects."""
    cdef int32_t[::1] codes = np.empty(len(labels), np.int32)
    cdef dict seen = {}
    cdef list firsts = []
    cdef Py_ssize_t i
    for i in range(len(labels)):
        if i and labels[i] is labels[i - 1]:
            codes[i] = codes[i - 1]
            continue
        code = seen.get(labels[i])
        if code is None:
            code = seen[labels[i]] = len(firsts)
            firsts.append(i)
        codes[i] = code
    return codes.base, np.array(firsts, np.int64)


def runs_of(const int32_t[::1] codes, Py_ssize_t n_codes):
    """Where each code's rows start and stop, and whether that is only once they are collected."""
    cdef int64_t[::1] starts = np.zeros(n_codes, np.int64), stops = np.zeros(n_codes, np.int64)
    cdef Py_ssize_t i = 0, code, n = codes.shape[0], passed = 0
    with nogil:
        while i < n and stops[codes[i]] == 0:
            code = codes[i]
            starts[code] = i
            while i < n and codes[i] == code:
                i += 1
            stops[code] = i
    if i == n:
        return starts.base, stops.base, False
    with nogil:
        stops[:] = 0
        for i in range(n):
            stops[codes[i]] += 1
        for code in range(n_codes):
            starts[code] = passed
            passed += stops[code]
            stops[code] = passed
    return starts.base, stops.base, True


cdef void move(
    const item* source, Py_ssize_t step, item* out, const int32_t* codes, int64_t* places,
    Py_ssize_t n, bint back,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef int64_t place
    for i in range(n):
        place = places[codes[min(i + AHEAD, n - 1)]]
        prefetch(source + place * step if back else out + place)
        place = places[codes[i]]
        places[codes[i]] = place + 1
        if back:
            out[i] = source[place * step]
        else:
            out[place] = source[i * step]


@cython.final
cdef class Interleaving:
    """Rows that are not in one run for each code. `starts` is from `runs_of`."""

    cdef const int32_t[::1] codes
    cdef object starts

    def __init__(self, codes, starts):
        self.codes, self.starts = codes, starts

    def collect(self, array):
        """A copy of an array from `as_array`, with each code's rows together and in their order."""
        return self.moved(array, False)

    def disperse(self, array):
        """Undoes `collect`."""
        return self.moved(array, True)

    cdef moved(self, cnp.ndarray array, bint back):
        cdef Py_ssize_t n = self.codes.shape[0], size = cnp.PyArray_ITEMSIZE(array)
        if cnp.PyArray_STRIDE(array, 0) % size:
            array = array.copy()
        cdef Py_ssize_t step = cnp.PyArray_STRIDE(array, 0) // size
        cdef cnp.ndarray result = np.empty(n, array.dtype)
        cdef int64_t[::1] next_places = self.starts.copy()
        cdef int64_t* places = &next_places[0]
        cdef const int32_t* codes = &self.codes[0]
        cdef void* source = cnp.PyArray_DATA(array)
        cdef void* out = cnp.PyArray_DATA(result)
        with nogil:
            if size == 8:
                move(<uint64_t*>source, step, <uint64_t*>out, codes, places, n, back)
            elif size == 4:
                move(<uint32_t*>source, step, <uint32_t*>out, codes, places, n, back)
            elif size == 2:
                move(<uint16_t*>source, step, <uint16_t*>out, codes, places, n, back)
            else:
                move(<uint8_t*>source, step, <uint8_t*>out, codes, places, n, back)
        return result
