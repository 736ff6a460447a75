# The causal filter, one sample after another, in log space.
#
# A belief is (state, age): a run's age counts up to `duration` - 1, and only then may the run end.
# With a lag, the last lag + 1 beliefs are kept, and the oldest is smoothed by those after it.

cdef void propagate(Py_ssize_t n, const double* source, const double* matrix,
                    Py_ssize_t direction, double* out, double* scaled) noexcept nogil:
    """out = log(exp(source) . matrix) forward, and the same with the transposed matrix backward."""
    cdef Py_ssize_t i, j, down = n if direction > 0 else 1, across = 1 if direction > 0 else n
    cdef double total, top = LOWEST
    for i in range(n):
        top = max(top, source[i])
    for i in range(n):
        scaled[i] = exp(source[i] - top)
    for j in range(n):
        total = 0
        for i in range(n):
            total += matrix[i * down + j * across] * scaled[i]
        if total > 1e-280:
            out[j] = top + log(total)
            continue
        out[j] = -INFINITY  # terms may have underflowed
        for i in range(n):
            if matrix[i * down + j * across] > 0:
                out[j] = log_add(out[j], source[i] + log(matrix[i * down + j * across]))


cdef inline double log_add(double a, double b) noexcept nogil:
    return max(a, b) + log1p(exp(-fabs(a - b))) if min(a, b) > LOWEST else max(a, b)


cdef class Filter:
    """Labels samples as they come. A sample is a misfit if under `core`, in every state, it is more
    than `misfit_limit` below the sum of its columns' `log_peaks`."""

    cdef Emission emission, core
    cdef const double[::1] log_startprob, log_stay
    cdef const double[:, ::1] switch, log_peaks
    cdef double[:, :, ::1] beliefs, later  # (slot, state, age)
    cdef double[:, ::1] log_likelihoods, work, sample
    cdef Py_ssize_t n_states, duration, n_slots, most_misfits
    cdef double misfit_limit
    cdef Block single
    cdef readonly Py_ssize_t n_seen, n_misfits, misfit_run, n_remembered

    def __init__(self, Emission emission, Emission core, log_startprob, log_stay, switch, log_peaks,
                 double misfit_limit, Py_ssize_t most_misfits, Py_ssize_t duration, Py_ssize_t lag,
                 Samples sample, zeros):
        """`switch` is the transition matrix, less its diagonal unless `duration` is 1. After
        `most_misfits` in a row the label is -1. `sample` is room for one; `zeros` makes arrays."""
        emission.check(sample)
        require(log_peaks.shape == (emission.n_states, sample.n_columns))
        require(len(log_stay) == emission.n_states and duration > 0)
        self.emission, self.core = emission, core
        self.log_startprob, self.log_stay = log_startprob, log_stay
        self.switch, self.log_peaks = switch, log_peaks
        self.misfit_limit, self.most_misfits = misfit_limit, most_misfits
        self.n_states, self.duration, self.n_slots = emission.n_states, duration, lag + 1
        self.n_remembered = (lag + 1) * self.n_states * duration
        self.beliefs = zeros((lag + 2, self.n_states, duration))
        self.later = zeros((1, self.n_states, duration))
        self.log_likelihoods = zeros((lag + 1, self.n_states + 1))  # and whether to label it
        self.work = zeros((4, self.n_states))
        self.sample, self.single = sample.values, Block(sample, self.n_states, 1)

    def push_value(self, double value):
        """One sample of one variable. Returns the label that is now due."""
        self.sample[0, 0] = value
        return self.push_sample()

    cpdef push_sample(self):
        """The sample that the caller has written to the array given as `sample`."""
        cdef Py_ssize_t column
        for column in range(self.sample.shape[1]):
            if isinf(self.sample[0, column]):
                raise ValueError("the sample is infinite; use NaN for a missing value")
        self.load(self.single, 0, 1)
        return self.advance(self.single, 0)

    def push(self, Samples samples not None, Py_ssize_t start, int64_t[::1] labels,
             double[:, ::1] probabilities=None):
        """As many samples from `start` as there are `labels`."""
        self.emission.check(samples)
        cdef Py_ssize_t t, length = block_length(samples, self.n_states)
        cdef Block block = Block(samples, self.n_states, length)
        with nogil:
            for t in range(labels.shape[0]):
                if t % length == 0:
                    self.load(block, start + t, start + min(t + length, labels.shape[0]))
                labels[t] = self.advance(block, start + t)
                if probabilities is not None:
                    self.weigh_states(self.belief(self.n_seen - 1), &probabilities[t, 0])

    def label(self, Py_ssize_t position):
        """The label of one of the last lag + 1 samples, given all so far."""
        if not max(0, self.n_seen - self.n_slots) <= position < self.n_seen:
            raise IndexError(position)
        return self.smoothed_label(position)

    def log_belief(self):
        return self.beliefs[(self.n_seen + self.n_slots) % (self.n_slots + 1)]

    cdef inline double* belief(self, Py_ssize_t position) noexcept nogil:
        return &self.beliefs[position % (self.n_slots + 1), 0, 0]

    cdef void load(self, Block block, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        block.load(start, stop)
        self.emission.log_likelihoods(block, block.likelihoods)
        cdef vec* judged = block.likelihoods if self.core is self.emission else block.backward
        if self.core is not self.emission:
            self.core.log_likelihoods(block, judged)
        shortfalls(block, judged, &self.log_peaks[0, 0], block.work)

    cdef Py_ssize_t advance(self, Block block, Py_ssize_t position) noexcept nogil:
        cdef Py_ssize_t k, age, n = self.n_states, d = self.duration
        cdef const double* found = row_at(&block.tables, block.likelihoods, position)
        cdef double* log_likelihood = &self.log_likelihoods[self.n_seen % self.n_slots, 0]
        cdef double* belief = self.belief(self.n_seen)
        cdef double* best = &self.work[0, 0]
        cdef double peak = LOWEST, top = -INFINITY
        self.predict(belief)
        for k in range(n):
            peak = max(peak, found[k * LANES])
        for k in range(n):
            best[k] = -INFINITY
            for age in range(d):
                best[k] = max(best[k], belief[k * d + age])
            log_likelihood[k] = found[k * LANES] - peak
            top = max(top, best[k] + log_likelihood[k])
        cdef bint impossible = top < LOWEST
        for k in range(n):  # an impossible sample counts as missing, so that the stream goes on
            log_likelihood[k] = 0 if impossible else log_likelihood[k] - top
            for age in range(d):
                belief[k * d + age] += log_likelihood[k]
        self.judge(block, position, impossible)
        log_likelihood[n] = self.misfit_run <= self.most_misfits
        self.n_seen += 1
        cdef Py_ssize_t due = self.n_seen - self.n_slots
        return self.smoothed_label(due) if due >= 0 else -1

    cdef void predict(self, double* belief) noexcept nogil:
        cdef Py_ssize_t k, age, n = self.n_states, d = self.duration
        cdef double* settled = &self.work[0, 0]
        cdef double* entering = &self.work[1, 0]
        if self.n_seen == 0:
            for k in range(n):
                for age in range(d):
                    belief[k * d + age] = self.log_startprob[k] if age == 0 else -INFINITY
            return
        cdef const double* before = self.belief(self.n_seen - 1)
        for k in range(n):
            settled[k] = before[k * d + d - 1]
        propagate(n, settled, &self.switch[0, 0], 1, entering, &self.work[2, 0])
        for k in range(n):
            belief[k * d] = entering[k]
            if d > 1:
                memcpy(belief + k * d + 1, before + k * d, (d - 1) * sizeof(double))
                age = k * d + d - 1
                belief[age] = log_add(belief[age], settled[k] + self.log_stay[k])

    cdef void judge(self, Block block, Py_ssize_t position, bint impossible) noexcept nogil:
        cdef Py_ssize_t offset = position - block.tables.start
        cdef double least = lanes(block.work + offset % block.n_steps)[offset // block.n_steps]
        if impossible or least > self.misfit_limit:
            self.n_misfits += 1
            self.misfit_run += 1
        elif not isnan(least):
            self.misfit_run = 0

    cdef Py_ssize_t smoothed_label(self, Py_ssize_t position) noexcept nogil:
        cdef Py_ssize_t t, i, k, best = 0, n = self.n_states, d = self.duration
        cdef double* later = &self.later[0, 0, 0]
        cdef double* weights = later
        if not self.log_likelihoods[position % self.n_slots, n]:
            return -1
        memset(later, 0, n * d * sizeof(double))
        for t in range(self.n_seen - 1, position, -1):
            self.step_back(later, &self.log_likelihoods[t % self.n_slots, 0])
        cdef const double* belief = self.belief(position)
        for i in range(n * d):
            later[i] += belief[i]
        if d > 1:
            weights = &self.work[3, 0]
            self.weigh_states(later, weights)
        for k in range(1, n):
            best = k if weights[k] > weights[best] else best
        return best

    cdef void step_back(self, double* later, const double* log_likelihood) noexcept nogil:
        cdef Py_ssize_t k, age, n = self.n_states, d = self.duration
        cdef double* entering = &self.work[0, 0]
        cdef double* leaving = &self.work[1, 0]
        for k in range(n):
            for age in range(d):
                later[k * d + age] += log_likelihood[k]
            entering[k] = later[k * d]
        propagate(n, entering, &self.switch[0, 0], -1, leaving, &self.work[2, 0])
        for k in range(n):
            if d > 1:
                leaving[k] = log_add(leaving[k], later[k * d + d - 1] + self.log_stay[k])
                memmove(later + k * d, later + k * d + 1, (d - 1) * sizeof(double))
            later[k * d + d - 1] = leaving[k]

    cdef void weigh_states(self, const double* belief, double* probabilities) noexcept nogil:
        cdef Py_ssize_t i, k, n = self.n_states, d = self.duration
        cdef double total = 0, top = LOWEST
        for i in range(n * d):
            top = max(top, belief[i])
        for k in range(n):
            probabilities[k] = 0
            for i in range(k * d, (k + 1) * d):
                if belief[i] - top > -700:
                    probabilities[k] += exp(belief[i] - top)
            total += probabilities[k]
        for k in range(n):
            probabilities[k] /= total
