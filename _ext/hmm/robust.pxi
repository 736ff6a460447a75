# Independent columns, each a Student's t of 7 degrees of freedom or else an outlier:
#
#     p(x | k) = heights[k] * closeness^4 + outlier_height / (1 + ((x - centre) / reach)^2)
#
# with closeness = 1 / (1 + z^2 / 7) and z = (x - mean) / scale. The outlier part is the same in
# every state and has the heavier tail, so a far value says nothing of the state. Densities are per
# `reach`, which keeps them in range in any units. Each column's density is raised to a power.
#
# The statistics of each state and column are the posterior sums of 1, of the t part's share, and of
# that share times the t's weight (8/7 closeness) times 1, z and z^2.

cdef class Robust(Emission):
    cdef const double[:, :, ::1] cores  # (mean | 1 / scale | height, state, column)
    cdef const double[:, ::1] outliers  # (centre | 1 / reach | height | power, column)

    def __init__(self, Py_ssize_t first_column, const double[:, :, ::1] cores,
                 const double[:, ::1] outliers):
        require(outliers.shape[1] == cores.shape[2])
        self.cores, self.outliers, self.n_states = cores, outliers, cores.shape[1]
        self.first_column, self.end_column = first_column, first_column + cores.shape[2]
        self.n_statistics = 5 * self.n_states * cores.shape[2]

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        cdef Py_ssize_t t, k, d, n = self.n_states, n_steps = block.n_steps
        cdef const vec* x
        cdef const vec* outlier
        cdef vec mean, inverse_scale, height, log_unit, power, close, term
        for d in range(self.cores.shape[2]):
            x, outlier = block.column(self.first_column + d), self.outlier_densities(block, d)
            log_unit, power = splat(log(self.outliers[1, d])), splat(self.outliers[3, d])
            for k in range(n):
                mean, inverse_scale = splat(self.cores[0, k, d]), splat(self.cores[1, k, d])
                height = splat(self.cores[2, k, d])
                for t in range(n_steps):
                    close = closeness((x[t] - mean) * inverse_scale, 7)
                    close *= close
                    term = vlog(height * close * close + outlier[t]) + log_unit
                    term = if_seen(x[t], power * term)
                    out[t * n + k] = term if d == 0 else out[t * n + k] + term

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        cdef Py_ssize_t t, k, d, i, n = self.n_states, n_steps = block.n_steps
        cdef const vec* x
        cdef const vec* outlier
        cdef vec mean, inverse_scale, height, z, close, core, weight
        cdef vec sums[5]
        for d in range(self.cores.shape[2]):
            x, outlier = block.column(self.first_column + d), self.outlier_densities(block, d)
            for k in range(n):
                mean, inverse_scale = splat(self.cores[0, k, d]), splat(self.cores[1, k, d])
                height = splat(self.cores[2, k, d])
                for i in range(5):
                    sums[i] = splat(0)
                for t in range(n_steps):
                    z = vmax(vmin((x[t] - mean) * inverse_scale, splat(1e100)), splat(-1e100))
                    close = closeness(z, 7)
                    core = height * (close * close) * (close * close)
                    weight = if_seen(x[t], posteriors[t * n + k])
                    sums[0] += weight
                    weight *= core / (core + outlier[t])
                    sums[1] += weight
                    weight *= splat(8.0 / 7) * close
                    sums[2] += weight
                    sums[3] += weight * z
                    sums[4] += weight * z * z
                for i in range(5):
                    statistics[(i * n + k) * self.cores.shape[2] + d] += lane_sum(sums[i])

    cdef const vec* outlier_densities(self, Block block, Py_ssize_t d) noexcept nogil:
        cdef const vec* x = block.column(self.first_column + d)
        cdef vec centre = splat(self.outliers[0, d]), inverse_reach = splat(self.outliers[1, d])
        cdef vec height = splat(self.outliers[2, d])
        cdef Py_ssize_t t
        for t in range(block.n_steps):
            block.work[t] = height * closeness((x[t] - centre) * inverse_reach, 1)
        return block.work


cdef inline vec closeness(vec z, double freedom) noexcept nogil:
    """Tiny rather than NaN for a missing value."""
    return splat(freedom) / (splat(freedom) + vmin(z * z, splat(FARTHEST)))
