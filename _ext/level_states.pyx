"""Small steps that the search for levels repeats often."""

from libc.math cimport pow, sqrt
from libc.stdint cimport int64_t


def gaps(const double[:, ::1] means, const double[:, ::1] scales, double[:, ::1] out):
    """Between each two states, in units of their summed scales."""
    cdef Py_ssize_t i, j
    for i in range(means.shape[0]):
        for j in range(means.shape[0]):
            out[i, j] = gap(means, scales, i, j)


def hold_back(const double[:, ::1] means, const double[:, ::1] scales, double reluctance,
              double near, double far, double[:, ::1] transmat):
    """Multiply each switch by `reluctance` up to a gap of `near`, fading to 1 at `far`."""
    cdef Py_ssize_t i, j
    cdef double overlap, factor
    for i in range(means.shape[0]):
        for j in range(i):
            overlap = (far - gap(means, scales, i, j)) / (far - near)
            if overlap > 0:
                factor = reluctance if overlap >= 1 else pow(reluctance, overlap)
                transmat[i, j] *= factor
                transmat[j, i] *= factor


cdef inline double gap(const double[:, ::1] means, const double[:, ::1] scales, Py_ssize_t i,
                       Py_ssize_t j) noexcept nogil:
    cdef Py_ssize_t d
    cdef double squares = 0
    for d in range(means.shape[1]):
        squares += ((means[i, d] - means[j, d]) / (scales[i, d] + scales[j, d])) ** 2
    return sqrt(squares)


def moments(const double[:, :] values, const int64_t[::1] labels, double[:, ::1] counts,
            double[:, ::1] means, double[:, ::1] squares):
    """By (state, column), into zeros: the count, mean and summed squared deviation. Skips NaN."""
    cdef Py_ssize_t t, k, d
    with nogil:
        for d in range(values.shape[1]):
            for t in range(values.shape[0]):
                if values[t, d] == values[t, d]:
                    counts[labels[t], d] += 1
                    means[labels[t], d] += values[t, d]
            for k in range(means.shape[0]):
                means[k, d] /= max(counts[k, d], 1)
            for t in range(values.shape[0]):
                if values[t, d] == values[t, d]:
                    squares[labels[t], d] += (values[t, d] - means[labels[t], d]) ** 2
