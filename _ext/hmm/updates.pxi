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


def maximise_robust(const double[:, :, ::1] sums, const double[:, ::1] floors, double[:, ::1] means,
                    double[:, ::1] scales, double[::1] shares, double least, double most):
    """In place, from the statistics of `Robust`. A state without samples keeps what it has.

    Dividing the squares by the weights, not the count, has the same fixed point and is quicker.
    """
    cdef Py_ssize_t k, d
    cdef double seen, inliers, shift, growth
    for d in range(means.shape[1]):
        seen, inliers = 1e-30, 0
        for k in range(means.shape[0]):
            seen += sums[0, k, d]
            inliers += sums[1, k, d]
            if sums[2, k, d] > 1e-30:
                shift = sums[3, k, d] / sums[2, k, d]
                growth = sqrt(max(sums[4, k, d] / sums[2, k, d] - shift * shift, 0))
                means[k, d] += shift * scales[k, d]
                scales[k, d] = max(scales[k, d] * growth, floors[k, d])
        shares[d] = min(max(1 - inliers / seen, least), most)
