"""Euclidean distances between rows, summed term by term: an offset cancels nothing."""

from libc.math cimport fabs, sqrt

from plus_square cimport plus_square
from vector cimport LANES, aligned, flush_denormals, lanes, restore_denormals, splat, vec

import numpy as np

cdef enum:
    ROWS = 8  # of X, against
    VECTORS = 2  # of rows of Y, one in each lane
    COLUMNS = VECTORS * LANES


def block(const double[:, ::1] X, const double[:, ::1] Y, double[:, :] out):
    cdef Py_ssize_t n = X.shape[0], m = Y.shape[0], length = X.shape[1]
    cdef double[::1] work = np.empty(length * COLUMNS + LANES)
    cdef vec* y = aligned(&work[0])
    cdef vec roots[ROWS * VECTORS]
    cdef const double* x[ROWS]
    cdef Py_ssize_t top, first = 0, r, c, t
    cdef double found
    cdef unsigned mode
    with nogil:
        mode = flush_denormals()
        while first < m:
            for t in range(length):
                for c in range(COLUMNS):
                    lanes(y)[t * COLUMNS + c] = Y[min(first + c, m - 1), t]
            top = 0
            while top < n:
                for r in range(ROWS):
                    x[r] = &X[min(top + r, n - 1), 0]
                distances(x, y, length, roots)
                for r in range(min(<Py_ssize_t>ROWS, n - top)):
                    for c in range(min(<Py_ssize_t>COLUMNS, m - first)):
                        found = lanes(roots)[r * COLUMNS + c]
                        out[top + r, first + c] = (
                            found if 1e-125 < found < 1e150
                            else rescaled(x[r], &Y[first + c, 0], length)
                        )
                top += ROWS
            first += COLUMNS
        restore_denormals(mode)


cdef inline void distances(const double** x, const vec* y, Py_ssize_t length,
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
    for r in range(ROWS * COLUMNS):
        lanes(out)[r] = sqrt(lanes(out)[r])


cdef double rescaled(const double* x, const double* y, Py_ssize_t length) noexcept nogil:
    """The distance in units of the largest difference, where plain squares leave the range."""
    cdef double largest = 0, total = 0
    cdef Py_ssize_t t
    for t in range(length):
        largest = max(largest, fabs(x[t] - y[t]))
    if not 0 < largest <= 1.79e308:
        return largest
    for t in range(length):
        total += ((x[t] - y[t]) / largest) ** 2
    return largest * sqrt(total)
