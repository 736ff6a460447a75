"""Fill the NaN of each sequence values[starts[k]:stops[k]], unless it has nothing else."""

from libc.math cimport isnan
from libc.stdint cimport int64_t
from vector cimport LANES, lane_sum, load, splat, store, vec, where_equal

cdef enum:
    BLOCK = 64
    REACH = 4  # the longest gap that is filled by vectors


def fill(double[:] values, double value):
    """In place, and across all sequences."""
    cdef Py_ssize_t t
    cdef double* first = &values[0]
    with nogil:
        if values.strides[0] == sizeof(double):  # the compiler vectorises this one
            for t in range(values.shape[0]):
                first[t] = first[t] if first[t] == first[t] else value
        else:
            for t in range(values.shape[0]):
                values[t] = values[t] if values[t] == values[t] else value


def carry(const double[::1] values, const int64_t[::1] starts, const int64_t[::1] stops,
          Py_ssize_t way, double[::1] filled):
    """Each gap takes the value before it, going forward if `way` is 1 and back if it is -1. A gap
    with none before it takes the first value."""
    cdef Py_ssize_t k, first
    with nogil:
        for k in range(starts.shape[0]):
            first = starts[k] if way == 1 else stops[k] - 1
            carry_along(&values[first], stops[k] - starts[k], way, &filled[first])


cdef void carry_along(const double* values, Py_ssize_t n, Py_ssize_t way,
                      double* filled) noexcept nogil:
    cdef Py_ssize_t t = 0, i, stop, lowest
    while t < n - 1 and isnan(values[t * way]):
        t += 1
    cdef double last = values[t * way]
    t = 0
    while t < n:
        stop = min(t + BLOCK, n)
        lowest = t if way == 1 else 1 - stop
        if t == 0 or stop < t + BLOCK or not look_back(values + lowest, way, filled + lowest):
            for i in range(t, stop):
                last = last if isnan(values[i * way]) else values[i * way]
                filled[i * way] = last
        t, last = stop, filled[(stop - 1) * way]


cdef inline bint look_back(const double* block, Py_ssize_t way, double* filled) noexcept nogil:
    """Fill a block with no sample waiting on the last. False if a gap was too long for that."""
    cdef vec x, total = splat(0)
    cdef Py_ssize_t v, back
    for v in range(BLOCK // LANES):
        x = load(block + v * LANES)
        for back in range(1, REACH + 1):
            x = where_equal(x, x, x, load(block + v * LANES - back * way))
        store(filled + v * LANES, x)
        total += x - x
    return not isnan(lane_sum(total))


def interpolate(double[:] values, const int64_t[::1] starts, const int64_t[::1] stops,
                const double[:] times=None):
    """In place: a straight line across each gap, against `times` or else against position, and
    the nearest value beyond either end."""
    cdef Py_ssize_t k, t, before, after, i
    cdef bint is_even = times is None
    cdef double share
    with nogil:
        for k in range(starts.shape[0]):
            t = starts[k]
            while t < stops[k]:
                if isnan(values[t]):
                    after = t + 1
                    while after < stops[k] and isnan(values[after]):
                        after += 1
                    before = t - 1 if t > starts[k] else min(after, stops[k] - 1)
                    for i in range(t, after):
                        if before >= t or after == stops[k]:
                            values[i] = values[before]
                            continue
                        if is_even or times[after] == times[before]:
                            share = <double>(i - before) / (after - before)
                        else:
                            share = (times[i] - times[before]) / (times[after] - times[before])
                        values[i] = values[before] + share * (values[after] - values[before])
                    t = after
                t += 1
