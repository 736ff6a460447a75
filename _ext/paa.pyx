"""Piecewise aggregate approximation: the means of w equal frames of each row.

Frame f covers the time from f n / w to (f + 1) n / w, and a sample on a border counts in part for
the frames on both sides. Sums are taken about a sample, so an offset cancels nothing.
"""

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, NAN, fabs, isnan, sqrt
from vector cimport LANES, lane_sum, load, splat, vec


cdef struct Moments:
    double origin
    double mean  # about the origin
    double deviation


def frame_means(const double[:, :] rows, bint standardize, double[:, ::1] frames):
    """Each row must be contiguous. Returns False if a value is infinite."""
    cdef Py_ssize_t n = rows.shape[1], w = frames.shape[1], row, f
    cdef Py_ssize_t whole = n // w, extra = n % w, start, head, stop, tail
    cdef Moments m
    cdef const double* x
    cdef double origin, mean
    cdef bint finite = True
    with nogil:
        for row in range(rows.shape[0]):
            x = &rows[row, 0]
            m = moments(x, n)
            if m.deviation == INFINITY:
                finite = False
                break
            # A frame runs from start + head / w to stop + tail / w.
            stop = tail = 0
            for f in range(w):
                start, head = stop, tail
                stop, tail = start + whole, head + extra
                if tail >= w:
                    stop, tail = stop + 1, tail - w
                origin = x[start]
                mean = total(x + start, stop - start, origin)
                if tail:
                    mean += (x[stop] - origin) * tail / w
                mean = mean * w / n
                if isnan(mean):
                    mean = mean_with_gaps(x, start, <double>head / w, stop, <double>tail / w,
                                          &origin)
                if standardize:
                    frames[row, f] = score(origin - m.origin + mean, m)
                else:
                    frames[row, f] = origin + mean
    return finite


cdef inline double score(double value, Moments m) noexcept nogil:
    # What lies within rounding of the mean is 0: that is a cut, and all of a flat series is there.
    cdef double distance = value - m.mean
    if fabs(distance) <= 2 * DBL_EPSILON * fabs(m.origin) + 1e-13 * m.deviation:
        return 0
    return distance / m.deviation


cdef inline double total(const double* x, Py_ssize_t n, double origin) noexcept nogil:
    cdef vec sums = splat(0)
    cdef double result = 0
    cdef Py_ssize_t t = 0
    if n >= LANES:
        while t + LANES <= n:
            sums += load(x + t) - splat(origin)
            t += LANES
        result = lane_sum(sums)
    for t in range(t, n):
        result += x[t] - origin
    return result


cdef double mean_with_gaps(const double* x, Py_ssize_t start, double head,
                           Py_ssize_t stop, double tail, double* origin) noexcept nogil:
    cdef double weight, weights = 0, result = 0
    cdef Py_ssize_t t
    for t in range(start, stop + (tail > 0)):
        if not isnan(x[t]):
            if weights == 0:
                origin[0] = x[t]
            weight = (tail if t == stop else 1) - (head if t == start else 0)
            weights += weight
            result += weight * (x[t] - origin[0])
    return result / weights if weights else NAN


cdef inline Moments moments(const double* x, Py_ssize_t n) noexcept nogil:
    cdef vec sums = splat(0), even = splat(0), odd = splat(0), a, b
    cdef Py_ssize_t t = 0
    while t + 2 * LANES <= n:
        a, b = load(x + t) - splat(x[0]), load(x + t + LANES) - splat(x[0])
        sums, even, odd = sums + (a + b), even + a * a, odd + b * b
        t += 2 * LANES
    cdef double mean = lane_sum(sums), squares = lane_sum(even + odd)
    for t in range(t, n):
        mean += x[t] - x[0]
        squares += (x[t] - x[0]) * (x[t] - x[0])
    if not 1e-280 < squares < 1e280:
        return careful_moments(x, n)
    mean /= n
    return Moments(x[0], mean, sqrt(squares / n - mean * mean))


cdef Moments careful_moments(const double* x, Py_ssize_t n) noexcept nogil:
    """For a row with gaps, or whose squares leave the range of a double."""
    cdef double origin = NAN, reach = 0, mean = 0, squares = 0, count = 0, share
    cdef Py_ssize_t t
    for t in range(n):
        if fabs(x[t]) == INFINITY:
            return Moments(0, 0, INFINITY)
        if isnan(origin):
            origin = x[t]
        if fabs(x[t] - origin) > reach:
            reach = fabs(x[t] - origin)
    if reach == 0:
        return Moments(origin, 0, 0)
    for t in range(n):
        if not isnan(x[t]):
            share = (x[t] - origin) / reach
            count, mean, squares = count + 1, mean + share, squares + share * share
    mean /= count
    return Moments(origin, reach * mean, reach * sqrt(squares / count - mean * mean))
