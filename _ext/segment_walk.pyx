"""Power iteration on a banded transition matrix, whose row i begins at column firsts[i]."""

from libc.math cimport fabs
from libc.stdint cimport int64_t


def walk(const double[:, ::1] band, const int64_t[::1] firsts, double[::1] shares,
         double[::1] following, Py_ssize_t n_steps):
    """Move `shares` on by `n_steps`, and return how much the last step changed them."""
    cdef Py_ssize_t i, j, n = band.shape[0]
    cdef double change = 0, share
    cdef double* targets
    with nogil:
        for _ in range(n_steps):
            following[:] = 0
            for i in range(n):
                share, targets = shares[i], &following[firsts[i]]
                for j in range(band.shape[1]):
                    targets[j] += share * band[i, j]
            change = 0
            for i in range(n):
                change += fabs(following[i] - shares[i])
                shares[i] = following[i]
    return change
