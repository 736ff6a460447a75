from libc.stdint cimport int64_t


cdef inline void insert(double* distances, int64_t* indices, Py_ssize_t k, double distance,
                        int64_t index) noexcept nogil:
    """Keep the k nearest in order, the lower index first among equals."""
    cdef Py_ssize_t at = k
    while at and (
        distance < distances[at - 1] or distance == distances[at - 1] and index < indices[at - 1]
    ):
        if at < k:
            distances[at], indices[at] = distances[at - 1], indices[at - 1]
        at -= 1
    if at < k:
        distances[at], indices[at] = distance, index
