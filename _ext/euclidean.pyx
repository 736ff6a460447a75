"""Euclidean distances between rows, summed term by term: an offset cancels nothing."""

from libc.math cimport fabs, sqrt
from libc.string cimport memcpy

from plus_square cimport plus_square
from vector cimport (
    LANES, aligned, flush_denormals, lane_max, lane_min, lanes, restore_denormals, splat, vec, vmax,
    vmin,
)

import numpy as np

cdef enum:
    ROWS = 8  # of X, against
    VECTORS = 2  # of rows of Y, one in each lane
    COLUMNS = VECTORS * LANES

cdef double SMALLEST = 1e-125, LARGEST = 1e150  # of the distances whose squares keep their digits


def block(const double[:, ::1] X, const double[:, ::1] Y, bint squared, double[:, :] out):
    cdef Py_ssize_t n = X.shape[0], m = Y.shape[0], length = X.shape[1]
    cdef double[::1] work = np.empty(length * COLUMNS + LANES)
    cdef vec* y = aligned(&work[0])
    cdef vec found[ROWS * VECTORS]
    cdef const double* x[ROWS]
    cdef const double* column
    cdef Py_ssize_t top, first = 0, r, c, t, height, width
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        while first < m:
            width = min(<Py_ssize_t>COLUMNS, m - first)
            for c in range(COLUMNS):
                column = &Y[first + min(c, width - 1), 0]
                for t in range(length):
                    lanes(y)[t * COLUMNS + c] = column[t]
            top = 0
            while top < n:
                height = min(<Py_ssize_t>ROWS, n - top)
                for r in range(ROWS):
                    x[r] = &X[top + min(r, height - 1), 0]
                summed_squares(x, y, length, found)
                if not squared and not take_roots(found):
                    for r in range(height):
                        for c in range(width):
                            mend(lanes(found) + r * COLUMNS + c, x[r], &Y[first + c, 0], length)
                for r in range(height):
                    if width == COLUMNS and out.strides[1] == sizeof(double):
                        memcpy(&out[top + r, first], found + r * VECTORS, VECTORS * sizeof(vec))
                    else:
                        for c in range(width):
                            out[top + r, first + c] = lanes(found)[r * COLUMNS + c]
                top += ROWS
            first += COLUMNS
        restore_denormals(mode)


cdef inline void summed_squares(const double** x, const vec* y, Py_ssize_t length,
                                vec* out) noexcept nogil:
    cdef vec totals[ROWS * VECTORS]
    cdef vec gap
    cdef Py_ssize_t t, r, c
    for r in range(ROWS * VECTORS):
        totals[r] = splat(0)
    for t in range(length):
        for r in range(ROWS):
            for c in range(VECTORS):
                gap = splat(x[r][t]) - y[t * VECTORS + c]
                totals[r * VECTORS + c] = plus_square(totals[r * VECTORS + c], gap)
    for r in range(ROWS * VECTORS):
        out[r] = totals[r]


cdef inline bint take_roots(vec* found) noexcept nogil:
    """False if any needs mending."""
    cdef Py_ssize_t r
    for r in range(ROWS * COLUMNS):
        lanes(found)[r] = sqrt(lanes(found)[r])
    cdef vec least = found[0], most = found[0]
    for r in range(ROWS * VECTORS):
        least, most = vmin(least, found[r]), vmax(most, found[r])
    return SMALLEST < lane_min(least) and lane_max(most) < LARGEST


cdef void mend(double* found, const double* x, const double* y, Py_ssize_t length) noexcept nogil:
    """Where plain squares leave the range, sum them in units of the largest difference."""
    cdef double largest = 0, total = 0
    cdef Py_ssize_t t
    if SMALLEST < found[0] < LARGEST:
        return
    for t in range(length):
        largest = max(largest, fabs(x[t] - y[t]))
    found[0] = largest
    if 0 < largest <= 1.79e308:
        for t in range(length):
            total += ((x[t] - y[t]) / largest) ** 2
        found[0] *= sqrt(total)
