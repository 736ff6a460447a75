"""Mean and deviation of each run of a series, in place and without its missing samples."""

from cython cimport floating
from libc.math cimport NAN, fabs, isnan, sqrt
from libc.stdint cimport int64_t, uint8_t


def run_moments(const floating[:] values, const int64_t[::1] starts, const int64_t[::1] stops,
                double[:] means, double[:] deviations, const uint8_t[::1] ignored=None):
    """`ignored` is a mask of samples to leave out as well, or None."""
    cdef const uint8_t* mask = NULL
    cdef Py_ssize_t run
    if ignored is not None:
        mask = &ignored[0]
    with nogil:
        for run in range(starts.shape[0]):
            moments(values, mask, starts[run], stops[run], &means[run], &deviations[run])


cdef inline bint counts(double value, const uint8_t* ignored, Py_ssize_t t) noexcept nogil:
    return not (isnan(value) or ignored != NULL and ignored[t])


cdef void moments(const floating[:] values, const uint8_t* ignored, Py_ssize_t start,
                  Py_ssize_t stop, double* mean, double* deviation) noexcept nogil:
    # Sums are taken about the first value, so that an offset cancels nothing, and squares in units
    # of the largest distance from it, so that none overflows.
    cdef double origin, offset, total = 0, reach = 0, squares = 0
    cdef Py_ssize_t t, count = 0
    while start < stop and not counts(values[start], ignored, start):
        start += 1
    if start == stop:
        mean[0] = deviation[0] = NAN
        return
    origin = values[start]
    for t in range(start, stop):
        if counts(values[t], ignored, t):
            offset = values[t] - origin
            total += offset
            reach = max(reach, fabs(offset))
            count += 1
    mean[0] = origin + total / count
    origin = mean[0]
    cdef double per_reach = 1 / max(reach, 1e-300)
    for t in range(start, stop):
        if counts(values[t], ignored, t):
            offset = (values[t] - origin) * per_reach
            squares += offset * offset
    deviation[0] = sqrt(squares / count) / per_reach
