# Independent Gaussian columns: log p(x | k) = sum over columns of log_peak - z^2 / 2, with
# z = (x - mean) * inverse_deviation.
#
# The statistics of each state and column are the posterior sums of 1, z and z^2. Being in the
# state's own units, they neither cancel under an offset nor overflow.

cdef double FARTHEST = 1e200  # a cap on z^2: no finite value is impossible, and no sum overflows


cdef class Gaussian(Emission):
    cdef const double[:, :, ::1] parameters  # (mean | inverse deviation | log peak, state, column)

    def __init__(self, Py_ssize_t first_column, const double[:, :, ::1] parameters):
        self.parameters = parameters
        self.first_column, self.end_column = first_column, first_column + parameters.shape[2]
        self.n_states = parameters.shape[1]
        self.n_statistics = 3 * self.n_states * parameters.shape[2]

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        cdef Py_ssize_t t, k, d, n = self.n_states, n_steps = block.n_steps
        cdef const vec* x
        cdef vec mean, inverse_deviation, log_peak, z, term, farthest = splat(FARTHEST)
        for k in range(n):
            for d in range(self.parameters.shape[2]):
                x = block.column(self.first_column + d)
                mean = splat(self.parameters[0, k, d])
                inverse_deviation = splat(self.parameters[1, k, d])
                log_peak = splat(self.parameters[2, k, d])
                for t in range(n_steps):
                    z = (x[t] - mean) * inverse_deviation
                    term = if_seen(x[t], log_peak - splat(0.5) * vmin(z * z, farthest))
                    out[t * n + k] = term if d == 0 else out[t * n + k] + term

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        cdef Py_ssize_t t, k, d, n = self.n_states, n_steps = block.n_steps
        cdef const vec* x
        cdef vec mean, inverse_deviation, weight, z, count, total, squares
        for k in range(n):
            for d in range(self.parameters.shape[2]):
                x = block.column(self.first_column + d)
                mean = splat(self.parameters[0, k, d])
                inverse_deviation = splat(self.parameters[1, k, d])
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
