"""OptMerg's programme over all ranges of bins i..j, with d[k] the distance from bin k to the next:

    split[i, j] = the first k that maximises sim[i, k] + sim[k + 1, j] + d[k]
    sim[i, j] = sim[i, k] + sim[k + 1, j] there;   sim[i, i] = 0;   sim[i, i + 1] = exp(-d[i])
"""

from libc.math cimport INFINITY, exp
from libc.stdint cimport int16_t
from vector cimport LANES, lane_max, load, splat, vec, vmax

cdef enum:
    STRIDE = 4 * LANES

cdef double TIE = 1e-10  # sums this close differ only by the order of their terms


def fill_columns(const double[::1] d, double[:, ::1] sim, int16_t[:, ::1] split,
                 double[::1] column, double[::1] right, Py_ssize_t first, Py_ssize_t stop):
    """The ranges with j from `first` to `stop`. column[i] = sim[i, j]; right[k] adds d[k] to
    column[k + 1]."""
    cdef Py_ssize_t i, j, k
    with nogil:
        for j in range(first, stop):
            sim[j, j] = column[j] = 0
            for i in reversed(range(j)):
                right[i] = column[i + 1] + d[i]
                k = first_best(&sim[i, 0], &right[0], i, j)
                column[i] = sim[i, k] + column[k + 1] if j > i + 1 else exp(-d[i])
                sim[i, j], split[i, j] = column[i], k


cdef inline Py_ssize_t first_best(const double* left, const double* right, Py_ssize_t start,
                                  Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t k = start
    cdef double best = -INFINITY
    cdef vec highest = splat(best)
    while k + STRIDE <= stop:
        highest = vmax(highest, highest_sums(left + k, right + k))
        k += STRIDE
    best = lane_max(highest)
    for k in range(k, stop):
        best = max(best, left[k] + right[k])
    best -= TIE
    k = start
    while k + STRIDE < stop and lane_max(highest_sums(left + k, right + k)) < best:
        k += STRIDE
    while k + 1 < stop and left[k] + right[k] < best:
        k += 1
    return k


cdef inline vec highest_sums(const double* a, const double* b) noexcept nogil:
    return vmax(
        vmax(load(a) + load(b), load(a + LANES) + load(b + LANES)),
        vmax(load(a + 2 * LANES) + load(b + 2 * LANES), load(a + 3 * LANES) + load(b + 3 * LANES)),
    )
