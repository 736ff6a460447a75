# What the recursions ask of an emission family, and the product of two families.

cdef class Emission:
    """Reads the columns from `first_column` up to `end_column`. NaN has the likelihood 1."""

    cdef readonly Py_ssize_t n_states, n_statistics
    cdef Py_ssize_t first_column, end_column

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        pass

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        pass

    cdef int check(self, Samples samples) except -1:
        require(self.n_states > 0 and self.first_column < self.end_column)
        if self.end_column > samples.n_columns:
            raise ValueError(f"the model reads {self.end_column} columns of {samples.n_columns}")
        return 0

    def tabulate(self, Samples samples not None, Py_ssize_t start, double[:, ::1] out):
        """The log-likelihoods of as many samples from `start` as `out` has rows."""
        self.check(samples)
        cdef Py_ssize_t first = 0, length = block_length(samples, self.n_states)
        cdef Block block = Block(samples, self.n_states, length)
        with nogil:
            while first < out.shape[0]:
                block.load(start + first, start + min(first + length, out.shape[0]))
                self.log_likelihoods(block, block.likelihoods)
                block.export(block.likelihoods, &out[first, 0])
                first += length

    def add_statistics(self, Samples samples not None, Py_ssize_t start,
                       const double[:, ::1] posteriors, double[::1] statistics):
        """Add the statistics of as many samples from `start` as `posteriors` has rows."""
        self.check(samples)
        cdef Py_ssize_t first = 0, length = block_length(samples, self.n_states)
        cdef Block block = Block(samples, self.n_states, length)
        with nogil:
            while first < posteriors.shape[0] and self.n_statistics > 0:
                block.load(start + first, start + min(first + length, posteriors.shape[0]))
                block.fill(block.likelihoods, &posteriors[first, 0])
                self.accumulate(block, block.likelihoods, &statistics[0])
                first += length


cdef class Product(Emission):
    """Columns that are independent given the state. Only `left` may itself be a product."""

    cdef Emission left, right

    def __init__(self, Emission left not None, Emission right not None):
        require(left.n_states == right.n_states and not isinstance(right, Product))
        self.left, self.right = left, right
        self.n_states = left.n_states
        self.n_statistics = left.n_statistics + right.n_statistics
        self.end_column = max(left.end_column, right.end_column)

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        cdef vec* factor = block.forward
        cdef Py_ssize_t i
        self.left.log_likelihoods(block, out)
        self.right.log_likelihoods(block, factor)
        for i in range(block.n_steps * self.n_states):
            out[i] += factor[i]

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        self.left.accumulate(block, posteriors, statistics)
        self.right.accumulate(block, posteriors, statistics + self.left.n_statistics)


cdef int require(bint condition) except -1:
    """Loops check no index, so what they are given is checked once, here."""
    if not condition:
        raise ValueError("the shapes of the model's parameters do not agree")
    return 0


cdef inline vec if_seen(vec x, vec value) noexcept nogil:
    """`value`, or 0 where x is missing."""
    return where_equal(x, x, value, splat(0))
