"""Searches for the bins of highest total score, where scores[i, j] is that of edges i and j.

Each writes the k + 1 edges of k bins to edges[k - 1] and their score to totals[k - 1], and returns
the highest count that it could reach. A score of -inf forbids a bin. Ties go to the lowest edge.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t


def greedy(const double[:, ::1] scores, int64_t[:, ::1] edges, double[::1] totals):
    """Adds the best edge to those already chosen."""
    cdef Py_ssize_t m = scores.shape[0] - 1, k = 1, c, low, high, edge, best = 0
    cdef double gain, most
    with nogil:
        edges[0, 0], edges[0, 1], totals[0] = 0, m, scores[0, m]
        while k < edges.shape[0]:
            most = -INFINITY
            for c in range(k):
                low, high = edges[k - 1, c], edges[k - 1, c + 1]
                for edge in range(low + 1, high):
                    gain = scores[low, edge] + scores[edge, high] - scores[low, high]
                    if gain > most:
                        most, best = gain, edge
            if most == -INFINITY:
                break
            for c in range(k + 1):
                edges[k, c + (edges[k - 1, c] > best)] = edges[k - 1, c]
                if edges[k - 1, c] < best:
                    edges[k, c + 1] = best
            totals[k] = totals[k - 1] + most
            k += 1
    return k


def exact(const double[:, ::1] scores, int64_t[:, ::1] edges, double[::1] totals,
          double[:, ::1] best):
    """best[k, i] = max over j > i of scores[i, j] + best[k - 1, j], for k + 1 bins from i on."""
    cdef Py_ssize_t m = scores.shape[0] - 1, k = 0, i, c
    with nogil:
        while k < edges.shape[0]:
            for i in range(m):
                best[k, i] = scores[i, m] if k == 0 else -INFINITY
                if k and i + 1 < m:
                    c = next_edge(&scores[i, 0], &best[k - 1, 0], i + 1, m)
                    best[k, i] = scores[i, c] + best[k - 1, c]
            if best[k, 0] == -INFINITY:
                break
            edges[k, 0], edges[k, k + 1], totals[k] = 0, m, best[k, 0]
            for c in range(k):
                i = edges[k, c]
                edges[k, c + 1] = next_edge(&scores[i, 0], &best[k - 1 - c, 0], i + 1, m)
            k += 1
    return k


cdef inline Py_ssize_t next_edge(const double* scores, const double* rest,
                                 Py_ssize_t first, Py_ssize_t stop) noexcept nogil:
    cdef Py_ssize_t j, best = first
    cdef double most = -INFINITY
    for j in range(first, stop):
        if scores[j] + rest[j] > most:
            most, best = scores[j] + rest[j], j
    return best
