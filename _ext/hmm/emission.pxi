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

    def find_misfits(self, Samples samples not None, const double[:, ::1] log_peaks, double limit,
                     uint8_t[::1] out):
        """Mark the samples whose `shortfalls` exceed `limit`."""
        self.check(samples)
        require(log_peaks.shape[0] == self.n_states and log_peaks.shape[1] == samples.n_columns)
        cdef Py_ssize_t t, lane, first = 0, length = block_length(samples, self.n_states)
        cdef Block block = Block(samples, self.n_states, length)
        with nogil:
            while first < samples.n_samples:
                block.load(first, min(first + length, samples.n_samples))
                self.log_likelihoods(block, block.likelihoods)
                shortfalls(block, block.likelihoods, &log_peaks[0, 0], block.work)
                for lane in range(LANES):
                    for t in range(lane_length(&block.tables, lane)):
                        out[first] = lanes(block.work + t)[lane] > limit
                        first += 1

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


cdef void shortfalls(Block block, const vec* log_likelihoods, const double* log_peaks,
                     vec* out) noexcept nogil:
    """The least, over states, by which a sample lies below the (state, column) peaks of the columns
    that it has; NaN if it has none."""
    cdef Py_ssize_t t, k, d, n = block.tables.n_states, width = block.samples.n_columns
    cdef vec shortfall, least, seen
    for t in range(block.n_steps):
        least, seen = splat(INFINITY), splat(NAN)
        for k in range(n):
            shortfall = -log_likelihoods[t * n + k]
            for d in range(width):
                shortfall += if_seen(block.column(d)[t], splat(log_peaks[k * width + d]))
            least = vmin(shortfall, least)
        for d in range(width):
            seen = where_equal(block.column(d)[t], block.column(d)[t], least, seen)
        out[t] = seen


cdef int require(bint condition) except -1:
    """Loops check no index, so what they are given is checked once, here."""
    if not condition:
        raise ValueError("the shapes of the model's parameters do not agree")
    return 0


cdef inline vec if_seen(vec x, vec value) noexcept nogil:
    """`value`, or 0 where x is missing."""
    return where_equal(x, x, value, splat(0))
