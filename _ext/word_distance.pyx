"""Distances between words: out[i, j]^2 is the sum over p of squares[X[i, p], Y[j, p]]."""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t

from vector cimport LANES, aligned, lanes, splat, vec

import numpy as np


def block(const uint8_t[:, ::1] X, const uint8_t[:, ::1] Y, const double[:, ::1] squares,
          double[:, :] out):
    cdef Py_ssize_t length = X.shape[1], size = squares.shape[0], m = Y.shape[0]
    cdef Py_ssize_t i, p, symbol, lane, first = 0
    cdef double[::1] work = np.empty((length * size + 1) * LANES)
    # With a word of Y in each lane, what each symbol would add at each position.
    cdef vec* terms = aligned(&work[0])
    cdef const double* against
    cdef vec total
    with nogil:
        while first < m:
            for p in range(length):
                for lane in range(LANES):
                    against = &squares[Y[min(first + lane, m - 1), p], 0]
                    for symbol in range(size):
                        lanes(terms + p * size + symbol)[lane] = against[symbol]
            for i in range(X.shape[0]):
                total = splat(0)
                for p in range(length):
                    total += terms[p * size + X[i, p]]
                for lane in range(min(<Py_ssize_t>LANES, m - first)):
                    out[i, first + lane] = sqrt(lanes(&total)[lane])
            first += LANES
