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


cdef inline bint best_sweep(Py_ssize_t n, Tables* tables, const double* log_startprob,
                            const double* log_transmat, bint until_merged) noexcept nogil:
    """From and to `tables.vectors`. Returns whether it stopped early, as `sweep` does."""
    cdef vec registers[2 * MOST_UNROLLED]
    cdef vec* score = &registers[0] if n <= MOST_UNROLLED else tables.vectors + 2 * n
    cdef vec* reached = score + n
    cdef const vec* log_likelihoods = tables.likelihoods
    cdef const vec* linked = tables.linked
    cdef vec* scores = tables.forward
    cdef vec* tops = tables.forward_scales
    cdef vec* pointers = tables.backward_scales
    cdef vec digit[MOST_UNROLLED]
    cdef vec candidate, digits, peak, top, same, lowest = splat(LOWEST), none = splat(-1)
    cdef Py_ssize_t t, i, j
    for j in range(n):
        score[j] = tables.vectors[j]
    for t in range(tables.n_steps):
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
        bint (*f)(Py_ssize_t, Tables*, const double*, const double*, bint) noexcept nogil,
        Py_ssize_t, Tables*, const double*, const double*, bint)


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


cdef double score_block(Tables* tables, const Chain* chain, const double* given,
                        double* found) noexcept nogil:
    """Fill `tables.forward` with the scores, and return the sum of the tops."""
    cdef Py_ssize_t attempt, t, lane, n = tables.n_states
    cdef vec total = splat(0)
    cdef vec* ends = tables.forward + (tables.n_steps - 1) * n
    memset(ends, 0, n * sizeof(vec))
    for attempt in range(LANES):
        memcpy(tables.vectors, ends, n * sizeof(vec))
        pass_on(tables.vectors, n, 1, given)
        if unrolled_best_sweep(best_sweep, n, tables, chain.startprob, chain.transmat, attempt > 0):
            break
    take_lane(found, ends, n, LANES - 1)
    for lane in range(LANES):
        for t in range(lane_length(tables, lane), tables.n_steps):
            lanes(tables.forward_scales + t)[lane] = 0
    for t in range(tables.n_steps):
        total += tables.forward_scales[t]
    return lane_sum(total)


cdef void trace_back(const Tables* tables, const Chain* chain, Py_ssize_t next_state,
                     int64_t* path) noexcept nogil:
    """`next_state` is that of the sample after the block, or -1 if it is not known."""
    cdef Py_ssize_t lane, t, n = tables.n_states
    cdef const double* pointers
    cdef int64_t* states
    cdef int64_t digits
    cdef unsigned place = 0
    for lane in range(LANES - 1, -1, -1):
        states = path + lane_start(tables, lane)
        pointers, digits = lanes(tables.backward_scales) + lane, -1
        for t in range(lane_length(tables, lane) - 1, -1, -1):
            if digits >= 0:
                place = (digits >> place) & ((1 << DIGIT) - 1)
            else:
                place = DIGIT * predecessor(
                    n, lanes(tables.forward + t * n) + lane, LANES, chain.transmat,
                    next_state if lanes(tables.linked + t + 1)[lane] else -1,
                )
            states[t] = next_state = place // DIGIT
            digits = <int64_t>pointers[t * LANES]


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
                score_block(self.load(block, first - 1), &self.chain, given, given)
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
        if self.samples.starts[first_sequence_from(self.samples.sequences, seam)] == seam:
            return True
        return self.states[seam - 1] == predecessor(
            self.n_states, self.seam(self.forward_found, seam // self.block_length - 1), 1,
            self.chain.transmat, self.states[seam],
        )

    cdef void decode_block(self, Block block, Py_ssize_t index,
                           Py_ssize_t next_state) noexcept nogil:
        self.scores[index] = score_block(
            self.load(block, index), &self.chain, self.seam(self.forward_given, index),
            self.seam(self.forward_found, index),
        )
        trace_back(&block.tables, &self.chain, next_state, &self.states[0])
