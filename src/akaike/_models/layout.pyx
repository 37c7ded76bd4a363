"""Where each of many series lies in an array, and how work on them is shared among threads."""
cimport cython
cimport numpy as cnp
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport sqrt
from libc.string cimport memcpy
from libcpp.algorithm cimport is_sorted, sort
from libcpp.atomic cimport atomic
from libcpp.vector cimport vector

from akaike._kernels.cpu cimport prefetch, share
from akaike._kernels.stream cimport read

from akaike._kernels.cpu import get_num_threads

cnp.import_array()


cdef extern from "pythread.h" nogil:
    unsigned long PyThread_get_thread_ident()

cdef extern from "<chrono>" nogil:
    """
    static double seconds() {
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double>(now.time_since_epoch()).count();
    }
    """
    double seconds()

# Whatever its length, a series costs about as much as this many more values.
cdef Py_ssize_t OVERHEAD = 50
cdef double NANOSECONDS_PER_TASK = 50e3
cdef double SECONDS_PER_REPORT = 0.05
# The passes over one series keep a thread busy for about each this many values.
cdef double VALUES_PER_THREAD = 5e5

cdef Py_ssize_t WIDEST_TILE = 32        # in series
cdef Py_ssize_t LARGEST_TILE = 1 << 21  # in values
cdef Py_ssize_t ROWS_AHEAD = 16

ctypedef fused common:
    double
    float
    unsigned char

cdef struct Task:
    Py_ssize_t first
    Py_ssize_t stop
    Py_ssize_t size


@cython.final
cdef class Layout:
    """The rows of a 2-D array of this `shape`, or the runs ``starts[i]:stops[i]`` of a 1-D one.

    Both are contiguous int64, and known to be in range.
    """

    def __init__(self, tuple shape, cnp.ndarray starts=None, cnp.ndarray stops=None):
        self.starts, self.stops = starts, stops
        if starts is None:
            self.n_series, self.longest = shape
            self.total = self.n_series * self.longest
            return
        self.n_series = len(starts)
        self.start_at = <const int64_t*>cnp.PyArray_DATA(starts)
        self.stop_at = <const int64_t*>cnp.PyArray_DATA(stops)
        for i in range(self.n_series):
            self.longest = max(self.longest, self.length(i))
            self.total += self.length(i)

    def select(self, Py_ssize_t i):
        """The index that takes series i from an array."""
        return i if self.starts is None else slice(self.start_at[i], self.stop_at[i])

    cdef Grid grid(self, object array) except *:
        cdef Grid grid = Grid(Data(NULL, 0, 0, 0, NULL, False, NULL, NULL), 0)
        cdef cnp.ndarray a = array
        cdef int last = self.starts is None
        if a is not None:
            grid.data.values, grid.data.dtype = cnp.PyArray_BYTES(a), cnp.PyArray_TYPE(a)
            grid.data.n, grid.data.stride = cnp.PyArray_DIM(a, last), cnp.PyArray_STRIDE(a, last)
            grid.step = last * cnp.PyArray_STRIDE(a, 0)
        return grid

    cdef Py_ssize_t tile_of(self, const Grid* grid, Py_ssize_t n) noexcept:
        if self.starts is not None or not abs(grid.step) < abs(grid.data.stride):
            return 1
        return max(min(WIDEST_TILE, self.n_series, LARGEST_TILE // n), 1)

    cdef void read_tile(self, const Grid* grid, Tile tile) noexcept nogil:
        cdef Data data = self.part(grid, tile.first)
        cdef const char* corner = data.values + tile.start * data.stride
        cdef Py_ssize_t k
        if data.dtype == cnp.NPY_DOUBLE:
            transpose(<double*>corner, grid, tile)
        elif data.dtype == cnp.NPY_FLOAT:
            transpose(<float*>corner, grid, tile)
        elif data.dtype == cnp.NPY_BOOL:
            transpose(<unsigned char*>corner, grid, tile)
        else:
            for k in range(tile.count):
                data = self.part(grid, tile.first + k)
                copy_values(&data, tile.start, tile.n, tile.values + k * tile.n)

    cdef run(self, Work work, void* context, double cost, Py_ssize_t tile, object progress):
        cdef Schedule schedule = Schedule(self, cost, tile, progress)
        cdef Py_ssize_t i
        schedule.work, schedule.context = work, context
        with nogil:
            for i in range(<Py_ssize_t>schedule.alone.size()):
                schedule.perform(&schedule.alone[i], True)
            share(perform_shared, <void*>schedule, schedule.shared.size(), cost * schedule.size)
        if schedule.error is None:
            schedule.report()
        if schedule.error is not None:
            raise schedule.error


cdef inline void fetch_row(const char* row, Py_ssize_t step, Py_ssize_t count) noexcept nogil:
    """The processor does not foresee short runs that lie far apart."""
    cdef Py_ssize_t k
    for k in range(0, count, 8):
        prefetch(row + k * step)
    prefetch(row + (count - 1) * step)


cdef inline void transpose_strip(
    const common* corner, const Grid* grid, Tile tile, Py_ssize_t start, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t j, k, step = grid.step, stride = grid.data.stride
    for k in range(tile.count):
        for j in range(n):
            tile.values[k * tile.n + start + j] = (
                <common*>(<char*>corner + k * step + (start + j) * stride)
            )[0]


cdef void transpose(const common* corner, const Grid* grid, Tile tile) noexcept nogil:
    """Eight positions at a time, which fill a cache line of the tile."""
    cdef Py_ssize_t strip, j
    for strip in range(tile.n // 8):
        for j in range(8 * strip + ROWS_AHEAD, min(8 * strip + ROWS_AHEAD + 8, tile.n)):
            fetch_row(<const char*>corner + j * grid.data.stride, grid.step, tile.count)
        transpose_strip(corner, grid, tile, 8 * strip, 8)
    transpose_strip(corner, grid, tile, tile.n - tile.n % 8, tile.n % 8)


def layout_of_offsets(cnp.ndarray offsets, Py_ssize_t n):
    """None unless these contiguous int64, at least two, rise from 0 to n."""
    cdef const int64_t* at = <const int64_t*>cnp.PyArray_DATA(offsets)
    cdef Py_ssize_t count = len(offsets)
    if at[0] != 0 or at[count - 1] != n or not is_sorted(at, at + count):
        return None
    return Layout((n,), offsets[:count - 1], offsets[1:])


cdef void copy_values(const Data* data, Py_ssize_t first, Py_ssize_t n, double* out) noexcept nogil:
    cdef const double* found = read(data, first, n, out)
    if found != out:
        memcpy(out, found, n * sizeof(double))


cdef bint is_larger(Task a, Task b) noexcept nogil:
    return a.size > b.size


@cython.final
cdef class Schedule:
    """Tasks of about equal work, which threads take in turn.

    Between its tasks the calling thread lets signal handlers run and reports progress, so the
    others never wait for it.
    """

    cdef Work work
    cdef void* context
    cdef vector[Task] shared, alone
    cdef Py_ssize_t size, n_reported
    cdef atomic[Py_ssize_t] n_done
    cdef atomic[int] stopped
    cdef unsigned long caller
    cdef double next_report
    cdef object progress, error

    def __init__(self, Layout layout, double cost, Py_ssize_t tile, progress):
        cdef Py_ssize_t i, n, n_threads = get_num_threads()
        cdef Py_ssize_t enough = <Py_ssize_t>(NANOSECONDS_PER_TASK / cost)
        tile = max(min(tile, layout.n_series // (4 * n_threads - 3)), 1)
        if tile > 1:
            enough = max(enough, tile * (layout.longest + OVERHEAD))
        # Past this, a series is well over a thread's share, and keeps more threads busy by itself
        # than the total / n that could run beside it.
        cdef double too_long = max(
            1.25 * layout.total / n_threads, sqrt(VALUES_PER_THREAD * layout.total)
        )
        cdef vector[Task] brief
        cdef Task task = Task(0, 0, 0)
        # Series of one length go into tasks by whole tiles.
        cdef Py_ssize_t step = 1 if layout.start_at else tile * max(
            enough // (tile * (layout.longest + OVERHEAD)), 1
        )
        i = 0
        while i < layout.n_series:
            n = layout.length(i)
            if n > 2 * enough or n > too_long:
                if task.size:
                    brief.push_back(task)
                if n > too_long:
                    self.alone.push_back(Task(i, i + 1, n))
                else:
                    self.shared.push_back(Task(i, i + 1, n))
                i += 1
                task = Task(i, i, 0)
                continue
            i = min(i + step, layout.n_series)
            task.stop, task.size = i, task.size + step * (n + OVERHEAD)
            if task.size >= enough or step > 1 or i == layout.n_series:
                brief.push_back(task)
                task = Task(i, i, 0)
        # The longest go first, so that no thread is left with one at the end.
        sort(self.shared.begin(), self.shared.end(), is_larger)
        self.shared.insert(self.shared.end(), brief.begin(), brief.end())
        for task in self.shared:
            self.size += task.size
        self.n_done.store(0)
        self.stopped.store(False)
        self.progress, self.caller = progress, PyThread_get_thread_ident()
        self.next_report = seconds() + SECONDS_PER_REPORT

    cdef void perform(self, const Task* task, bint alone) noexcept nogil:
        if self.stopped.load():
            return
        self.work(self.context, task.first, task.stop, alone)
        self.n_done.fetch_add(task.stop - task.first)
        if PyThread_get_thread_ident() == self.caller and seconds() >= self.next_report:
            with gil:
                self.report()
            self.next_report = seconds() + SECONDS_PER_REPORT

    cdef void report(self) noexcept:
        cdef Py_ssize_t n_done = self.n_done.load()
        try:
            PyErr_CheckSignals()
            if self.progress is not None:
                self.progress(n_done - self.n_reported)
            self.n_reported = n_done
        except BaseException as error:
            self.error = error
            self.stopped.store(True)


cdef void perform_shared(Py_ssize_t index, void* schedule) noexcept nogil:
    (<Schedule>schedule).perform(&(<Schedule>schedule).shared[index], False)
