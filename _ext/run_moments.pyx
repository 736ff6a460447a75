"""Mean and deviation of each run of a series, in place and without its missing samples."""

from cython cimport floating
from libc.math cimport NAN, fabs, isfinite, isnan, sqrt
from libc.stdint cimport int64_t, uint8_t
from vector cimport LANES, lane_max, lane_sum, lanes, splat, vabs, vec, vmax, where_equal

cdef double SHRUNK = 2.0 ** -64  # a scale at which no sum overflows


def run_moments(const floating[:] values, const int64_t[::1] starts, const int64_t[::1] stops,
                double[:] means, double[:] deviations=None, const uint8_t[::1] ignored=None):
    """`ignored` is a mask of samples to leave out as well."""
    cdef const uint8_t* mask = NULL
    cdef bint has_deviations = deviations is not None
    cdef Py_ssize_t run
    cdef double* deviation
    if ignored is not None:
        mask = &ignored[0]
    with nogil:
        for run in range(starts.shape[0]):
            deviation = &deviations[run] if has_deviations else NULL
            if not moments(values, mask, starts[run], stops[run], 1, &means[run], deviation):
                moments(values, mask, starts[run], stops[run], SHRUNK, &means[run], deviation)


cdef inline double sample(const floating[:] values, const uint8_t* ignored,
                          Py_ssize_t t) noexcept nogil:
    return NAN if ignored != NULL and ignored[t] else values[t]


cdef inline vec samples(const floating[:] values, const uint8_t* ignored,
                        Py_ssize_t t) noexcept nogil:
    cdef vec x = splat(0), flags = splat(0)
    cdef Py_ssize_t lane
    if values.strides[0] == sizeof(floating):  # so that the compiler makes it one load
        for lane in range(LANES):
            lanes(&x)[lane] = (&values[t])[lane]
    else:
        for lane in range(LANES):
            lanes(&x)[lane] = values[t + lane]
    if ignored == NULL:
        return x
    for lane in range(LANES):
        lanes(&flags)[lane] = ignored[t + lane]
    return where_equal(flags, splat(0), x, splat(NAN))


cdef inline bint moments(const floating[:] values, const uint8_t* ignored, Py_ssize_t start,
                         Py_ssize_t stop, double scale, double* mean,
                         double* deviation) noexcept nogil:
    """Works on values * scale. False if a sum overflowed."""
    # Sums are taken about the first value, so that an offset cancels nothing, and squares in units
    # of the largest distance from it, so that none overflows. Each sum goes by vectors as far as
    # it can, and then by samples.
    cdef double origin, offset, total = 0, reach = 0, squares = 0, count = 0
    cdef vec x, totals = splat(0), reaches = splat(0), counts = splat(0)
    cdef Py_ssize_t t, n_vectors = 0
    while start < stop and isnan(sample(values, ignored, start)):
        start += 1
    if start == stop:
        mean[0] = NAN
        if deviation != NULL:
            deviation[0] = NAN
        return True
    origin = values[start] * scale
    if stop - start >= 4 * LANES:
        n_vectors = (stop - start) // LANES
        for t in range(n_vectors):
            x = samples(values, ignored, start + t * LANES) * splat(scale) - splat(origin)
            totals += where_equal(x, x, x, splat(0))
            counts += where_equal(x, x, splat(1), splat(0))
            reaches = vmax(vabs(x), reaches)
        total, count, reach = lane_sum(totals), lane_sum(counts), lane_max(reaches)
    for t in range(start + n_vectors * LANES, stop):
        offset = sample(values, ignored, t) * scale - origin
        if not isnan(offset):
            total, count, reach = total + offset, count + 1, max(reach, fabs(offset))
    origin += total / count
    mean[0] = origin / scale
    if deviation == NULL or not isfinite(origin):
        return isfinite(origin)

    cdef double per_reach = 1 / max(reach, 1e-300)
    if n_vectors:
        totals = splat(0)
        for t in range(n_vectors):
            x = samples(values, ignored, start + t * LANES) * splat(scale) - splat(origin)
            x *= splat(per_reach)
            totals += where_equal(x, x, x * x, splat(0))
        squares = lane_sum(totals)
    for t in range(start + n_vectors * LANES, stop):
        offset = (sample(values, ignored, t) * scale - origin) * per_reach
        if not isnan(offset):
            squares += offset * offset
    deviation[0] = sqrt(squares / count) / per_reach / scale
    return isfinite(deviation[0])
