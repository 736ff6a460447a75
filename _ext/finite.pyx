"""The check that every call begins with, in one pass."""

from libc.math cimport isnan
from vector cimport LANES, lane_sum, load, splat, vec

cdef enum:
    SUMS = 4  # side by side, so that none waits on itself


def all_finite(const double[::1] values):
    """x - x is 0 for a finite x and NaN for any other."""
    cdef Py_ssize_t i, j, n_rounds = values.shape[0] // (SUMS * LANES)
    cdef vec sums[SUMS]
    cdef vec x
    cdef double total = 0
    with nogil:
        for j in range(SUMS):
            sums[j] = splat(0)
        for i in range(n_rounds):
            for j in range(SUMS):
                x = load(&values[(i * SUMS + j) * LANES])
                sums[j] += x - x
        for j in range(SUMS):
            total += lane_sum(sums[j])
        for i in range(n_rounds * SUMS * LANES, values.shape[0]):
            total += values[i] - values[i]
    return not isnan(total)
