"""The check that every call begins with, in one pass."""

from cython cimport floating
from libc.math cimport INFINITY, fabs, isinf, isnan
from vector cimport LANES, lane_max, lane_sum, lanes, splat, vabs, vec, vmax

cdef enum:
    SUMS = 4  # side by side, so that none waits on itself


def scan(const floating[:] values):
    """Whether any value is not finite, and whether any is infinite.

    x - x is 0 for a finite x and NaN for any other. The largest magnitude passes NaN by.
    """
    cdef Py_ssize_t i, j, lane, n_rounds = values.shape[0] // (SUMS * LANES)
    cdef const floating* first = &values[0]
    cdef vec sums[SUMS]
    cdef vec peaks[SUMS]
    cdef vec x = splat(0)
    cdef double total = 0, peak = 0
    with nogil:
        n_rounds *= values.strides[0] == sizeof(floating)
        for j in range(SUMS):
            sums[j] = peaks[j] = splat(0)
        for i in range(n_rounds):
            for j in range(SUMS):
                for lane in range(LANES):
                    lanes(&x)[lane] = first[(i * SUMS + j) * LANES + lane]
                sums[j] += x - x
                peaks[j] = vmax(vabs(x), peaks[j])
        for j in range(SUMS):
            total += lane_sum(sums[j])
            peak = max(peak, lane_max(peaks[j]))
        for i in range(n_rounds * SUMS * LANES, values.shape[0]):
            total += values[i] - values[i]
            peak = INFINITY if fabs(values[i]) == INFINITY else peak
    return isnan(total), isinf(peak)
