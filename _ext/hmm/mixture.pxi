# The E step of a chain without memory, which needs no recursion:
#
#     posterior[t, k] = weight[k] * likelihood[t, k] / its sum over k

@cython.final
cdef class Mixture(Recursion):
    """Takes the logarithms of the weights as `startprob`."""

    def weigh(self, Py_ssize_t first, Py_ssize_t last, double[::1] counts):
        """`counts` is laid out as for `ForwardBackward.smooth`. Every sample counts as a start."""
        cdef Block block = self.workspace()
        cdef Py_ssize_t index, n = self.n_states
        with nogil:
            mode = flush_denormals()
            for index in range(first, last):
                self.scores[index] = unrolled_shares(
                    share_out, n, self.load(block, index), self.chain.startprob, &counts[0]
                )
                self.emission.accumulate(block, block.likelihoods, &counts[0] + n + n * n)
            restore_denormals(mode)


cdef inline double share_out(Py_ssize_t n, Tables* tables, const double* log_weights,
                             double* counts) noexcept nogil:
    """Turn log-likelihoods into posteriors, and return the block's share of the log-likelihood."""
    cdef vec* row
    cdef vec total, scale, peaks = splat(0)
    cdef Py_ssize_t t, k, lane
    for t in range(tables.n_steps):
        row = tables.likelihoods + t * n
        for k in range(n):
            row[k] += splat(log_weights[k])
        peaks += exponentiate(n, row)
        total = splat(0)
        for k in range(n):
            total += row[k]
        tables.forward_scales[t] = scale = splat(1) / total
        for k in range(n):
            row[k] *= scale
    for lane in range(LANES):
        for t in range(lane_length(tables, lane) * n, tables.n_steps * n):
            lanes(tables.likelihoods + t)[lane] = 0
    for k in range(n):
        total = splat(0)
        for t in range(tables.n_steps):
            total += tables.likelihoods[t * n + k]
        counts[k] += lane_sum(total)
    return lane_sum(peaks) - sum_of_logs(tables.forward_scales, tables.n_steps)


cdef extern from * nogil:
    double unrolled_shares "UNROLLED"(
        double (*f)(Py_ssize_t, Tables*, const double*, double*) noexcept nogil,
        Py_ssize_t, Tables*, const double*, double*)
