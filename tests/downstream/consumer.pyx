# cython: language_level=3, boundscheck=False, freethreading_compatible=True
"""An extension built on tsdisc's Cython API, as another project's would be."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from tsdisc cimport cython_api as api

import numpy as np


cdef class Work:
    """Scratch that starts as NaN and out of alignment, and notices a write past its ends."""

    cdef double[::1] memory
    cdef double* start

    def __init__(self, Py_ssize_t size):
        self.memory = np.full(size + 2, np.nan)
        self.memory[0] = self.memory[size + 1] = 7
        self.start = &self.memory[1]

    def check(self):
        assert self.memory[0] == self.memory[self.memory.shape[0] - 1] == 7


def filter(const double[:, ::1] table, startprob, const double[:, ::1] transmat):
    cdef Py_ssize_t t, n = table.shape[1]
    cdef Work work = Work(api.hmm_work_size(1, n))
    cdef double[:, ::1] beliefs = np.empty_like(table)
    cdef double total = 0
    with np.errstate(divide="ignore"):
        np.log(startprob, out=np.asarray(beliefs[0]))
    with nogil:
        total = api.filter_step(&table[0, 0], n, NULL, &beliefs[0, 0], work.start)
        for t in range(1, table.shape[0]):
            beliefs[t] = beliefs[t - 1]
            total += api.filter_step(&table[t, 0], n, &transmat[0, 0], &beliefs[t, 0], work.start)
    work.check()
    return total, np.exp(beliefs)


def forward_backward(const double[:, ::1] table, const double[::1] startprob,
                     const double[:, ::1] transmat):
    cdef Work work = Work(api.hmm_work_size(table.shape[0], table.shape[1]))
    cdef double[:, ::1] posteriors = np.empty_like(table)
    with nogil:
        total = api.forward_backward(&table[0, 0], table.shape[0], table.shape[1], &startprob[0],
                                     &transmat[0, 0], &posteriors[0, 0], work.start)
    work.check()
    return total, np.asarray(posteriors)


def viterbi(const double[:, ::1] table, const double[::1] startprob, const double[:, ::1] transmat):
    cdef Work work = Work(api.hmm_work_size(table.shape[0], table.shape[1]))
    cdef int64_t[::1] states = np.empty(table.shape[0], np.int64)
    with nogil:
        total = api.viterbi(&table[0, 0], table.shape[0], table.shape[1], &startprob[0],
                            &transmat[0, 0], &states[0], work.start)
    work.check()
    return np.asarray(states), total


def dtw(const double[:, ::1] x, const double[:, ::1] y, Py_ssize_t window=-1,
        double cutoff=INFINITY):
    cdef Work work = Work(api.dtw_work_size(x.shape[0], y.shape[0], x.shape[1]))
    with nogil:
        found = api.dtw(&x[0, 0], x.shape[0], &y[0, 0], y.shape[0], x.shape[1], window, cutoff,
                        work.start)
    work.check()
    return found


def apply_cuts(const double[::1] values, const double[::1] cuts):
    cdef int64_t[::1] labels = np.empty(values.shape[0], np.int64)
    with nogil:
        api.apply_cuts(&values[0], values.shape[0], &cuts[0], cuts.shape[0], &labels[0])
    return np.asarray(labels)
