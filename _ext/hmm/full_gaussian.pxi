# Correlated Gaussian columns: log p(x | k) = log_peak - |W z|^2 / 2, with z = (x - mean) / unit
# and W the lower triangular inverse of the covariance's Cholesky factor.
#
# Where some columns m are missing, with P = W'W the precision, z_m takes its conditional mean
# -P_mm^-1 P_mo z_o. The marginal density is the full one there, times sqrt((2 pi)^|m| / det P_mm),
# and the conditional covariance P_mm^-1 joins the expected products.
#
# The statistics of each state are the lower triangle of the posterior sum of (1, z)(1, z)'.

cdef enum:
    MOST_COLUMNS = 64
    SIDE = 4  # of the square of sums that the registers hold

MOST_CORRELATED_COLUMNS = MOST_COLUMNS


ctypedef struct Scatter:  # z = column * factor - shift, which is exact as units are powers of two
    const vec* columns
    const vec* weights
    Py_ssize_t n_steps, width
    double factors[MOST_COLUMNS]
    double shifts[MOST_COLUMNS]


cdef class FullGaussian(Emission):
    cdef const double[:, ::1] means
    cdef const double[::1] inverse_units, log_peaks
    cdef const double[:, :, ::1] whiteners, precisions
    cdef Py_ssize_t width

    def __init__(self, Py_ssize_t first_column, means, inverse_units, whiteners, precisions,
                 log_peaks):
        self.means, self.inverse_units, self.log_peaks = means, inverse_units, log_peaks
        self.whiteners, self.precisions = whiteners, precisions
        self.n_states, self.width = means.shape
        require(whiteners.shape == (self.n_states, self.width, self.width))
        require(inverse_units.shape == (self.width,) and self.width <= MOST_COLUMNS)
        self.first_column, self.end_column = first_column, first_column + self.width
        self.n_statistics = self.n_states * (self.width + 1) * (self.width + 1)

    cdef void log_likelihoods(self, Block block, vec* out) noexcept nogil:
        """SIDE steps at a time, which share each entry of W. Past the end, the last is repeated."""
        cdef Py_ssize_t group, t, k, d, e, i, n = self.n_states, width = self.width
        cdef Py_ssize_t n_steps = block.n_steps
        cdef vec z[SIDE][MOST_COLUMNS + 1]
        cdef vec white[SIDE]
        cdef vec distances[SIDE]
        cdef vec peaks[SIDE]
        cdef const vec* gapped = self.find_gaps(block, block.work)
        cdef const double* whitener
        for group in range((n_steps + SIDE - 1) // SIDE):
            for k in range(n):
                for i in range(SIDE):
                    t = min(group * SIDE + i, n_steps - 1)
                    self.deviations(block, t, k, z[i])
                    distances[i], peaks[i] = splat(0), splat(self.log_peaks[k])
                    if gapped and lanes(gapped + t)[0]:
                        self.fill_gaps(k, z[i], &peaks[i], NULL, NULL)
                whitener = &self.whiteners[k, 0, 0]
                for d in range(width):
                    for i in range(SIDE):
                        white[i] = splat(whitener[d * width + d]) * z[i][d]
                    for e in range(d):
                        for i in range(SIDE):
                            white[i] += splat(whitener[d * width + e]) * z[i][e]
                    for i in range(SIDE):
                        distances[i] += white[i] * white[i]
                for i in range(SIDE):
                    t = min(group * SIDE + i, n_steps - 1)
                    out[t * n + k] = peaks[i] - splat(0.5) * vmin(distances[i], splat(FARTHEST))

    cdef void accumulate(self, Block block, const vec* posteriors,
                         double* statistics) noexcept nogil:
        cdef Py_ssize_t t, k, d, e, n = self.n_states, width = self.width, n_steps = block.n_steps
        cdef vec z[MOST_COLUMNS]
        cdef const vec* gapped = self.find_gaps(block, block.forward)
        cdef vec* weights = block.backward
        cdef Scatter scatter
        scatter.weights, scatter.n_steps, scatter.width = weights, n_steps, width
        scatter.columns = block.work if gapped else block.column(self.first_column)
        for k in range(n):
            for t in range(n_steps):
                weights[t] = posteriors[t * n + k]
            for t in range(n_steps if gapped else 0):
                self.deviations(block, t, k, z)
                if lanes(gapped + t)[0]:
                    self.fill_gaps(k, z, NULL, weights + t, statistics)
                for d in range(width):
                    block.work[d * n_steps + t] = z[d]
            for d in range(width):
                scatter.factors[d] = 1 if gapped else self.inverse_units[d]
                scatter.shifts[d] = 0 if gapped else self.means[k, d] * self.inverse_units[d]
            for d in range((width + SIDE - 1) // SIDE):
                add_square(&scatter, d * SIDE, d * SIDE, statistics, True)
                for e in range(d):
                    add_square(&scatter, d * SIDE, e * SIDE, statistics, False)
            statistics += (width + 1) * (width + 1)

    cdef inline void deviations(self, Block block, Py_ssize_t t, Py_ssize_t k,
                                vec* z) noexcept nogil:
        cdef const vec* x = block.column(self.first_column) + t
        cdef const double* mean = &self.means[k, 0]
        cdef const double* inverse_unit = &self.inverse_units[0]
        cdef Py_ssize_t d, n_steps = block.n_steps
        for d in range(self.width):
            z[d] = (x[d * n_steps] - splat(mean[d])) * splat(inverse_unit[d])

    cdef const vec* find_gaps(self, Block block, vec* gapped) noexcept nogil:
        """Whether any lane lacks a value, at each step; NULL if none does in the whole block."""
        cdef const vec* x = block.column(self.first_column)
        cdef Py_ssize_t t, d, width = self.width, n_steps = block.n_steps
        cdef vec probe, whole = splat(0)
        for t in range(n_steps):
            probe = splat(0)
            for d in range(width):
                probe += x[d * n_steps + t] * splat(0)  # 0 or NaN
            gapped[t] = probe
            whole += probe
        if not isnan(lane_sum(whole)):
            return NULL
        for t in range(n_steps):
            gapped[t] = splat(isnan(lane_sum(gapped[t])))
        return gapped

    cdef void fill_gaps(self, Py_ssize_t k, vec* z, vec* log_peak, vec* weight,
                        double* statistics) noexcept nogil:
        """Complete z, and turn `log_peak`, if given, from the full density's to the marginal's.

        With `statistics`, also add the conditional covariances, and weigh empty samples zero.
        """
        cdef Py_ssize_t missing[MOST_COLUMNS]
        cdef double pull[MOST_COLUMNS]
        cdef double covariance[MOST_COLUMNS * MOST_COLUMNS]
        cdef Py_ssize_t lane, d, i, j, m
        cdef vec correction = splat(0)
        for lane in range(LANES):
            m = 0
            for d in range(self.width):
                if isnan(lanes(z + d)[lane]):
                    lanes(z + d)[lane] = 0
                    missing[m] = d
                    m += 1
            if m == self.width:
                lanes(&correction)[lane] = -self.log_peaks[k]
                if statistics:
                    lanes(weight)[lane] = 0
                continue
            for i in range(m):
                pull[i] = 0
                for d in range(self.width):
                    pull[i] += self.precisions[k, missing[i], d] * lanes(z + d)[lane]
                for j in range(m):
                    covariance[i * m + j] = self.precisions[k, missing[i], missing[j]]
                lanes(&correction)[lane] += log(ROOT_TWO_PI / self.inverse_units[missing[i]])
            lanes(&correction)[lane] -= invert(covariance, m) / 2
            for i in range(m):
                for j in range(m):
                    lanes(z + missing[i])[lane] -= covariance[i * m + j] * pull[j]
                    if statistics and j <= i:
                        statistics[(missing[i] + 1) * (self.width + 1) + missing[j] + 1] += (
                            lanes(weight)[lane] * covariance[i * m + j]
                        )
        if log_peak:
            log_peak[0] += correction


cdef inline void add_square(const Scatter* scatter, Py_ssize_t top, Py_ssize_t left,
                            double* statistics, bint on_diagonal) noexcept nogil:
    """One square of the statistics. Where it overhangs, it repeats the last column."""
    cdef vec products[SIDE][SIDE]
    cdef vec totals[SIDE]
    cdef vec across[SIDE]
    cdef vec weighted, count = splat(0)
    cdef Py_ssize_t t, i, j, width = scatter.width
    cdef double* row
    for i in range(SIDE):
        totals[i] = splat(0)
        for j in range(SIDE):
            products[i][j] = splat(0)
    for t in range(scatter.n_steps):
        count += scatter.weights[t]
        for j in range(SIDE):
            across[j] = z_at(scatter, left + j, t)
        for i in range(SIDE):
            weighted = across[i] if on_diagonal else z_at(scatter, top + i, t)
            weighted *= scatter.weights[t]
            totals[i] += weighted
            for j in range(SIDE):
                if j <= i or not on_diagonal:
                    products[i][j] += weighted * across[j]
    if on_diagonal and top == 0:
        statistics[0] += lane_sum(count)
    for i in range(SIDE):
        row = statistics + (top + i + 1) * (width + 1)
        if on_diagonal and top + i < width:
            row[0] += lane_sum(totals[i])
        for j in range(SIDE):
            if left + j <= top + i < width:
                row[left + j + 1] += lane_sum(products[i][j])


cdef inline vec z_at(const Scatter* scatter, Py_ssize_t d, Py_ssize_t t) noexcept nogil:
    d = min(d, scatter.width - 1)
    cdef vec x = scatter.columns[d * scatter.n_steps + t]
    return x * splat(scatter.factors[d]) - splat(scatter.shifts[d])


cdef double invert(double* matrix, Py_ssize_t m) noexcept nogil:
    """Gauss-Jordan in place on a positive definite matrix. Returns its log determinant."""
    cdef double pivot, factor, log_determinant = 0
    cdef Py_ssize_t p, i, j
    for p in range(m):
        pivot = matrix[p * m + p]
        log_determinant += log(pivot)
        matrix[p * m + p] = 1
        for j in range(m):
            matrix[p * m + j] /= pivot
        for i in range(m):
            if i != p:
                factor = matrix[i * m + p]
                matrix[i * m + p] = 0
                for j in range(m):
                    matrix[i * m + j] -= factor * matrix[p * m + j]
    return log_determinant
