# A bin is a row of numbers: its count, its d means, and its d x d scatter about them.

from libc.math cimport expm1, log, sqrt


cdef enum Distance:
    KL, MAHALANOBIS, BHATTACHARYYA, HELLINGER

ctypedef struct Metric:
    int distance
    Py_ssize_t d
    const double* floors  # added to the variances
    double* work  # room for 2 d^2 + d numbers


cdef inline void absorb(double* a, const double* b, Py_ssize_t d) noexcept nogil:
    """a becomes the bin of both."""
    cdef double share = b[0] / (a[0] + b[0])
    cdef Py_ssize_t i, j
    for i in range(d):
        for j in range(d):
            a[1 + d + i * d + j] += (
                b[1 + d + i * d + j] + (b[1 + i] - a[1 + i]) * (b[1 + j] - a[1 + j]) * a[0] * share
            )
    for i in range(d):
        a[1 + i] += (b[1 + i] - a[1 + i]) * share
    a[0] += b[0]


cdef inline double distance(const Metric* m, const double* a, const double* b) noexcept nogil:
    cdef double d = max(of_one_variable(m, a, b) if m.d == 1 else of_several(m, a, b), 0)
    return sqrt(-expm1(-d) / 2) if m.distance == HELLINGER else d


cdef inline double of_one_variable(const Metric* m, const double* a,
                                   const double* b) noexcept nogil:
    cdef double shift = (a[1] - b[1]) * (a[1] - b[1])
    cdef double u = max(a[2], 0) / a[0] + m.floors[0], v = max(b[2], 0) / b[0] + m.floors[0]
    if m.distance == KL:
        return (u / v + shift / v - 1 - log(u / v)) / 2
    if m.distance == MAHALANOBIS:
        return 2 * shift / (u + v)
    return (shift / (u + v) + log((2 + u / v + v / u) / 4)) / 4


cdef inline double of_several(const Metric* m, const double* a, const double* b) noexcept nogil:
    # With covariances A and B, M = (A + B) / 2 and D the difference of the means:
    #   KL = (tr(B^-1 A) + D' B^-1 D - d + ln |B| - ln |A|) / 2
    #   Mahalanobis = D' M^-1 D
    #   Bhattacharyya = Mahalanobis / 8 + (ln |M| - (ln |A| + ln |B|) / 2) / 2
    cdef Py_ssize_t i, j, d = m.d
    cdef double* left = m.work
    cdef double* right = left + d * d
    cdef double* vector = right + d * d
    cdef double total, log_ratio
    for i in range(d):
        vector[i] = a[1 + i] - b[1 + i]
    if m.distance == KL:
        factorize(m, a, a, left)
        factorize(m, b, b, right)
        total = whitened_square(right, vector, d) - d + 2 * log_root_ratio(right, left, d)
        for j in range(d):
            for i in range(d):
                vector[i] = left[i * d + j] if i >= j else 0
            total += whitened_square(right, vector, d)
        return total / 2
    factorize(m, a, b, left)
    total = whitened_square(left, vector, d)
    if m.distance == MAHALANOBIS:
        return total
    factorize(m, a, a, right)
    log_ratio = log_root_ratio(left, right, d)
    factorize(m, b, b, right)
    return total / 8 + (log_ratio + log_root_ratio(left, right, d)) / 2


cdef inline void factorize(const Metric* m, const double* a, const double* b,
                           double* factor) noexcept nogil:
    """Cholesky's lower triangle of the mean of two bins' covariances."""
    cdef Py_ssize_t i, j, k, d = m.d
    cdef double entry
    for i in range(d):
        for j in range(i + 1):
            entry = (a[1 + d + i * d + j] / a[0] + b[1 + d + i * d + j] / b[0]) / 2
            for k in range(j):
                entry -= factor[i * d + k] * factor[j * d + k]
            if j < i:
                factor[i * d + j] = entry / factor[j * d + j]
            else:
                factor[i * d + i] = sqrt(max(entry, 0) + m.floors[i])


cdef inline double whitened_square(const double* factor, double* vector,
                                   Py_ssize_t d) noexcept nogil:
    """|factor^-1 vector|^2. The vector is overwritten."""
    cdef double total = 0
    cdef Py_ssize_t i, k
    for i in range(d):
        for k in range(i):
            vector[i] -= factor[i * d + k] * vector[k]
        vector[i] /= factor[i * d + i]
        total += vector[i] * vector[i]
    return total


cdef inline double log_root_ratio(const double* above, const double* below,
                                  Py_ssize_t d) noexcept nogil:
    """Half the logarithm of the ratio of two determinants, from their factors."""
    cdef double total = 0
    cdef Py_ssize_t i
    for i in range(d):
        total += log(above[i * d + i] / below[i * d + i])
    return total
