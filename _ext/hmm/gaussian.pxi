# Independent Gaussian columns: log p(x | k) = sum over columns of log_peak - z^2 / 2, with
# z = (x - mean) * inverse_deviation.
#
# The statistics of each state and column are the posterior sums of 1, z and z^2. Being in the
# state's own units, they neither cancel under an offset nor overflow.

cdef double ROOT_TWO_PI = 2.5066282746310002
cdef double FARTHEST = 1e200  # a cap on z^2: no finite value is impossible, and no sum overflows


cdef class Gaussian(Emission):
    cdef const double[:, ::1] means
    cdef double* inverse_deviations  # (state, column), like the means
    cdef double* log_peaks

    def __init__(self, Py_ssize_t first_column, const double[:, ::1] means,
                 const double[:, ::1] variances, const double[::1] units,
                 const double[:, ::1] log_factors=None):
        """`variances` are in squared `units`. `log_factors` are added to the log-likelihoods."""
        cdef Py_ssize_t k, d, i, width = means.shape[1]
        require(variances.shape[0] == means.shape[0] and variances.shape[1] == width)
        require(units.shape[0] == width)
        self.means, self.n_states = means, means.shape[0]
        self.first_column, self.end_column = first_column, first_column + width
        self.n_statistics = 3 * self.n_states * width
        self.inverse_deviations = <double*>malloc(2 * self.n_states * width * sizeof(double))
        if self.inverse_deviations == NULL:
            raise MemoryError()
        self.log_peaks = self.inverse_deviations + self.n_states * width
        for k in range(self.n_states):
            for d in range(width):
                i = k * width + d
                self.inverse_deviations[i] = 1 / (sqrt(variances[k, d]) * units[d])
                self.log_peaks[i] = log(self.inverse_deviations[i] / ROOT_TWO_PI)
                if log_factors is not None:
                    self.log_peaks[i] += log_factors[k, d]

    def __dealloc__(self):
        free(self.inverse_deviations)

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        cdef Py_ssize_t t, k, d, i, n = self.n_states, width = self.means.shape[1]
        cdef Py_ssize_t n_steps = block.n_steps
        cdef const double* means = &self.means[0, 0]
        cdef const double* inverse_deviations = self.inverse_deviations
        cdef const double* log_peaks = self.log_peaks
        cdef const vec* column
        cdef vec x, z, term, farthest = splat(FARTHEST)
        for d in range(width):
            column = block.column(self.first_column + d)
            for t in range(n_steps):
                x = column[t]
                for k in range(n):
                    i = k * width + d
                    z = (x - splat(means[i])) * splat(inverse_deviations[i])
                    term = if_seen(x, splat(log_peaks[i]) - splat(0.5) * vmin(z * z, farthest))
                    out[t * n + k] = term if d == 0 else out[t * n + k] + term

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        cdef Py_ssize_t t, k, d, n = self.n_states, n_steps = block.n_steps
        cdef const vec* x
        cdef vec mean, inverse_deviation, weight, z, count, total, squares
        for k in range(n):
            for d in range(self.means.shape[1]):
                x = block.column(self.first_column + d)
                mean = splat(self.means[k, d])
                inverse_deviation = splat(self.inverse_deviations[k * self.means.shape[1] + d])
                count = total = squares = splat(0)
                for t in range(n_steps):
                    weight = if_seen(x[t], posteriors[t * n + k])
                    z = if_seen(x[t], (x[t] - mean) * inverse_deviation)
                    count += weight
                    total += weight * z
                    squares += weight * z * z
                statistics[0] += lane_sum(count)
                statistics[1] += lane_sum(total)
                statistics[2] += lane_sum(squares)
                statistics += 3
