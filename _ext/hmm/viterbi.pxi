# Viterbi, with the scores of each step relative to their top:
#
#     score[t, j] = max over i of (score[t - 1, i] + log transmat[i, j]) + log-likelihood[t, j]
#
# On a tie the path stays in its state, or else comes from the lowest. Two runs of a lane become
# bit-identical once all survivors share a past, so seams are compared exactly.
#
# Up to MOST_UNROLLED states, the best predecessors of a step are the digits of one number, which
# the traceback reads with a shift. With more, it redoes the one maximum it needs from the scores.

cdef enum:
    DIGIT = 6  # bits. Digit j holds DIGIT * predecessor: the place of the next digit to read.


cdef inline void best_arrivals(Py_ssize_t n, const vec* score, const double* log_transmat,
                               vec* reached) noexcept nogil:
    """For many states: a tile of them at a time, as in `multiply`."""
    cdef vec best[MOST_UNROLLED]
    cdef Py_ssize_t tile, first, i, j
    for tile in range((n + MOST_UNROLLED - 1) // MOST_UNROLLED):
        first = min(tile * MOST_UNROLLED, n - MOST_UNROLLED)
        for j in range(MOST_UNROLLED):
            best[j] = splat(-INFINITY)
        for i in range(n):
            for j in range(MOST_UNROLLED):
                best[j] = vmax(score[i] + splat(log_transmat[i * n + first + j]), best[j])
        for j in range(MOST_UNROLLED):
            reached[first + j] = best[j]


cdef inline bint best_sweep(Py_ssize_t n, Block block, const double* log_startprob,
                            const double* log_transmat, bint until_merged) noexcept nogil:
    """From and to `block.vectors`. Returns whether it stopped early, as `sweep` does."""
    cdef vec registers[2 * MOST_UNROLLED]
    cdef vec* score = &registers[0] if n <= MOST_UNROLLED else block.vectors + 2 * n
    cdef vec* reached = score + n
    cdef const vec* log_likelihoods = block.likelihoods
    cdef const vec* linked = block.linked
    cdef vec* scores = block.forward
    cdef vec* tops = block.forward_scales
    cdef vec* pointers = block.backward_scales
    cdef vec digit[MOST_UNROLLED]
    cdef vec candidate, digits, peak, top, same, lowest = splat(LOWEST), none = splat(-1)
    cdef Py_ssize_t t, i, j
    for j in range(n):
        score[j] = block.vectors[j]
    for t in range(block.n_steps):
        peak = top = lowest
        for j in range(n):  # taken out first, or a far outlier would round the past away
            peak = vmax(log_likelihoods[t * n + j], peak)
        digits = splat(0)
        if n > MOST_UNROLLED:
            best_arrivals(n, score, log_transmat, reached)
        else:
            for j in range(n):
                reached[j], digit[j] = score[j] + splat(log_transmat[j * n + j]), splat(DIGIT * j)
            for i in range(n):
                for j in range(n):
                    if i != j:
                        candidate = score[i] + splat(log_transmat[i * n + j])
                        digit[j] = where_less(reached[j], candidate, splat(DIGIT * i), digit[j])
                        reached[j] = vmax(candidate, reached[j])
            for j in range(n):
                digits += digit[j] * splat(<int64_t>1 << (DIGIT * j))
        for j in range(n):
            reached[j] = where_equal(linked[t], splat(0), splat(log_startprob[j]), reached[j])
            reached[j] += log_likelihoods[t * n + j] - peak
            top = vmax(reached[j], top)
        tops[t] = top + peak
        pointers[t] = where_equal(linked[t], splat(0), none, digits if n <= MOST_UNROLLED else none)
        for j in range(n):
            score[j] = reached[j] - top
        if until_merged and t % CHECK_EVERY == 0:
            same = splat(1)
            for j in range(n):
                same = where_equal(score[j], scores[t * n + j], same, splat(0))
            if lane_min(same) == 1:
                return True
        for j in range(n):
            scores[t * n + j] = score[j]
    return False


cdef extern from * nogil:
    bint unrolled_best_sweep "UNROLLED"(
        bint (*f)(Py_ssize_t, Block, const double*, const double*, bint) noexcept nogil,
        Py_ssize_t, Block, const double*, const double*, bint)


cdef inline Py_ssize_t predecessor(Py_ssize_t n, const double* scores, Py_ssize_t stride,
                                   const double* log_transmat, Py_ssize_t state) noexcept nogil:
    """The best state to come from. With `state` -1, the best state to end in."""
    cdef Py_ssize_t i, choice = max(state, 0)
    cdef double candidate, best = -INFINITY
    if state >= 0:
        best = scores[state * stride] + log_transmat[state * n + state]
    for i in range(n):
        candidate = scores[i * stride] + (log_transmat[i * n + state] if state >= 0 else 0)
        if candidate > best:
            best, choice = candidate, i
    return choice


@cython.final
cdef class Viterbi(Recursion):
    """Takes the logarithms of `startprob` and `transmat`, and writes the path to `states`."""

    cdef int64_t[::1] states

    def __init__(self, samples, emission, startprob, transmat, states):
        Recursion.__init__(self, samples, emission, startprob, transmat)
        self.states = states

    def decode(self, Py_ssize_t first, Py_ssize_t last):
        """Decode each block as if the series ended with it."""
        cdef Block block = self.workspace()
        cdef double* given = self.seam(self.forward_given, first)
        cdef Py_ssize_t index
        with nogil:
            if first > 0:
                self.forward(block, first - 1, given, given)
            for index in range(first, last):
                given = self.seam(self.forward_given, index)
                if index > first:
                    self.take_over(given, self.seam(self.forward_found, index - 1), 0)
                self.decode_block(block, index, -1)

    def mend(self, Py_ssize_t first, Py_ssize_t last, Py_ssize_t direction):
        """Decode again the blocks that started from wrong scores, or ended in a wrong state."""
        cdef Block block = self.workspace()
        cdef Py_ssize_t i, index, following
        with nogil:
            for i in range(last - first):
                index = first + i if direction > 0 else last - 1 - i
                following = (index + 1) * self.block_length
                if direction > 0 and index > 0:
                    if self.take_over(self.seam(self.forward_given, index),
                                      self.seam(self.forward_found, index - 1), 0):
                        self.decode_block(block, index, -1)
                elif direction < 0 and index + 1 < self.n_blocks and not self.joins(following):
                    self.decode_block(block, index, self.states[following])

    cdef bint joins(self, Py_ssize_t seam) noexcept nogil:
        if self.samples.starts[self.samples.first_sequence_from(seam)] == seam:
            return True
        return self.states[seam - 1] == predecessor(
            self.n_states, self.seam(self.forward_found, seam // self.block_length - 1), 1,
            &self.transmat[0, 0], self.states[seam],
        )

    cdef void decode_block(self, Block block, Py_ssize_t index,
                           Py_ssize_t next_state) noexcept nogil:
        self.scores[index] = self.forward(
            block, index, self.seam(self.forward_given, index), self.seam(self.forward_found, index)
        )
        self.trace_back(block, next_state)

    cdef double forward(self, Block block, Py_ssize_t index, const double* given,
                        double* found) noexcept nogil:
        """Fill `block.forward` with the scores, and return the sum of the tops."""
        cdef Py_ssize_t attempt, t, lane, n = self.n_states
        cdef vec total = splat(0)
        self.load(block, index)
        cdef vec* ends = block.forward + (block.n_steps - 1) * n
        memset(ends, 0, n * sizeof(vec))
        for attempt in range(LANES):
            memcpy(block.vectors, ends, n * sizeof(vec))
            pass_on(block.vectors, n, 1, given)
            if unrolled_best_sweep(best_sweep, n, block, &self.startprob[0], &self.transmat[0, 0],
                                   attempt > 0):
                break
        take_lane(found, ends, n, LANES - 1)
        for lane in range(LANES):
            for t in range(block.lane_length(lane), block.n_steps):
                lanes(block.forward_scales + t)[lane] = 0
        for t in range(block.n_steps):
            total += block.forward_scales[t]
        return lane_sum(total)

    cdef void trace_back(self, Block block, Py_ssize_t next_state) noexcept nogil:
        """`next_state` is that of the sample after the block, or -1 if it is not known."""
        cdef Py_ssize_t lane, t, n = self.n_states
        cdef const double* pointers
        cdef int64_t* states
        cdef int64_t digits
        cdef unsigned place = 0
        for lane in range(LANES - 1, -1, -1):
            states = &self.states[0] + block.lane_start(lane)
            pointers, digits = lanes(block.backward_scales) + lane, -1
            for t in range(block.lane_length(lane) - 1, -1, -1):
                if digits >= 0:
                    place = (digits >> place) & ((1 << DIGIT) - 1)
                else:
                    place = DIGIT * predecessor(
                        n, lanes(block.forward + t * n) + lane, LANES, &self.transmat[0, 0],
                        next_state if lanes(block.linked + t + 1)[lane] else -1,
                    )
                states[t] = next_state = place // DIGIT
                digits = <int64_t>pointers[t * LANES]
