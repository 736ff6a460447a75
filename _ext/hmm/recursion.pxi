# What forward-backward and Viterbi share: a model, the blocks of a series, and the seams between.
#
# A recursion waits on its previous step, yet it forgets its start. So each lane, and each thread,
# starts from a guess. Afterwards the guess is compared with what the neighbour really handed over,
# and the work is redone from there until old and new agree. A chain that never forgets gets, by the
# same rule, one exact sequential pass.

cdef enum:
    CHECK_EVERY = 8  # steps between two comparisons of a redone lane with its earlier run

cdef double LOWEST = -1e290  # stands in for the largest of log-likelihoods that are all -inf


ctypedef struct Chain:
    const double* startprob  # for Viterbi, these two are logarithms
    const double* transmat
    const double* transposed  # for the backward pass


cdef class Recursion:
    cdef Samples samples
    cdef Emission emission
    cdef const double[::1] startprob
    cdef const double[:, ::1] transmat
    cdef Chain chain
    cdef readonly Py_ssize_t n_states, block_length, n_blocks
    cdef double* memory
    cdef double* forward_given  # (block, state): the vector that each block started from
    cdef double* forward_found  # and the one it ended with
    cdef double* backward_given
    cdef double* backward_found
    cdef double* scores  # (block): each block's share of the log-likelihood or log probability

    def __init__(self, Samples samples not None, Emission emission not None, startprob, transmat):
        emission.check(samples)
        self.samples, self.emission = samples, emission
        self.startprob, self.transmat = startprob, transmat
        self.n_states = emission.n_states
        require(len(startprob) == self.n_states and transmat.shape == (self.n_states,) * 2)
        self.chain = Chain(&self.startprob[0], &self.transmat[0, 0], NULL)
        self.block_length = block_length(samples, self.n_states)
        self.n_blocks = (samples.n_samples + self.block_length - 1) // self.block_length
        cdef Py_ssize_t i, size = self.n_blocks * self.n_states
        self.memory = <double*>malloc(sizeof(double) * (4 * size + self.n_blocks))
        if self.memory == NULL:
            raise MemoryError()
        for i in range(4 * size):
            self.memory[i] = 1.0 / self.n_states
        self.forward_given, self.forward_found = self.memory, self.memory + size
        self.backward_given, self.backward_found = self.memory + 2 * size, self.memory + 3 * size
        self.scores = self.memory + 4 * size

    def __dealloc__(self):
        free(self.memory)

    def score(self):
        cdef double total = 0
        cdef Py_ssize_t index
        for index in range(self.n_blocks):
            total += self.scores[index]
        return total if total > LOWEST else -INFINITY

    cdef Block workspace(self):
        return Block(self.samples, self.n_states, self.block_length)

    cdef Tables* load(self, Block block, Py_ssize_t index) noexcept nogil:
        cdef Py_ssize_t start = index * self.block_length
        block.load(start, min(start + self.block_length, self.samples.n_samples))
        self.emission.log_likelihoods(block, block.likelihoods)
        return &block.tables

    cdef inline double* seam(self, double* table, Py_ssize_t index) noexcept nogil:
        return table + index * self.n_states

    cdef bint take_over(self, double* given, const double* found, double tolerance) noexcept nogil:
        """Replace a guess with the neighbour's vector, if they differ. Returns whether they did."""
        cdef Py_ssize_t k
        for k in range(self.n_states):
            if given[k] != found[k] and not fabs(given[k] - found[k]) <= tolerance * found[k]:
                memcpy(given, found, self.n_states * sizeof(double))
                return True
        return False


cdef inline void pass_on(vec* vector, Py_ssize_t n, Py_ssize_t direction,
                         const double* entering) noexcept nogil:
    """Hand each lane's vector to the next lane in `direction`; the first gets `entering`."""
    cdef Py_ssize_t k, i, first = 0 if direction > 0 else LANES - 1
    for k in range(n):
        for i in range(LANES - 1, 0, -1):
            lanes(vector + k)[first + i * direction] = (
                lanes(vector + k)[first + (i - 1) * direction]
            )
        lanes(vector + k)[first] = entering[k]


cdef inline void take_lane(double* out, const vec* vector, Py_ssize_t n,
                           Py_ssize_t lane) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(n):
        out[k] = lanes(vector + k)[lane]
