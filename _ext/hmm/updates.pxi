# Steps that every small problem waits on. In NumPy they would cost more than its recursions.

def are_distributions(const double[:, :] rows, double tolerance):
    cdef Py_ssize_t i, j
    cdef double total
    for i in range(rows.shape[0]):
        total = 0
        for j in range(rows.shape[1]):
            total += rows[i, j] if rows[i, j] >= 0 else NAN
        if not fabs(total - 1) <= tolerance:
            return False
    return True


def normalise_rows(const double[:, ::1] counts, const double[:, ::1] otherwise, double[:, ::1] out):
    """Each row of counts as a distribution, or `otherwise` where there are none."""
    cdef Py_ssize_t i, j
    cdef double total
    for i in range(counts.shape[0]):
        total = 0
        for j in range(counts.shape[1]):
            total += counts[i, j]
        for j in range(counts.shape[1]):
            out[i, j] = counts[i, j] / total if total > 0 else otherwise[i, j]


def maximise_gaussian(const double[::1] statistics, const double[::1] units,
                      const double[::1] floors, double[:, ::1] means, double[:, ::1] variances,
                      bint moves_means, bint moves_variances):
    """In place, from the statistics of `Gaussian`. A state without samples keeps what it has."""
    cdef Py_ssize_t k, d
    cdef const double* sums
    cdef double shift
    for k in range(means.shape[0]):
        for d in range(means.shape[1]):
            sums = &statistics[3 * (k * means.shape[1] + d)]
            if sums[0] > 1e-30:
                shift = sums[1] / sums[0] if moves_means else 0
                means[k, d] += shift * sqrt(variances[k, d]) * units[d]
                if moves_variances:
                    variances[k, d] *= sums[2] / sums[0] - shift * shift
                    variances[k, d] = max(variances[k, d], floors[d])
