"""Mean, deviation and rise of intervals of series, and the trees that ask for them.

sums[v, t, :, s] holds, for variable v of series s, the sums before time t of x, x^2 and t x, where
x is taken about the series' own mean, means[v, s]. A question is (variable, start, stop, kind).
"""

from libc.math cimport sqrt
from libc.stdint cimport int64_t

cdef enum:
    MEAN, DEVIATION, RISE

N_KINDS = 3


def answers(const double[:, :, :, ::1] sums, const double[:, ::1] means,
            const int64_t[:, ::1] questions, float[:, ::1] out):
    """out[q, s] is the answer of series s to question q."""
    cdef Py_ssize_t q, s
    with nogil:
        for q in range(questions.shape[0]):
            for s in range(out.shape[1]):
                out[q, s] = answer(sums, means, &questions[q, 0], s)


def vote(const double[:, :, :, ::1] sums, const double[:, ::1] means, const int64_t[::1] roots,
         const int64_t[:, ::1] questions, const double[::1] thresholds,
         const int64_t[:, ::1] children, const double[:, ::1] shares, double[:, ::1] out):
    """Add the class shares of each series' leaves to `out`, asking only what is on its way."""
    cdef Py_ssize_t tree, s, node, c
    with nogil:
        for tree in range(roots.shape[0]):
            for s in range(out.shape[0]):
                node = roots[tree]
                while children[node, 0] >= 0:
                    c = answer(sums, means, &questions[node, 0], s) > thresholds[node]
                    node = children[node, c]
                for c in range(out.shape[1]):
                    out[s, c] += shares[node, c]


cdef inline float answer(const double[:, :, :, ::1] sums, const double[:, ::1] means,
                         const int64_t* question, Py_ssize_t s) noexcept nogil:
    cdef Py_ssize_t v = question[0], start = question[1], stop = question[2]
    cdef double n = stop - start, total = sums[v, stop, 0, s] - sums[v, start, 0, s], moment
    if question[3] == MEAN:
        return means[v, s] + total / n
    moment = sums[v, stop, 1, s] - sums[v, start, 1, s] - total * total / n
    if moment <= 1e-12 * sums[v, stop, 1, s]:  # flat, but for rounding
        return 0
    if question[3] == DEVIATION:
        return sqrt(moment / n)
    moment = sums[v, stop, 2, s] - sums[v, start, 2, s] - total * (start + stop - 1) / 2
    return 12 * moment / (n * n - 1)  # n times the least-squares slope
