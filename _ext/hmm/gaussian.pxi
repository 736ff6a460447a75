# Independent Gaussian columns: log p(x | k) = sum over columns of log_peak - z^2 / 2, with
# z = (x - mean) / deviation.
#
# The statistics of each state and column are the posterior sums of 1, z and z^2. Being in the
# state's own units, they neither cancel under an offset nor overflow.

cdef double ROOT_TWO_PI = 2.5066282746310002
cdef double FARTHEST = 1e200  # a cap on z^2: no finite value is impossible, and no sum overflows


ctypedef struct Bell:
    double mean, sharpness, log_peak  # sharpness = 1 / (deviation * sqrt 2), which saves the half


ctypedef struct Tile:  # a block, and as many of the states as the registers hold
    const vec* columns
    const Bell* bells
    Py_ssize_t n_steps, width, n_states


cdef class Gaussian(Emission):
    cdef Bell* bells  # (column, state)
    cdef Py_ssize_t width

    def __init__(self, Py_ssize_t first_column, const double[:, ::1] means,
                 const double[:, ::1] variances, const double[::1] units,
                 const double[:, ::1] log_factors=None):
        """`variances` are in squared `units`. `log_factors` are added to the log-likelihoods."""
        cdef Py_ssize_t k, d, width = means.shape[1]
        require(variances.shape[0] == means.shape[0] and variances.shape[1] == width)
        require(units.shape[0] == width)
        self.n_states, self.width = means.shape[0], width
        self.first_column, self.end_column = first_column, first_column + width
        self.n_statistics = 3 * self.n_states * width
        self.bells = <Bell*>malloc(self.n_states * width * sizeof(Bell))
        if self.bells == NULL:
            raise MemoryError()
        cdef Bell* bell = self.bells
        for d in range(width):
            for k in range(self.n_states):
                bell.mean, bell.sharpness = means[k, d], 1 / (sqrt(2 * variances[k, d]) * units[d])
                bell.log_peak = log(bell.sharpness * sqrt(2) / ROOT_TWO_PI)
                if log_factors is not None:
                    bell.log_peak += log_factors[k, d]
                bell += 1

    def __dealloc__(self):
        free(self.bells)

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        cdef Py_ssize_t tile, first, n = self.n_states
        for tile in range((n + MOST_UNROLLED - 1) // MOST_UNROLLED):
            first = tile * MOST_UNROLLED
            unrolled_densities(
                densities, min(n - first, MOST_UNROLLED), self.tile(block, first), out + first
            )

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        cdef Py_ssize_t tile, first, n = self.n_states, size = max(LANES, 4)  # sums fit registers
        for tile in range((n + size - 1) // size):
            first = tile * size
            unrolled_moments(
                add_moments, min(n - first, size), self.tile(block, first), posteriors + first,
                statistics + 3 * first * self.width,
            )

    cdef inline Tile tile(self, Block block, Py_ssize_t first) noexcept nogil:
        return Tile(block.column(self.first_column), self.bells + first, block.n_steps, self.width,
                    self.n_states)


cdef inline void densities(Py_ssize_t size, Tile tile, vec* out) noexcept nogil:
    cdef vec sums[MOST_UNROLLED]
    cdef vec x, z, lowest = splat(-FARTHEST)
    cdef const Bell* bells
    cdef Py_ssize_t t, d, k
    for t in range(tile.n_steps):
        for k in range(size):
            sums[k] = splat(0)
        for d in range(tile.width):
            x, bells = tile.columns[d * tile.n_steps + t], tile.bells + d * tile.n_states
            for k in range(size):
                z = (x - splat(bells[k].mean)) * splat(bells[k].sharpness)
                sums[k] = where_equal(x, x, sums[k] + (splat(bells[k].log_peak) - z * z), sums[k])
        for k in range(size):
            out[t * tile.n_states + k] = vmax(sums[k], lowest)


cdef inline void add_moments(Py_ssize_t size, Tile tile, const vec* posteriors,
                             double* statistics) noexcept nogil:
    cdef vec counts[MOST_UNROLLED]
    cdef vec totals[MOST_UNROLLED]
    cdef vec squares[MOST_UNROLLED]
    cdef vec x, z, weight
    cdef const Bell* bells
    cdef Py_ssize_t t, d, k
    for d in range(tile.width):
        bells = tile.bells + d * tile.n_states
        for k in range(size):
            counts[k] = totals[k] = squares[k] = splat(0)
        for t in range(tile.n_steps):
            x = tile.columns[d * tile.n_steps + t]
            for k in range(size):
                weight = if_seen(x, posteriors[t * tile.n_states + k])
                z = if_seen(x, (x - splat(bells[k].mean)) * splat(bells[k].sharpness))
                counts[k] += weight
                weight *= z
                totals[k] += weight
                squares[k] += weight * z
        for k in range(size):
            statistics[3 * (k * tile.width + d)] += lane_sum(counts[k])
            statistics[3 * (k * tile.width + d) + 1] += lane_sum(totals[k]) * sqrt(2)
            statistics[3 * (k * tile.width + d) + 2] += lane_sum(squares[k]) * 2


cdef extern from * nogil:
    void unrolled_densities "UNROLLED"(
        void (*f)(Py_ssize_t, Tile, vec*) noexcept nogil, Py_ssize_t, Tile, vec*)
    void unrolled_moments "UNROLLED"(
        void (*f)(Py_ssize_t, Tile, const vec*, double*) noexcept nogil,
        Py_ssize_t, Tile, const vec*, double*)
