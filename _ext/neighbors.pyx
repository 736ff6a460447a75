"""The k smallest of each row of distances, kept up as blocks of columns arrive."""

from libc.stdint cimport int64_t

from nearest_list cimport insert


def keep_nearest(const double[:, ::1] block, Py_ssize_t offset, double[:, ::1] distances,
                 int64_t[:, ::1] indices):
    cdef Py_ssize_t i, j, k = distances.shape[1]
    with nogil:
        for i in range(block.shape[0]):
            for j in range(block.shape[1]):
                if block[i, j] <= distances[i, k - 1]:
                    insert(&distances[i, 0], &indices[i, 0], k, block[i, j], offset + j)
