# Correlated Gaussian columns: log p(x | k) = log_peak - |W z|^2 / 2, with z = (x - mean) / unit
# and W the lower triangular inverse of the covariance's Cholesky factor.
#
# Where some columns m are missing, with P = W'W the precision, z_m takes its conditional mean
# -P_mm^-1 P_mo z_o. The marginal density is the full one there, times sqrt((2 pi)^|m| / det P_mm),
# and the conditional covariance P_mm^-1 joins the expected products.
#
# The statistics of each state are the lower triangle of the posterior sum of (1, z)(1, z)'.

cdef enum:
    MOST_COLUMNS = 64

MOST_CORRELATED_COLUMNS = MOST_COLUMNS


cdef class FullGaussian(Emission):
    cdef const double[:, ::1] means
    cdef const double[::1] inverse_units, log_peaks
    cdef const double[:, :, ::1] whiteners, precisions
    cdef Py_ssize_t width

    def __init__(self, Py_ssize_t first_column, means, inverse_units, whiteners, precisions,
                 log_peaks):
        self.means, self.inverse_units, self.log_peaks = means, inverse_units, log_peaks
        self.whiteners, self.precisions = whiteners, precisions
        self.n_states, self.width = means.shape
        require(whiteners.shape == (self.n_states, self.width, self.width))
        require(inverse_units.shape == (self.width,) and self.width <= MOST_COLUMNS)
        self.first_column, self.end_column = first_column, first_column + self.width
        self.n_statistics = self.n_states * (self.width + 1) * (self.width + 1)

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        cdef Py_ssize_t t, k, d, e, n = self.n_states, width = self.width
        cdef vec z[MOST_COLUMNS]
        cdef vec white, distance, correction, farthest = splat(FARTHEST)
        cdef const double* whitener
        cdef bint has_gaps
        for t in range(block.n_steps):
            has_gaps = self.has_gaps(block, t)
            for k in range(n):
                self.deviations(block, t, k, z)
                correction = self.fill_gaps(k, z, NULL, NULL) if has_gaps else splat(0)
                whitener = &self.whiteners[k, 0, 0]
                distance = splat(0)
                for d in range(width):
                    white = splat(0)
                    for e in range(d + 1):
                        white += splat(whitener[d * width + e]) * z[e]
                    distance += white * white
                out[t * n + k] = (
                    splat(self.log_peaks[k]) + correction - splat(0.5) * vmin(distance, farthest)
                )

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        cdef Py_ssize_t t, k, d, e, n = self.n_states, width = self.width, n_steps = block.n_steps
        cdef vec z[MOST_COLUMNS]
        cdef vec* weights = block.backward
        cdef vec* gapped = block.forward
        cdef vec* table = block.work  # (1, z) at each step
        for t in range(n_steps):
            gapped[t] = splat(self.has_gaps(block, t))
        for k in range(n):
            for t in range(n_steps):
                weights[t] = posteriors[t * n + k]
                self.deviations(block, t, k, z)
                if lanes(gapped + t)[0]:
                    self.fill_gaps(k, z, weights + t, statistics)
                table[t] = splat(1)
                for d in range(width):
                    table[(d + 1) * n_steps + t] = z[d]
            for d in range(width + 1):
                for e in range(d + 1):
                    statistics[d * (width + 1) + e] += weighted_dot(
                        weights, table + d * n_steps, table + e * n_steps, n_steps
                    )
            statistics += (width + 1) * (width + 1)

    cdef inline bint has_gaps(self, Block block, Py_ssize_t t) noexcept nogil:
        cdef vec seen = splat(1)
        cdef Py_ssize_t column
        for column in range(self.first_column, self.end_column):
            seen = if_seen(block.column(column)[t], seen)
        return lane_min(seen) == 0

    cdef inline void deviations(self, Block block, Py_ssize_t t, Py_ssize_t k,
                                vec* z) noexcept nogil:
        cdef const vec* x = block.column(self.first_column) + t
        cdef const double* mean = &self.means[k, 0]
        cdef const double* inverse_unit = &self.inverse_units[0]
        cdef Py_ssize_t d, n_steps = block.n_steps
        for d in range(self.width):
            z[d] = (x[d * n_steps] - splat(mean[d])) * splat(inverse_unit[d])

    cdef vec fill_gaps(self, Py_ssize_t k, vec* z, vec* weight, double* statistics) noexcept nogil:
        """Complete z, and return the log of the factor that turns full density into marginal.

        With `statistics`, also add the conditional covariances, and weigh empty samples zero.
        """
        cdef Py_ssize_t missing[MOST_COLUMNS]
        cdef double pull[MOST_COLUMNS]
        cdef double covariance[MOST_COLUMNS * MOST_COLUMNS]
        cdef Py_ssize_t lane, d, i, j, m
        cdef vec correction = splat(0)
        for lane in range(LANES):
            m = 0
            for d in range(self.width):
                if isnan(lanes(z + d)[lane]):
                    lanes(z + d)[lane] = 0
                    missing[m] = d
                    m += 1
            if m == self.width:
                lanes(&correction)[lane] = -self.log_peaks[k]
                if statistics:
                    lanes(weight)[lane] = 0
                continue
            for i in range(m):
                pull[i] = 0
                for d in range(self.width):
                    pull[i] += self.precisions[k, missing[i], d] * lanes(z + d)[lane]
                for j in range(m):
                    covariance[i * m + j] = self.precisions[k, missing[i], missing[j]]
                lanes(&correction)[lane] += log(ROOT_TWO_PI / self.inverse_units[missing[i]])
            lanes(&correction)[lane] -= invert(covariance, m) / 2
            for i in range(m):
                for j in range(m):
                    lanes(z + missing[i])[lane] -= covariance[i * m + j] * pull[j]
                    if statistics and j <= i:
                        statistics[(missing[i] + 1) * (self.width + 1) + missing[j] + 1] += (
                            lanes(weight)[lane] * covariance[i * m + j]
                        )
        return correction


cdef inline double weighted_dot(const vec* weights, const vec* a, const vec* b,
                                Py_ssize_t length) noexcept nogil:
    cdef vec even = splat(0), odd = splat(0)  # two sums, so that neither waits on itself
    cdef Py_ssize_t t
    for t in range(0, length - 1, 2):
        even += weights[t] * a[t] * b[t]
        odd += weights[t + 1] * a[t + 1] * b[t + 1]
    if length % 2:
        even += weights[length - 1] * a[length - 1] * b[length - 1]
    return lane_sum(even + odd)


cdef double invert(double* matrix, Py_ssize_t m) noexcept nogil:
    """Gauss-Jordan in place on a positive definite matrix. Returns its log determinant."""
    cdef double pivot, factor, log_determinant = 0
    cdef Py_ssize_t p, i, j
    for p in range(m):
        pivot = matrix[p * m + p]
        log_determinant += log(pivot)
        matrix[p * m + p] = 1
        for j in range(m):
            matrix[p * m + j] /= pivot
        for i in range(m):
            if i != p:
                factor = matrix[i * m + p]
                matrix[i * m + p] = 0
                for j in range(m):
                    matrix[i * m + j] -= factor * matrix[p * m + j]
    return log_determinant
