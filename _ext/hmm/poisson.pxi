# Independent counts: log p(x | k) = sum over columns of x log(rate) - rate - log(x!).
# The statistics of each state and column are the posterior sums of 1 and x.

cdef class Poisson(Emission):
    cdef const double[:, ::1] rates

    def __init__(self, Py_ssize_t first_column, const double[:, ::1] rates):
        self.rates = rates
        self.first_column, self.end_column = first_column, first_column + rates.shape[1]
        self.n_states = rates.shape[0]
        self.n_statistics = 2 * self.n_states * rates.shape[1]

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        cdef Py_ssize_t t, k, d, n = self.n_states, n_steps = block.n_steps
        cdef const vec* x
        cdef vec* log_factorials = block.work
        cdef vec rate, log_rate, term
        for d in range(self.rates.shape[1]):
            x = block.column(self.first_column + d)
            for t in range(n_steps):
                log_factorials[t] = log_factorial(x[t])
            for k in range(n):
                rate = splat(self.rates[k, d])
                log_rate = splat(log(max(self.rates[k, d], 1e-300)))
                for t in range(n_steps):
                    term = if_seen(x[t], x[t] * log_rate - rate - log_factorials[t])
                    out[t * n + k] = term if d == 0 else out[t * n + k] + term

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        cdef Py_ssize_t t, k, d, n = self.n_states, n_steps = block.n_steps
        cdef const vec* x
        cdef vec count, total
        for k in range(n):
            for d in range(self.rates.shape[1]):
                x = block.column(self.first_column + d)
                count = total = splat(0)
                for t in range(n_steps):
                    count += if_seen(x[t], posteriors[t * n + k])
                    total += if_seen(x[t], posteriors[t * n + k] * x[t])
                statistics[0] += lane_sum(count)
                statistics[1] += lane_sum(total)
                statistics += 2


cdef inline vec log_factorial(vec x) noexcept nogil:
    # Stirling's series for (x + 8)!, where it is good to 1e-13, less the eight extra factors
    cdef vec z = x + splat(9), extra = splat(1)
    cdef int i
    for i in range(1, 9):
        extra *= x + splat(i)
    cdef vec inverse = splat(1) / z
    cdef vec squared = inverse * inverse
    cdef vec series = splat(1.0 / 1188) * squared - splat(1.0 / 1680)
    series = series * squared + splat(1.0 / 1260)
    series = series * squared - splat(1.0 / 360)
    series = series * squared + splat(1.0 / 12)
    return (
        (z - splat(0.5)) * vlog(z) - z + splat(0.9189385332046728) + series * inverse - vlog(extra)
    )
