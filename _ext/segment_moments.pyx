"""Bins of a series as Gaussians: their moments in one pass, and distances between them."""

from cython cimport floating
from libc.stdint cimport int64_t
from segment_bins cimport Metric, absorb, distance
from vector cimport LANES, lane_sum, load, splat, vec

cdef enum:
    CHUNK = 256  # samples that are centred and summed while they are in the cache

CHUNK_SIZE = CHUNK


def bin_moments(const floating[:, :] values, const double[::1] scales, const int64_t[::1] edges,
                double[:, ::1] bins, double[::1] work):
    """Fill `bins` with the moments of values * scales between each two edges.

    `work` has room for one bin, and CHUNK_SIZE numbers for each variable.
    """
    cdef Py_ssize_t k, start, n, d = values.shape[1]
    cdef double* part = &work[d * CHUNK]
    with nogil:
        for k in range(edges.shape[0] - 1):
            start = min(edges[k] + CHUNK, edges[k + 1])
            describe(values, &scales[0], edges[k], start - edges[k], &work[0], &bins[k, 0])
            while start < edges[k + 1]:
                n = min(CHUNK, edges[k + 1] - start)
                describe(values, &scales[0], start, n, &work[0], part)
                absorb(&bins[k, 0], part, d)
                start += CHUNK


cdef inline void describe(const floating[:, :] values, const double* scales, Py_ssize_t start,
                          Py_ssize_t n, double* offsets, double* moments) noexcept nogil:
    # Sums are taken about the first sample, so that an offset cancels nothing.
    cdef Py_ssize_t i, j, t, d = values.shape[1], n_vectors = (n + LANES - 1) // LANES
    cdef const floating* column
    cdef double* row
    cdef double origin, scale
    cdef vec total
    moments[0] = n
    for i in range(d):
        row, column, scale = offsets + i * CHUNK, &values[start, i], scales[i]
        origin = column[0] * scale
        if values.strides[0] == sizeof(floating):
            for t in range(n):
                row[t] = column[t] * scale - origin
        else:
            for t in range(n):
                row[t] = values[start + t, i] * scale - origin
        for t in range(n, n_vectors * LANES):
            row[t] = 0
        total = splat(0)
        for t in range(n_vectors):
            total += load(row + t * LANES)
        moments[1 + i] = lane_sum(total) / n
        for j in range(i + 1):
            total = splat(0)
            for t in range(n_vectors):
                total += load(row + t * LANES) * load(offsets + j * CHUNK + t * LANES)
            moments[1 + d + i * d + j] = lane_sum(total) - n * moments[1 + i] * moments[1 + j]
            moments[1 + d + j * d + i] = moments[1 + d + i * d + j]
    for i in range(d):
        moments[1 + i] += values[start, i] * scales[i]


def pool(const double[:, ::1] bins, Py_ssize_t d, const int64_t[::1] edges, double[:, ::1] pooled):
    """pooled[k], which comes in as the bin at edges[k], takes in the rest up to edges[k + 1]."""
    cdef Py_ssize_t k, i
    with nogil:
        for k in range(edges.shape[0] - 1):
            for i in range(edges[k] + 1, edges[k + 1]):
                absorb(&pooled[k, 0], &bins[i, 0], d)


def distances(int kind, const double[::1] floors, double[::1] work, const double[:, ::1] bins,
              const int64_t[::1] sources, const int64_t[::1] targets, double[::1] out):
    cdef Metric metric = Metric(kind, floors.shape[0], &floors[0], &work[0])
    cdef Py_ssize_t k
    with nogil:
        for k in range(out.shape[0]):
            out[k] = distance(&metric, &bins[sources[k], 0], &bins[targets[k], 0])
