"""Dynamic time warping of one pair of series, each laid out as (time, variables).

    total[i, j] = |x[i] - y[j]|^2 + min(total[i - 1, j], total[i, j - 1], total[i - 1, j - 1])

The cells of an anti-diagonal do not depend on each other, so they fill the lanes. Rows go in
strips whose diagonals stay in cache, and only the last row of a strip is kept. A distance is
`begin`, `advance` and `finish` on `work_size` doubles of the caller's memory.
"""

from cpython.buffer cimport (
    PyBUF_RECORDS_RO, PyBuffer_IsContiguous, PyBuffer_Release, PyObject_GetBuffer,
)
from libc.math cimport INFINITY, NAN, fabs, frexp, ldexp, sqrt
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset, strcmp

from dtw_band cimport highest_shift, lowest_shift
from plus_square cimport plus_square
from vector cimport LANES, flush_denormals, load, restore_denormals, splat, store, vec, vmin

import numpy as np

from tsdisc._threads import check_cancelled

cdef enum:
    STRIP = 256
    STACK_DOUBLES = 2048
    CELLS_PER_TURN = 200_000_000  # between two looks for Ctrl-C

# Squared differences of values of this size neither overflow nor vanish.
cdef double SMALLEST = 1e-100, LARGEST = 1e100
PLAIN_MAGNITUDES = SMALLEST, LARGEST

cdef struct Pair:
    const double* x
    Py_ssize_t n, m, n_variables, lowest, highest
    double scale  # a power of two, applied to both series
    Py_ssize_t n_done  # rows
    double* row  # total[n_done - 1, j], from j = -1
    double* y_reversed  # (variables, m + LANES)
    double* x_strip  # (variables, pitch)
    double* diagonals  # (3, pitch)
    Py_ssize_t pitch


def distance(x, y, Py_ssize_t window, double cutoff):
    """Of two float64 arrays; infinity if it is above `cutoff`.

    NaN unless both are contiguous, finite, not empty and equally wide. This takes raw buffers and
    memory from the stack because, for short series, memoryviews would cost more than the warping.
    """
    cdef Py_buffer a, b
    cdef Pair pair
    cdef double on_stack[STACK_DOUBLES]
    cdef double* work = on_stack
    cdef Py_ssize_t n_variables, size
    memset(&a, 0, sizeof(a))
    memset(&b, 0, sizeof(b))
    try:
        PyObject_GetBuffer(x, &a, PyBUF_RECORDS_RO)
        PyObject_GetBuffer(y, &b, PyBUF_RECORDS_RO)
        n_variables = width_of(&a)
        if n_variables == 0 or n_variables != width_of(&b):
            return NAN
        size = work_size(a.shape[0], b.shape[0], n_variables)
        if size > STACK_DOUBLES:
            owner = np.empty(size)
            work = first_of(owner)
        if not begin(&pair, <double*>a.buf, a.shape[0], <double*>b.buf, b.shape[0], n_variables,
                     window, work):
            return NAN
        return finish(&pair, cutoff) if advance_in_turns(&pair, cutoff) else INFINITY
    finally:
        PyBuffer_Release(&a)
        PyBuffer_Release(&b)


def prefix_distances(const double[:, ::1] x, const double[:, ::1] y, bint free_start,
                     double[::1] out):
    """out[j] is the distance of x from y[:j + 1] or, with `free_start`, from its best suffix."""
    cdef Pair pair
    cdef Py_ssize_t j
    _work = prepared(&pair, x, y, -1)
    if free_start:
        for j in range(pair.m):
            pair.row[j] = 0
    advance_in_turns(&pair, INFINITY)
    for j in range(pair.m):
        out[j] = sqrt(pair.row[j]) / pair.scale


def path_size(Py_ssize_t n, Py_ssize_t m, Py_ssize_t window):
    """The doubles that `path` needs: a row above each strip, and the diagonals of one strip."""
    cdef Py_ssize_t width = strip_width(n, m, window)
    return (n // STRIP + 1) * width + (width + STRIP) * pitch_for(n)


def path(const double[:, ::1] x, const double[:, ::1] y, Py_ssize_t window, double[::1] memory,
         int64_t[:, ::1] steps):
    """Write the path, last step first, and return the distance and the number of steps."""
    cdef Pair pair
    _work = prepared(&pair, x, y, window)
    cdef Py_ssize_t width = strip_width(pair.n, pair.m, window), n_strips = 0, n_steps = 0, first
    cdef double* saved = &memory[0]
    cdef double* diagonals = saved + (pair.n // STRIP + 1) * width
    while pair.n_done < pair.n:
        first = first_column(&pair, pair.n_done) - 1
        copy(pair.row + first, saved + n_strips * width, min(width, pair.m - first))
        n_strips += 1
        with nogil:
            advance(&pair, 1, INFINITY)
        check_cancelled()
    cdef double found = finish(&pair, INFINITY)

    steps[0, 0], steps[0, 1] = pair.n - 1, pair.m - 1
    while n_strips:
        n_strips -= 1
        first = first_column(&pair, n_strips * STRIP) - 1
        copy(saved + n_strips * width, pair.row + first, min(width, pair.m - first))
        with nogil:
            n_steps += trace_strip(&pair, n_strips * STRIP, diagonals, &steps[n_steps, 0])
        check_cancelled()
    return found, n_steps + 1


cdef api Py_ssize_t dtw_work_size(Py_ssize_t n, Py_ssize_t m,
                                  Py_ssize_t n_variables) noexcept nogil:
    return work_size(n, m, n_variables)


cdef api double dtw(const double* x, Py_ssize_t n, const double* y, Py_ssize_t m,
                    Py_ssize_t n_variables, Py_ssize_t window, double cutoff,
                    double* work) noexcept nogil:
    """Of tsdisc/cython_api.pxd."""
    cdef Pair pair
    if min(n, m, n_variables) < 1:
        return NAN
    if not begin(&pair, x, n, y, m, n_variables, min(window, n + m), work):
        return NAN
    return finish(&pair, cutoff) if advance(&pair, n, cutoff) else INFINITY


cdef prepared(Pair* pair, const double[:, ::1] x, const double[:, ::1] y, Py_ssize_t window):
    """Begin `pair` on finite series, and return the owner of its memory."""
    owner = np.empty(work_size(x.shape[0], y.shape[0], x.shape[1]))
    begin(pair, &x[0, 0], x.shape[0], &y[0, 0], y.shape[0], x.shape[1], window, first_of(owner))
    return owner


cdef double* first_of(double[::1] memory) noexcept:
    return &memory[0]


cdef Py_ssize_t width_of(Py_buffer* series) noexcept:
    """The number of variables, or 0 for an array that cannot be read as it is."""
    if strcmp(series.format, b"d") or not PyBuffer_IsContiguous(series, b"C") or not series.len:
        return 0
    return 1 if series.ndim == 1 else series.shape[1] if series.ndim == 2 else 0


cdef bint advance_in_turns(Pair* pair, double cutoff) except -1:
    cdef Py_ssize_t width = min(pair.m, pair.highest - pair.lowest + 1)
    cdef Py_ssize_t n_strips = 1 + CELLS_PER_TURN // STRIP // (width * pair.n_variables)
    cdef bint in_reach = True
    while in_reach and pair.n_done < pair.n:
        with nogil:
            in_reach = advance(pair, n_strips, cutoff)
        if in_reach and pair.n_done < pair.n:
            check_cancelled()
    return in_reach


cdef Py_ssize_t work_size(Py_ssize_t n, Py_ssize_t m, Py_ssize_t n_variables) noexcept nogil:
    return m + 1 + n_variables * (m + LANES) + (n_variables + 3) * pitch_for(n)


cdef bint begin(Pair* pair, const double* x, Py_ssize_t n, const double* y, Py_ssize_t m,
                Py_ssize_t n_variables, Py_ssize_t window, double* work) noexcept nogil:
    """False if a sample is not finite."""
    cdef double largest = max(magnitude(x, n * n_variables), magnitude(y, m * n_variables))
    cdef int power = 0
    cdef Py_ssize_t j, v
    if largest == INFINITY:
        return False
    if not SMALLEST <= largest <= LARGEST:
        frexp(largest, &power)
    pair.scale = ldexp(1, -max(-1000, min(power, 1000)))
    pair.x, pair.n, pair.m, pair.n_variables = x, n, m, n_variables
    pair.lowest, pair.highest = lowest_shift(n, m, window), highest_shift(n, m, window)
    pair.n_done, pair.pitch = 0, pitch_for(n)
    pair.row = work + 1
    pair.y_reversed = pair.row + m
    pair.x_strip = pair.y_reversed + n_variables * (m + LANES)
    pair.diagonals = pair.x_strip + n_variables * pair.pitch
    (pair.row - 1)[0] = 0
    for j in range(m):
        pair.row[j] = INFINITY
    for v in range(n_variables):
        for j in range(m):
            pair.y_reversed[v * (m + LANES) + m - 1 - j] = y[j * n_variables + v] * pair.scale
    return True


cdef bint advance(Pair* pair, Py_ssize_t n_strips, double cutoff) noexcept nogil:
    """Do up to `n_strips` more strips. False as soon as the distance must exceed `cutoff`."""
    cdef Py_ssize_t j, height
    cdef double least
    while n_strips and pair.n_done < pair.n:
        height = min(<Py_ssize_t>STRIP, pair.n - pair.n_done)
        sweep(pair, pair.n_done, height, pair.m, pair.diagonals, 3)
        (pair.row - 1)[0] = INFINITY
        pair.n_done += height
        n_strips -= 1
        if cutoff < INFINITY:
            least = INFINITY
            for j in range(first_column(pair, pair.n_done - 1),
                           min(pair.m, pair.n_done + pair.highest)):
                least = min(least, pair.row[j])
            if sqrt(least) / pair.scale > cutoff:
                return False
    return True


cdef double finish(const Pair* pair, double cutoff) noexcept nogil:
    cdef double found = sqrt(pair.row[pair.m - 1]) / pair.scale
    return found if found <= cutoff else INFINITY


cdef void sweep(Pair* pair, Py_ssize_t top, Py_ssize_t height, Py_ssize_t n_columns,
                double* diagonals, Py_ssize_t n_kept) noexcept nogil:
    """Move `row` down over the rows from `top`, keeping the last `n_kept` diagonals in a ring.

    Diagonal t holds total[top + i, t - i] at i + 1, with infinity on either side of the band.
    """
    cdef Py_ssize_t n_variables = pair.n_variables, pitch = pair.pitch, m = pair.m
    cdef Py_ssize_t lowest = pair.lowest + top, highest = pair.highest + top
    cdef Py_ssize_t t, i, v, start, stop, slot = 0
    cdef double* x = pair.x_strip
    cdef double* row = pair.row
    cdef const double* y
    cdef double* current = diagonals
    cdef double* previous = diagonals
    cdef double* before
    cdef vec best, others, gap
    cdef unsigned mode = flush_denormals()
    for v in range(n_variables):
        for i in range(height):
            x[v * pitch + i] = pair.x[(top + i) * n_variables + v] * pair.scale

    for t in range(first_column(pair, top) - 2, min(n_columns, height + highest) + height - 1):
        before, previous, current = previous, current, diagonals + slot * pitch
        slot = slot + 1 if slot + 1 < n_kept else 0
        start = max(0, t - n_columns + 1, (t - highest + 1) >> 1)
        stop = max(start, min(height, t + 1, ((t - lowest) >> 1) + 1))
        current[start] = row[t + 1] if start == 0 and t + 1 < n_columns else INFINITY
        y = pair.y_reversed + m - 1 - t
        i = start
        while i < stop:
            best = vmin(vmin(load(previous + i), load(previous + i + 1)), load(before + i))
            if n_variables > 1:
                others = splat(0)
                for v in range(1, n_variables):
                    gap = load(x + v * pitch + i) - load(y + v * (m + LANES) + i)
                    others = plus_square(others, gap)
                best += others
            gap = load(x + i) - load(y + i)
            store(current + i + 1, plus_square(best, gap))
            i += LANES
        current[stop + 1] = INFINITY
        if start < stop == height:
            row[t - height + 1] = current[height]
    restore_denormals(mode)


cdef Py_ssize_t trace_strip(Pair* pair, Py_ssize_t top, double* diagonals,
                            int64_t* step) noexcept nogil:
    """Follow the path from `step` out of the strip. Returns the number of steps added after it."""
    cdef Py_ssize_t i = step[0] - top, j = step[1], n_added = 0
    cdef Py_ssize_t first_diagonal = first_column(pair, top) - 2
    cdef const double* previous
    cdef double both, up, left
    sweep(pair, top, i + 1, j + 1, diagonals, pair.m + STRIP + 2)
    while i >= 0 and top + i + j > 0:
        previous = diagonals + (i + j - 1 - first_diagonal) * pair.pitch
        both, up, left = previous[i - pair.pitch], previous[i], previous[i + 1]
        if both <= up and both <= left:
            i, j = i - 1, j - 1
        elif up <= left:
            i -= 1
        else:
            j -= 1
        n_added += 1
        step[2 * n_added], step[2 * n_added + 1] = top + i, j
    return n_added


cdef inline Py_ssize_t first_column(const Pair* pair, Py_ssize_t i) noexcept nogil:
    return max(0, i + pair.lowest)


cdef inline Py_ssize_t strip_width(Py_ssize_t n, Py_ssize_t m, Py_ssize_t window) noexcept nogil:
    """The columns that a strip touches, and one before them."""
    return 1 + min(m, highest_shift(n, m, window) - lowest_shift(n, m, window) + STRIP)


cdef inline Py_ssize_t pitch_for(Py_ssize_t n) noexcept nogil:
    """Room for a diagonal, the cell before it, and a last vector that runs over."""
    return min(n, <Py_ssize_t>STRIP) + 2 * LANES


cdef double magnitude(const double* values, Py_ssize_t size) noexcept nogil:
    """The largest absolute value, with NaN counted as infinity."""
    cdef double largest = 0
    cdef Py_ssize_t i
    for i in range(size):
        if not fabs(values[i]) <= largest:
            if values[i] != values[i]:
                return INFINITY
            largest = fabs(values[i])
    return largest


cdef inline void copy(const double* source, double* target, Py_ssize_t size) noexcept nogil:
    memcpy(target, source, size * sizeof(double))
