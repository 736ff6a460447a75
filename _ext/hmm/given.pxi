# Log-likelihoods that the caller has worked out: column k holds those of state k.

cdef class Given(Emission):
    def __init__(self, Py_ssize_t n_states):
        self.n_states = self.end_column = n_states

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        cdef Py_ssize_t t, k, n = self.n_states
        cdef const vec* given
        for k in range(n):
            given = block.column(k)
            for t in range(block.n_steps):
                out[t * n + k] = if_seen(given[t], given[t])
