# One column of symbol codes: log p(x | k) is looked up. The statistics are posterior counts.
# Both tables are (symbol + 1, state); the last row stands for a missing symbol.

cdef class Categorical(Emission):
    cdef const double[:, ::1] log_probabilities

    def __init__(self, Py_ssize_t column, const double[:, ::1] log_probabilities):
        self.log_probabilities = log_probabilities
        self.first_column, self.end_column = column, column + 1
        self.n_states = log_probabilities.shape[1]
        self.n_statistics = log_probabilities.shape[0] * self.n_states

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        cdef Py_ssize_t t, k, lane, n = self.n_states
        cdef Py_ssize_t rows[LANES]
        cdef const double* table = &self.log_probabilities[0, 0]
        cdef vec found = splat(0)
        for t in range(block.n_steps):
            self.find_rows(block, t, rows)
            for k in range(n):
                for lane in range(LANES):
                    lanes(&found)[lane] = table[rows[lane] + k]
                out[t * n + k] = found

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        cdef Py_ssize_t t, k, lane, n = self.n_states
        cdef Py_ssize_t rows[LANES]
        for t in range(block.n_steps):
            self.find_rows(block, t, rows)
            for k in range(n):
                for lane in range(LANES):
                    statistics[rows[lane] + k] += lanes(posteriors + t * n + k)[lane]

    cdef inline void find_rows(self, Block block, Py_ssize_t t, Py_ssize_t* rows) noexcept nogil:
        cdef vec last = splat(self.log_probabilities.shape[0] - 1)
        cdef vec code = vmax(vmin(block.column(self.first_column)[t], last), splat(0))
        cdef vec row = code * splat(self.n_states)
        cdef Py_ssize_t lane
        for lane in range(LANES):
            rows[lane] = <Py_ssize_t>lanes(&row)[lane]
