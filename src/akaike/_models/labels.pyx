"""From a label for each row, of which there is at least one, to the rows of each label."""
cimport cython
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.ref cimport PyObject
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.algorithm cimport sort
from libcpp.string cimport string
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from akaike._kernels.cpu cimport prefetch
from akaike._models.arrow cimport Array, Schema, Stream, text_at

import numpy as np

cnp.import_array()

cdef enum:
    AHEAD = 32  # rows whose memory is fetched while others are handled

ctypedef fused item:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

cdef struct Text:
    const char* start
    Py_ssize_t size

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
cdef class Texts:
    """Sorted labels, which become Python strings only if they are made an array."""

    cdef vector[Label] labels
    cdef string bytes
    cdef Py_ssize_t[::1] order

    def __len__(self):
        return self.labels.size()

    def __array__(self, dtype=None, copy=None):
        cdef object[::1] texts = np.empty(self.labels.size(), object)
        cdef Py_ssize_t i
        cdef Label label
        for i in range(texts.shape[0]):
            label = self.labels[self.order[i]]
            texts[i] = self.bytes.data()[label.start:label.start + label.size].decode()
        return texts.base


@cython.final
cdef class Numbering:
    """A hash table that gives strings of bytes their codes, in order of appearance."""

    cdef vector[int32_t] slots      # codes, or −1
    cdef int shift
    cdef vector[Label] labels       # by code
    cdef vector[int64_t] firsts     # each code's first row
    cdef string texts

    def __init__(self, Py_ssize_t n_rows):
        # Memory costs nothing until it is touched, whereas growing copies it.
        self.labels.reserve(min(n_rows, 1 << 16))
        self.texts.reserve(min(16 * n_rows, 1 << 20))
        self.slots.assign(4096, -1)
        self.shift = 64 - 12

    cdef int code_rows(
        self, const Text* rows, Py_ssize_t first, Py_ssize_t n, int32_t* codes
    ) except -1 nogil:
        """Codes the rows first … first + n − 1, which are at most AHEAD."""
        cdef uint64_t digests[AHEAD]
        cdef Py_ssize_t i
        cdef int32_t code
        for i in range(n):
            digests[i] = digest_of(rows[i].start, rows[i].size)
            prefetch(&self.slots[digests[i] >> self.shift])
        for i in range(n):
            code = self.slots[digests[i] >> self.shift]
            prefetch(self.labels.data() + max(code, 0))
        for i in range(n):
            codes[first + i] = self.code(digests[i], rows[i].start, rows[i].size, False, first + i)
        return 0

    cdef inline int32_t code(
        self, uint64_t digest, const char* text, Py_ssize_t size, bint by_digest, Py_ssize_t row
    ) except -1 nogil:
        """`by_digest` promises that equal digests mean equal texts."""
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
        # A sparse table spares collisions, until it outgrows the cache.
        if (8 if self.slots.size() < 1 << 18 else 4) * self.labels.size() > self.slots.size():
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

    cdef object in_order(self):
        """The codes in the order of their texts, which UTF-8 keeps."""
        cdef const char* texts = self.texts.data()
        cdef Py_ssize_t code, at, n = self.labels.size(), shared = self.labels[0].size
        cdef uint64_t[::1] keys = np.zeros(n, np.uint64)
        cdef Label label
        for code in range(n):
            label, at = self.labels[code], 0
            while at < min(shared, label.size) and texts[label.start + at] == texts[at]:
                at += 1
            shared = at
        # Past what all texts share, eight bytes settle the order of most.
        for code in range(n):
            label = self.labels[code]
            for at in range(min(label.size - shared, 8)):
                keys[code] |= <uint64_t><uint8_t>texts[label.start + shared + at] << 8 * (7 - at)
        cdef Py_ssize_t[::1] order = keys.base.argsort()
        cdef Py_ssize_t first = 0
        for at in range(1, n + 1):
            if at == n or keys[order[at]] != keys[order[first]]:
                if at - first > 1:
                    self.sort_fully(&order[first], at - first)
                first = at
        return order.base

    cdef tuple sorted_texts(self, int32_t[::1] codes):
        """The codes, changed to follow the order of their texts, and those texts."""
        cdef Py_ssize_t[::1] order = self.in_order()
        cdef int32_t[::1] ranks = np.empty(order.shape[0], np.int32)
        cdef Texts texts = Texts()
        cdef Py_ssize_t i
        for i in range(order.shape[0]):
            ranks[order[i]] = i
        for i in range(codes.shape[0]):
            codes[i] = ranks[codes[i]]
        texts.order = order
        texts.labels.swap(self.labels)
        texts.bytes.swap(self.texts)
        return codes.base, texts

    cdef int sort_fully(self, Py_ssize_t* codes, Py_ssize_t n) except -1:
        cdef vector[pair[string, Py_ssize_t]] ties
        cdef Py_ssize_t i
        cdef const Label* label
        ties.resize(n)
        for i in range(n):
            label = &self.labels[codes[i]]
            ties[i].first, ties[i].second = self.texts.substr(label.start, label.size), codes[i]
        sort(ties.begin(), ties.end())
        for i in range(n):
            codes[i] = ties[i].second
        return 0


def number_items(cnp.ndarray labels):
    """A code for each item, by its bytes and in order of appearance; and each code's first row."""
    cdef Py_ssize_t i, n = len(labels), size = cnp.PyArray_ITEMSIZE(labels)
    cdef Py_ssize_t stride = cnp.PyArray_STRIDE(labels, 0)
    cdef const char* items = cnp.PyArray_BYTES(labels)
    cdef int32_t[::1] codes = np.empty(n, np.int32)
    cdef Numbering numbering = Numbering(codes.shape[0])
    cdef const char* text
    with nogil:
        for i in range(n):
            text = items + i * stride
            # A constant size lets the compiler unroll the usual case.
            if size == 8:
                codes[i] = numbering.code(digest_of(text, 8), text, 8, True, i)
            else:
                codes[i] = numbering.code(digest_of(text, size), text, size, size < 8, i)
    cdef int64_t[::1] firsts = np.empty(numbering.firsts.size(), np.int64)
    memcpy(&firsts[0], numbering.firsts.data(), firsts.shape[0] * sizeof(int64_t))
    return codes.base, firsts.base


def number_strings(cnp.ndarray objects):
    """A code for each row, and the codes' sorted texts; None unless all are plain `str`."""
    cdef Py_ssize_t i, count, first = 0, n = len(objects), stride = cnp.PyArray_STRIDE(objects, 0)
    cdef const char* items = cnp.PyArray_BYTES(objects)
    cdef int32_t[::1] codes = np.empty(n, np.int32)
    cdef Numbering numbering = Numbering(codes.shape[0])
    cdef PyObject* found[AHEAD]
    cdef Text rows[AHEAD]
    while first < n:
        count = min(n - first, AHEAD)
        for i in range(count):
            memcpy(&found[i], items + (first + i) * stride, sizeof(PyObject*))
            prefetch(found[i])
        for i in range(count):
            if found[i] == NULL or type(<object>found[i]) is not str:
                return None
            try:
                rows[i].start = PyUnicode_AsUTF8AndSize(<object>found[i], &rows[i].size)
            except UnicodeEncodeError:
                return None
        numbering.code_rows(rows, first, count, &codes[0])
        first += count
    return numbering.sorted_texts(codes)


def number_texts(column):
    """As `number_strings`, for an Arrow column."""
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
    cdef Numbering numbering = Numbering(codes.shape[0])
    cdef Py_ssize_t done = 0
    while stream.get_next(stream, &chunk) == 0 and chunk.release:
        try:
            if chunk.null_count or chunk.length > codes.shape[0] - done:
                return None
            number_chunk(numbering, &chunk, form[0], codes[done:])
            done += chunk.length
        finally:
            chunk.release(&chunk)
    return numbering.sorted_texts(codes) if done == codes.shape[0] else None


cdef int number_chunk(
    Numbering numbering, const Array* chunk, char form, int32_t[::1] codes
) except -1:
    cdef Text rows[AHEAD]
    cdef Py_ssize_t i, count, first = 0
    with nogil:
        while first < chunk.length:
            count = min(chunk.length - first, AHEAD)
            for i in range(count):
                rows[i].start = text_at(chunk, form, first + i, &rows[i].size)
            numbering.code_rows(rows, first, count, &codes[0])
            first += count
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
