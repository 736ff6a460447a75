"""out[row, lag] = sum over t of x[row, t + lag] * y[row, t]"""

from vector cimport LANES, lane_sum, load, splat, vec

cdef enum:
    LAGS = 6  # at a time, sharing each load of y


def lagged_products(const double[:, ::1] x, const double[:, ::1] y, double[:, ::1] out):
    cdef Py_ssize_t row, lag, first, n = x.shape[1], n_lags = out.shape[1]
    cdef double sums[LAGS]
    with nogil:
        for row in range(x.shape[0]):
            first = 0
            while first < n_lags:
                some_lags(&x[row, 0] + first, &y[row, 0], n - first, sums)
                for lag in range(min(<Py_ssize_t>LAGS, n_lags - first)):
                    out[row, first + lag] = sums[lag]
                first += LAGS


cdef inline void some_lags(const double* x, const double* y, Py_ssize_t n,
                           double* sums) noexcept nogil:
    cdef vec totals[LAGS]
    cdef Py_ssize_t lag, rest, t = 0
    for lag in range(LAGS):
        totals[lag] = splat(0)
    while t + LANES + LAGS - 1 <= n:
        for lag in range(LAGS):
            totals[lag] += load(x + t + lag) * load(y + t)
        t += LANES
    for lag in range(LAGS):
        sums[lag] = lane_sum(totals[lag])
        for rest in range(t, n - lag):
            sums[lag] += x[rest + lag] * y[rest]
