"""Persist's score for every bin that the candidate cuts allow.

The candidates cut the values into m cells. Bin (i, j) holds the cells i..j-1.
"""

from libc.math cimport INFINITY, fabs, log
from libc.stdint cimport int64_t

cdef double CLAMP = 1e-6


def count_steps(const int64_t[::1] cells, const int64_t[:, ::1] spans, int64_t[:, ::1] steps):
    """Adds each step from cell a to cell b to steps[a + 1, b + 1]; a missing sample is cell -1."""
    cdef Py_ssize_t span, t
    with nogil:
        for span in range(spans.shape[0]):
            for t in range(spans[span, 0] + 1, spans[span, 1]):
                steps[cells[t - 1] + 1, cells[t] + 1] += 1


def score_bins(const int64_t[:, ::1] steps, const int64_t[::1] ranks,
               const double[::1] positions, double least_width, bint wasserstein,
               double[:, ::1] scores):
    """scores[i, j] compares a, the share of steps from the bin that stay, with p, its share of
    the samples. It is -inf for a bin that is empty, or too narrow in `positions`.

    steps[i, j] counts the steps from cells below i to cells below j; ranks[i] counts the samples.
    """
    cdef Py_ssize_t m = ranks.shape[0] - 1, i, j
    cdef double p, a, leaving, staying
    with nogil:
        for i in range(m + 1):
            for j in range(m + 1):
                if ranks[j] <= ranks[i] or positions[j] - positions[i] < least_width:
                    scores[i, j] = -INFINITY
                    continue
                leaving = steps[j, m] - steps[i, m]
                staying = steps[j, j] - steps[i, j] - steps[j, i] + steps[i, i]
                p = clamp(<double>(ranks[j] - ranks[i]) / ranks[m])
                a = clamp(staying / leaving) if leaving else p
                if wasserstein:
                    scores[i, j] = a - p
                else:
                    scores[i, j] = fabs(a - p) * log(a * (1 - p) / (p * (1 - a))) / 2


cdef inline double clamp(double share) noexcept nogil:
    return min(max(share, CLAMP), 1 - CLAMP)
