"""Lower bounds of the squared DTW distance.

A path pays for its first and last cells (LB_Kim). It also visits each column j between them, at a
cost no less than the distance of y[j] from the range of x within the band (LB_Keogh).
"""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from dtw_band cimport highest_shift, lowest_shift
from vector cimport LANES, lane_sum, load, splat, vec, vmax, vmin

import numpy as np


def lower_bounds(X, Y, Py_ssize_t window, double[:, ::1] out):
    cdef const double[:, ::1] xs = X.values, ys = Y.values
    cdef const int64_t[::1] x_starts = X.starts, x_lengths = X.lengths
    cdef const int64_t[::1] y_starts = Y.starts, y_lengths = Y.lengths
    cdef Py_ssize_t shortest = Y.shortest, longest = Y.longest, width = X.n_variables, i, k, n
    cdef double[:, ::1] ranges = np.empty((2, (X.longest + 2 * longest) * width))
    cdef const double* x
    with nogil:
        for i in range(x_starts.shape[0]):
            x, n = &xs[x_starts[i], 0], x_lengths[i]
            envelope(x, n, width, longest, lowest_shift(n, shortest, window),
                     highest_shift(n, longest, window), &ranges[0, 0], &ranges[1, 0])
            for k in range(y_starts.shape[0]):
                out[i, k] = bound(x, n * width, &ys[y_starts[k], 0], y_lengths[k] * width, width,
                                  &ranges[0, 0], &ranges[1, 0])


cdef void envelope(const double* x, Py_ssize_t n, Py_ssize_t width, Py_ssize_t m, Py_ssize_t lowest,
                   Py_ssize_t highest, double* low, double* high) noexcept nogil:
    """The range of x[j - highest] .. x[j - lowest] for each j below m, by doubling the span."""
    cdef Py_ssize_t span = highest - lowest + 1, covered = 1, size = (m + span - 1) * width
    cdef Py_ssize_t at, step
    for at in range(size):
        if 0 <= at - highest * width < n * width:
            low[at] = high[at] = x[at - highest * width]
        else:
            low[at], high[at] = INFINITY, -INFINITY
    while covered < span:
        step = min(covered, span - covered)
        covered += step
        size -= step * width
        for at in range(size):
            low[at] = min(low[at], low[at + step * width])
        for at in range(size):
            high[at] = max(high[at], high[at + step * width])


cdef inline double bound(const double* x, Py_ssize_t x_size, const double* y, Py_ssize_t y_size,
                         Py_ssize_t width, const double* low, const double* high) noexcept nogil:
    cdef vec totals = splat(0), excess
    cdef Py_ssize_t v, at = width
    while at + LANES <= y_size - width:
        excess = load(y + at) - vmin(vmax(load(y + at), load(low + at)), load(high + at))
        totals += excess * excess
        at += LANES
    cdef double total = lane_sum(totals)
    for v in range(width):
        total += (x[v] - y[v]) ** 2
        if max(x_size, y_size) > width:
            total += (x[x_size - width + v] - y[y_size - width + v]) ** 2
    return total
