"""Eager swaps for k-medoids (FasterPAM: Schubert and Rousseeuw 2021).

With d1 and d2 a point's distances to its two nearest medoids, and d that to a candidate, putting
the candidate in the place of medoid k changes the total by

    sum over all points of min(d, d1) - d1  +  sum over k's points of min(d, d2) - min(d, d1)
"""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from vector cimport LANES, lane_sum, load, splat, vec, vmin, where_equal

import numpy as np

from tsdisc._threads import check_cancelled

cdef enum:
    MOST_MASKED = 2 * LANES  # with more medoids, one scalar pass beats a masked pass for each
    DISTANCES_PER_TURN = 50_000_000  # between two looks for Ctrl-C

cdef struct Points:
    Py_ssize_t n, k
    double* first  # d1
    double* second  # d2
    double* owner  # the position of the nearest among the medoids


def swap(const double[:, ::1] distances, int64_t[::1] medoids, double least_gain):
    """Improve `medoids` until no single swap gains `least_gain`, and return the total distance."""
    cdef Py_ssize_t n = distances.shape[0], k = medoids.shape[0], candidate = 0, n_idle = 0, best, i
    cdef double[:, ::1] work = np.empty((4, n))
    cdef Points points = Points(n, k, &work[0, 0], &work[1, 0], &work[2, 0])
    cdef double* changes = &work[3, 0]
    cdef Py_ssize_t n_read = 0
    with nogil:
        assign(&points, &distances[0, 0], &medoids[0])
        while n_idle < n:
            swap_changes(&points, &distances[candidate, 0], changes)
            best = 0
            for i in range(k):
                if changes[i] < changes[best] - least_gain:
                    best = i
            if changes[best] < -least_gain:
                medoids[best], n_idle, n_read = candidate, 0, n_read + k * n
                assign(&points, &distances[0, 0], &medoids[0])
            n_idle += 1
            candidate = (candidate + 1) % n
            n_read += n
            if n_read > DISTANCES_PER_TURN:
                n_read = 0
                with gil:
                    check_cancelled()
    return np.sum(work[0])


cdef void assign(Points* points, const double* distances, const int64_t* medoids) noexcept nogil:
    cdef Py_ssize_t i, medoid
    cdef double d
    for i in range(points.n):
        points.first[i] = points.second[i] = INFINITY
        points.owner[i] = 0
    for medoid in range(points.k):
        for i in range(points.n):
            d = distances[medoids[medoid] * points.n + i]
            points.owner[i] = medoid if d < points.first[i] else points.owner[i]
            points.second[i] = min(points.second[i], max(d, points.first[i]))
            points.first[i] = min(points.first[i], d)


cdef void swap_changes(const Points* points, const double* d, double* changes) noexcept nogil:
    cdef vec shared = splat(0), kept, loss
    cdef vec losses[MOST_MASKED]
    cdef Py_ssize_t medoid, i = 0
    cdef double common, nearer
    for medoid in range(points.k):
        changes[medoid] = 0
    if points.k <= MOST_MASKED:
        for medoid in range(points.k):
            losses[medoid] = splat(0)
        while i + LANES <= points.n:
            kept = vmin(load(d + i), load(points.first + i))
            loss = vmin(load(d + i), load(points.second + i)) - kept
            shared += kept - load(points.first + i)
            for medoid in range(points.k):
                losses[medoid] += where_equal(load(points.owner + i), splat(medoid), loss, splat(0))
            i += LANES
        for medoid in range(points.k):
            changes[medoid] = lane_sum(losses[medoid])
    common = lane_sum(shared)
    while i < points.n:
        nearer = min(d[i], points.first[i])
        common += nearer - points.first[i]
        changes[<Py_ssize_t>points.owner[i]] += min(d[i], points.second[i]) - nearer
        i += 1
    for medoid in range(points.k):
        changes[medoid] += common
