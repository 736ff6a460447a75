"""Fill the NaN of one sequence in place. At least one sample must have been seen."""

from libc.math cimport isnan


def carry(double[:] values):
    """Each gap takes the value before it; one at the start takes the first value."""
    cdef Py_ssize_t t
    cdef double last
    with nogil:
        last = values[next_seen(values, 0)]
        for t in range(values.shape[0]):
            last = last if isnan(values[t]) else values[t]
            values[t] = last


def interpolate(double[:] values, const double[:] times):
    """A straight line across each gap, against `times` or, for None, against position."""
    cdef Py_ssize_t n = values.shape[0], t = 0, before, after, i
    cdef bint is_even = times is None
    cdef double share
    with nogil:
        while t < n:
            if isnan(values[t]):
                before, after = t - 1, next_seen(values, t)
                for i in range(t, after):
                    if before < 0 or after == n:
                        values[i] = values[after if before < 0 else before]
                        continue
                    if is_even or times[after] == times[before]:
                        share = <double>(i - before) / (after - before)
                    else:
                        share = (times[i] - times[before]) / (times[after] - times[before])
                    values[i] = values[before] + share * (values[after] - values[before])
                t = after
            t += 1


cdef inline Py_ssize_t next_seen(const double[:] values, Py_ssize_t t) noexcept nogil:
    while t < values.shape[0] and isnan(values[t]):
        t += 1
    return t
