"""The exact recursions in log space, for runs of at least `duration` samples (1 in a plain HMM).

A run is settled once it has lasted `duration` samples; only then may it end. Going backward,

    begin[t, j] = window[t, j] + ahead[t + duration - 1, j]
    ahead[t, i] = logsumexp(log_stay[i] + log_likelihood[t + 1, i] + ahead[t + 1, i],
                            log_switch[i, j] + begin[t + 1, j] for every j)

where window[t] sums the log-likelihoods of the `duration` samples from t, so that a step costs the
same for any duration. The shares of those terms are the posterior chain's transition probabilities;
`flow` then sends the probability forward through them. With `best_only` the sum becomes a maximum
and all of the probability takes the best term, which is Viterbi.

The lanes hold states, so rows are padded to whole vectors. Row t of `ahead` is less `offsets[t]`.
"""

cimport cython
from libc.math cimport INFINITY
from vector cimport LANES, lane_max, lane_sum, load, splat, store, vec, vmax, where_equal
from vector_math cimport vexp, vlog

N_LANES = LANES

cdef double LOWEST = -1e290


@cython.final
cdef class Chunk:
    """Consecutive samples of one sequence, and `duration` more of them unless it ends sooner."""

    cdef const double[::1] log_stay
    cdef const double[:, ::1] log_switch_to  # (to, source); -inf on the diagonal
    cdef const double[:, ::1] log_likelihoods, windows
    cdef double[:, ::1] ahead
    cdef double[::1] offsets, begin
    cdef Py_ssize_t n_states, duration
    cdef bint best_only

    def __init__(self, log_stay, log_switch_to, Py_ssize_t duration, bint best_only,
                 log_likelihoods, windows, ahead, offsets):
        self.log_stay, self.log_switch_to = log_stay, log_switch_to
        self.log_likelihoods, self.windows = log_likelihoods, windows
        self.ahead, self.offsets, self.begin = ahead, offsets, log_stay.copy()
        self.n_states, self.duration, self.best_only = len(log_switch_to), duration, best_only

    def backward(self, Py_ssize_t length):
        """Fill the first `length` rows of `ahead` and `offsets` from the rows after them."""
        cdef Py_ssize_t t, v, j, i
        cdef vec peak, total, highest
        cdef double top
        with nogil:
            for t in range(length - 1, -1, -1):
                self.find_begin(t + 1)
                highest = splat(-INFINITY)
                for v in range(self.log_stay.shape[0] // LANES):
                    i = v * LANES
                    peak = self.peak(t, i)
                    if not self.best_only:
                        peak = vmax(peak, splat(LOWEST))
                        total = vexp(self.stay(t, i) - peak)
                        for j in range(self.n_states):
                            total += vexp(self.switch(i, j) - peak)
                        peak += vlog(total)
                    store(&self.ahead[t, i], peak)
                    highest = vmax(peak, highest)
                top = lane_max(highest)
                top = top if top > LOWEST else 0
                self.offsets[t] = self.offsets[t + 1] + top
                for v in range(self.log_stay.shape[0] // LANES):
                    i = v * LANES
                    store(&self.ahead[t, i], load(&self.ahead[t, i]) - splat(top))

    def flow(self, Py_ssize_t length, double[:, ::1] stayed, double[:, ::1] begun,
             double[::1] stays, double[:, ::1] switches_to):
        """Fill rows 1 to `length` of `stayed`, and those after the first `duration` of `begun`.

        stayed[t] is the probability of being in a run that was settled already at t - 1, and
        begun[t + duration - 1] that of a run beginning at t. The counts gain the sums.
        """
        cdef Py_ssize_t t, v, j, i
        cdef vec peak, total, share, mass
        cdef double[:, ::1] shares = switches_to.copy()
        with nogil:
            for t in range(length):
                self.find_begin(t + 1)
                for v in range(self.log_stay.shape[0] // LANES):
                    i = v * LANES
                    peak = vmax(self.peak(t, i), splat(LOWEST))
                    total = share = self.share(self.stay(t, i), peak, splat(0))
                    for j in range(self.n_states):
                        store(&shares[j, i], self.share(self.switch(i, j), peak, total))
                        total += load(&shares[j, i])
                    mass = (load(&stayed[t, i]) + load(&begun[t, i])) / vmax(total, splat(1))
                    store(&stayed[t + 1, i], mass * share)
                    store(&stays[i], load(&stays[i]) + mass * share)
                    for j in range(self.n_states):
                        share = mass * load(&shares[j, i])
                        store(&switches_to[j, i], load(&switches_to[j, i]) + share)
                        begun[t + self.duration, j] += lane_sum(share)

    cdef inline void find_begin(self, Py_ssize_t t) noexcept nogil:
        cdef Py_ssize_t j, settled = t + self.duration - 1
        for j in range(self.n_states):
            if settled < self.ahead.shape[0]:
                self.begin[j] = (
                    self.windows[t, j] + self.ahead[settled, j]
                    + (self.offsets[settled] - self.offsets[t])
                )
            else:  # the sequence would cut this run short
                self.begin[j] = -INFINITY

    cdef inline vec stay(self, Py_ssize_t t, Py_ssize_t i) noexcept nogil:
        return load(&self.log_stay[i]) + (
            load(&self.log_likelihoods[t + 1, i]) + load(&self.ahead[t + 1, i])
        )

    cdef inline vec switch(self, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
        return load(&self.log_switch_to[j, i]) + splat(self.begin[j])

    cdef inline vec peak(self, Py_ssize_t t, Py_ssize_t i) noexcept nogil:
        cdef vec peak = self.stay(t, i)
        cdef Py_ssize_t j
        for j in range(self.n_states):
            peak = vmax(self.switch(i, j), peak)
        return peak

    cdef inline vec share(self, vec term, vec peak, vec taken) noexcept nogil:
        if self.best_only:
            return where_equal(term, peak, splat(1) - taken, splat(0))
        return vexp(term - peak)


def take_out_peaks(const double[:, ::1] log_likelihoods, double[:, ::1] relative,
                   double[::1] peaks):
    cdef Py_ssize_t t, k
    cdef double peak
    with nogil:
        for t in range(log_likelihoods.shape[0]):
            peak = LOWEST
            for k in range(log_likelihoods.shape[1]):
                peak = max(peak, log_likelihoods[t, k])
            for k in range(log_likelihoods.shape[1]):
                relative[t, k] = log_likelihoods[t, k] - peak
            peaks[t] = peak


def window_sums(const double[:, ::1] table, Py_ssize_t length, double[:, ::1] sums):
    """sums[t] is the sum of `length` rows from t, or of as many as there are.

    A window is the tail of one period of `length` rows plus the head of the next. Nothing is
    subtracted, so a huge or infinite term spoils only the windows that hold it.
    """
    cdef Py_ssize_t v, period, first, t, n_rows = table.shape[0]
    cdef vec total
    with nogil:
        for v in range(table.shape[1] // LANES):
            for period in range((n_rows + length - 1) // length):
                first = period * length
                total = splat(0)
                for t in range(min(first + length, n_rows) - 1, first - 1, -1):
                    total += load(&table[t, v * LANES])
                    store(&sums[t, v * LANES], total)
                total = splat(0)
                for t in range(first + 1, min(first + length, n_rows)):
                    if t + length - 1 < n_rows:
                        total += load(&table[t + length - 1, v * LANES])
                    store(&sums[t, v * LANES], load(&sums[t, v * LANES]) + total)
