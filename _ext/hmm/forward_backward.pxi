# Scaled forward-backward. Both directions are the same recursion, `sweep`:
#
#     message[t] = belief[t -+ 1] . matrix        or `restart`, at the edge of a sequence
#     belief[t]  = (message[t] * likelihood[t] + FLOOR) * scale[t]        which sums to 1
#
# with the transition matrix and the start probabilities forward, and the transposed matrix and
# ones backward. Then, with filtered = forward[t] * likelihood[t] + FLOOR,
#
#     posterior[t]   = filtered * backward[t] / evidence[t]               which sums to 1
#     pairs[t, i, j] = filtered[i] * transmat[i, j] * backward belief[t + 1, j] / evidence[t]
#
# FLOOR is more than any mass that underflow can lose, so the result is an upper bound, and the
# excess is at most FLOOR / evidence. `margin` is the smallest evidence: while it stays above
# SAFE_MARGIN the result is exact to rounding, and otherwise the caller turns to log space.

cdef double FLOOR = 1e-160
cdef double TOLERANCE = 1e-11  # relative, on every entry of two vectors that are to agree
cdef double LEAST_MARGIN = 1e-140
SAFE_MARGIN = LEAST_MARGIN

cdef enum:
    FEW = 5  # states; the sums of more pairs do not fit the registers
    BATCH = 4  # steps whose pairs are then added at once
    LEAD = 3  # steps by which exponentials are taken before they are needed
    LOOK_AHEAD = 512  # the most samples read to guess the vector that enters a block from the right


ctypedef struct Sweep:
    Py_ssize_t direction, n_steps
    const double* matrix
    const vec* restart
    const vec* linked
    vec* likelihoods
    vec* peaks  # unless NULL, the likelihoods are still logarithms; see `exponentiate`
    vec* messages
    vec* scales
    vec* belief  # in: the one before the first step; out: that of the last step, if it is reached
    vec* spare


cdef inline void multiply(Py_ssize_t n, const vec* row, const double* matrix,
                          vec* product) noexcept nogil:
    """A tile of the product at a time, in registers. The last tile may overlap the one before."""
    cdef vec sums[MOST_UNROLLED]
    cdef Py_ssize_t tile, first, i, j, width = min(n, MOST_UNROLLED)
    for tile in range((n + width - 1) // width):
        first = min(tile * width, n - width)
        for j in range(width):
            sums[j] = row[0] * splat(matrix[first + j])
        for i in range(1, n):
            for j in range(width):
                sums[j] += row[i] * splat(matrix[i * n + first + j])
        for j in range(width):
            product[first + j] = sums[j]


cdef inline bint sweep(Py_ssize_t n, Sweep s, bint until_merged) noexcept nogil:
    """Returns whether it stopped early, as every lane had rejoined the stored messages."""
    cdef vec registers[2 * MOST_UNROLLED]
    cdef vec* belief = &registers[0] if n <= MOST_UNROLLED else s.spare
    cdef vec* message = belief + n
    cdef vec excess, total = splat(1), scale = splat(1), peaks = splat(0)
    cdef vec floor = splat(FLOOR)
    cdef Py_ssize_t step, j, t = 0 if s.direction > 0 else s.n_steps - 1
    for j in range(n):
        belief[j] = s.belief[j]
    for step in range(min(LEAD, s.n_steps) if s.peaks else 0):
        peaks += exponentiate(n, s.likelihoods + (t + step * s.direction) * n)
    for step in range(s.n_steps):
        # `belief` is not yet scaled, so that the division runs beside the matrix product.
        multiply(n, belief, s.matrix, message)
        for j in range(n):
            message[j] = where_equal(s.linked[t], splat(0), s.restart[j], message[j] * scale)
        if until_merged and step % CHECK_EVERY == 0:
            excess = splat(0)
            for j in range(n):
                excess = vmax(
                    excess,
                    vabs(message[j] - s.messages[t * n + j]) - splat(TOLERANCE) * message[j],
                )
            if lane_max(excess) == 0:
                return True
        for j in range(n):
            s.messages[t * n + j] = message[j]
            belief[j] = message[j] * s.likelihoods[t * n + j] + floor
            total = belief[j] if j == 0 else total + belief[j]
        scale = splat(1) / total
        s.scales[t] = scale
        if s.peaks and step + LEAD < s.n_steps:  # fills the time in which the recursion waits
            peaks += exponentiate(n, s.likelihoods + (t + LEAD * s.direction) * n)
        t += s.direction
    for j in range(n):
        s.belief[j] = belief[j] * scale
    if s.peaks:
        s.peaks[0] = peaks
    return False


cdef inline void add_pairs(Py_ssize_t n, Py_ssize_t n_steps, const vec* filtered, const vec* later,
                           vec* pairs) noexcept nogil:
    cdef vec factors[BATCH]
    cdef vec total
    cdef Py_ssize_t i, j, t
    for i in range(n):
        for t in range(n_steps):
            factors[t] = filtered[t * n + i]
        for j in range(n):
            total = pairs[i * n + j]
            for t in range(n_steps):
                total += factors[t] * later[t * n + j]
            pairs[i * n + j] = total


cdef inline vec combine(Py_ssize_t n, Tables* tables, const vec* leaving) noexcept nogil:
    """Turn likelihoods into posteriors and sum the pairs, less their factor transmat[i, j].

    `leaving` is the backward belief just past each lane. Returns the smallest evidence.
    """
    cdef vec registers[2 * MOST_UNROLLED]
    cdef vec* filtered = &registers[0] if n <= MOST_UNROLLED else tables.vectors + 2 * n
    cdef vec* later = filtered + n
    cdef vec sums[FEW * FEW]
    cdef vec* pairs = &sums[0] if n <= FEW else tables.pairs
    cdef vec* likelihoods = tables.likelihoods
    cdef vec* forward = tables.forward
    cdef vec* backward = tables.backward
    cdef const vec* scales = tables.backward_scales
    cdef const vec* linked = tables.linked
    cdef vec evidence, share, message, margin = splat(1), floor = splat(FLOOR)
    cdef Py_ssize_t t, i, j, n_steps = tables.n_steps
    for j in range(n):
        later[j] = leaving[j]
    for i in range(n * n):
        pairs[i] = splat(0)
    for t in range(n_steps - 1, -1, -1):
        evidence = splat(0)
        for i in range(n):
            filtered[i] = forward[t * n + i] * likelihoods[t * n + i] + floor
            evidence += filtered[i] * backward[t * n + i]
        margin = vmin(margin, evidence)
        share = splat(1) / evidence
        for i in range(n):
            filtered[i] *= share
            later[i] *= linked[t + 1]
        for i in range(n if n <= FEW else 0):
            for j in range(n):
                pairs[i * n + j] += filtered[i] * later[j]
        for i in range(n):
            message = backward[t * n + i]
            if n > FEW:
                forward[t * n + i], backward[t * n + i] = filtered[i], later[i]
            later[i] = (message * likelihoods[t * n + i] + floor) * scales[t]
            likelihoods[t * n + i] = filtered[i] * message
        if n > FEW and t >= n_steps - n_steps % BATCH:
            add_pairs(n, 1, forward + t * n, backward + t * n, pairs)
        elif n > FEW and t % BATCH == 0:
            add_pairs(n, BATCH, forward + t * n, backward + t * n, pairs)
    for i in range(n * n):
        tables.pairs[i] = pairs[i]
    return margin


cdef inline vec take_out_peak(Py_ssize_t n, vec* row) noexcept nogil:
    cdef vec peak = splat(LOWEST)
    cdef Py_ssize_t k
    for k in range(n):
        peak = vmax(row[k], peak)
    for k in range(n):
        row[k] -= peak
    return peak


cdef inline vec exponentiate(Py_ssize_t n, vec* row) noexcept nogil:
    """Log-likelihoods to likelihoods, relative to the largest, whose logarithm is returned."""
    cdef vec peak = take_out_peak(n, row)
    cdef Py_ssize_t k
    for k in range(n):
        row[k] = vexp(row[k])
    return peak


cdef double sum_of_logs(const vec* factors, Py_ssize_t length) noexcept nogil:
    """One logarithm in all: the running product sheds its exponent as it goes."""
    cdef vec product = factors[length - 1] if length % 2 else splat(1)
    cdef vec exponents = exponent(product)
    cdef Py_ssize_t t
    product = mantissa(product)
    for t in range(0, length - 1, 2):
        product *= factors[t] * factors[t + 1]
        exponents += exponent(product)
        product = mantissa(product)
    return lane_sum(vlog(product) + exponents * splat(LOG_TWO))


cdef extern from * nogil:
    bint unrolled_sweep "UNROLLED"(
        bint (*f)(Py_ssize_t, Sweep, bint) noexcept nogil, Py_ssize_t, Sweep, bint)
    vec unrolled_combine "UNROLLED"(
        vec (*f)(Py_ssize_t, Tables*, const vec*) noexcept nogil, Py_ssize_t, Tables*, const vec*)


cdef bint run_sweep(Py_ssize_t n, Sweep s, bint until_merged) noexcept nogil:
    return unrolled_sweep(sweep, n, s, until_merged)


cdef Sweep prepare(Tables* tables, const Chain* chain, Py_ssize_t direction,
                   const double* given) noexcept nogil:
    cdef Py_ssize_t k, n = tables.n_states
    cdef bint ahead = direction > 0
    cdef vec* restart = tables.vectors + n
    for k in range(n):
        tables.vectors[k] = splat(1.0 / n)
        restart[k] = splat(chain.startprob[k] if ahead else 1)
    pass_on(tables.vectors, n, direction, given)
    cdef Sweep s
    s.direction, s.n_steps, s.likelihoods = direction, tables.n_steps, tables.likelihoods
    s.belief, s.restart, s.spare = tables.vectors, restart, tables.vectors + 2 * n
    s.peaks = tables.peaks if tables.in_logs else NULL
    if ahead:
        s.matrix, s.linked = chain.transmat, tables.linked
        s.messages, s.scales = tables.forward, tables.forward_scales
    else:
        s.matrix, s.linked = chain.transposed, tables.linked + 1
        s.messages, s.scales = tables.backward, tables.backward_scales
    return s


cdef void settle(Tables* tables, const Chain* chain, Py_ssize_t direction, const double* given,
                 double* found) noexcept nogil:
    """Sweep the lanes until each starts where its neighbour ends. Round r fixes lane r."""
    cdef Py_ssize_t _round, n = tables.n_states
    cdef Sweep s = prepare(tables, chain, direction, given)
    run_sweep(n, s, False)
    s.peaks, tables.in_logs = NULL, False
    for _round in range(LANES - 1):
        memcpy(tables.pairs, s.belief, n * sizeof(vec))
        pass_on(s.belief, n, direction, given)
        if run_sweep(n, s, True):
            memcpy(s.belief, tables.pairs, n * sizeof(vec))
            break
    take_lane(found, s.belief, n, LANES - 1 if direction > 0 else 0)


cdef double filter_block(Tables* tables, const Chain* chain, const double* given,
                         double* found) noexcept nogil:
    """The forward pass. Returns the block's share of the log-likelihood."""
    settle(tables, chain, 1, given, found)
    return lane_sum(tables.peaks[0]) - sum_of_logs(tables.forward_scales, tables.n_steps)


cdef double smooth_block(Tables* tables, const Chain* chain, const double* given,
                         double* found) noexcept nogil:
    """After `filter_block`, the backward pass and the posteriors. Returns the margin."""
    settle(tables, chain, -1, given, found)
    pass_on(tables.vectors, tables.n_states, -1, given)
    return lane_min(unrolled_combine(combine, tables.n_states, tables, tables.vectors))


cdef void clear_floor(Tables* tables) noexcept nogil:
    """A posterior this small may be the floor's doing."""
    cdef vec* posteriors = tables.likelihoods
    cdef Py_ssize_t i
    for i in range(tables.n_steps * tables.n_states):
        posteriors[i] = where_less(posteriors[i], splat(1e-100), splat(0), posteriors[i])


@cython.final
cdef class ForwardBackward(Recursion):
    """Threads may work on different ranges of blocks. `startprob` must sum to 1."""

    cdef const double[:, ::1] transposed
    cdef double[:, ::1] posteriors
    cdef const int64_t[::1] chosen
    cdef double least_transition

    def __init__(self, samples, emission, startprob, transmat, posteriors=None, chosen=None):
        """`posteriors` gets a row a sample; with `chosen`, only that state's entry."""
        Recursion.__init__(self, samples, emission, startprob, transmat)
        self.transposed = transmat.T.copy()
        self.chain.transposed = &self.transposed[0, 0]
        self.posteriors, self.chosen = posteriors, chosen
        cdef Py_ssize_t i, j
        self.least_transition = 1
        for i in range(self.n_states):
            for j in range(self.n_states):
                self.least_transition = min(self.least_transition, self.transmat[i, j])

    def filter(self, Py_ssize_t first, Py_ssize_t last, bint guess):
        """The forward pass alone. Returns a margin: the floor cannot matter to large messages."""
        cdef Block block = self.workspace()
        cdef double smallest = 1
        cdef Py_ssize_t index
        with nogil:
            mode = flush_denormals()
            if guess:
                self.guess_forward(block, first)
            for index in range(first, last):
                self.forward(block, index, index > first)
                smallest = min(smallest, self.smallest_message(&block.tables))
                if self.posteriors is not None:
                    self.write_filtered(&block.tables)
            restore_denormals(mode)
        return smallest * smallest

    def smooth(self, Py_ssize_t first, Py_ssize_t last, double[::1] counts, bint guess):
        """Both passes. Returns the margin.

        `counts`, unless None, gains the expected starts, transitions and emission statistics.
        """
        cdef Block block = self.workspace()
        cdef double margin = 1
        cdef Py_ssize_t index
        with nogil:
            mode = flush_denormals()
            if guess:
                self.guess_forward(block, first)
                self.guess_backward(block, first, last)
            for index in range(first, last):
                self.forward(block, index, index > first)
                margin = min(margin, smooth_block(
                    &block.tables, &self.chain, self.seam(self.backward_given, index),
                    self.seam(self.backward_found, index),
                ))
                if counts is not None:
                    self.count(block, &counts[0])
                if self.posteriors is not None:
                    self.write_posteriors(&block.tables)
            restore_denormals(mode)
        return margin

    def mend(self, Py_ssize_t first, Py_ssize_t last, Py_ssize_t direction):
        """Correct wrong guesses, once the blocks before these in `direction` are right.

        Returns whether there were any, and so whether these blocks need smoothing again.
        """
        cdef double* given = self.forward_given if direction > 0 else self.backward_given
        cdef double* found = self.forward_found if direction > 0 else self.backward_found
        cdef Block block = None
        cdef Py_ssize_t index
        for index in range(first, last)[::direction]:
            if 0 <= index - direction < self.n_blocks and self.take_over(
                self.seam(given, index), self.seam(found, index - direction), TOLERANCE
            ):
                block = block or self.workspace()
                with nogil:
                    mode = flush_denormals()
                    if direction > 0:
                        self.forward(block, index, False)
                    else:
                        settle(self.load(block, index), &self.chain, -1, self.seam(given, index),
                               self.seam(found, index))
                    restore_denormals(mode)
        return block is not None

    cdef void forward(self, Block block, Py_ssize_t index, bint carry_on) noexcept nogil:
        cdef double* given = self.seam(self.forward_given, index)
        if carry_on:
            self.take_over(given, self.seam(self.forward_found, index - 1), 0)
        self.scores[index] = filter_block(
            self.load(block, index), &self.chain, given, self.seam(self.forward_found, index)
        )

    cdef void guess_forward(self, Block block, Py_ssize_t index) noexcept nogil:
        """Run through the block before, from a flat vector."""
        cdef double* given = self.seam(self.forward_given, index)
        if index > 0:
            settle(self.load(block, index - 1), &self.chain, 1, given, given)

    cdef void guess_backward(self, Block block, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
        """Each lane runs back through the head of the block after another one."""
        cdef Py_ssize_t lane, n = self.n_states, length = self.block_length
        cdef double* given
        last = min(last, self.n_blocks - 1)
        while first < last:
            block.load_lanes((first + 1) * length, length, min(length // LANES, LOOK_AHEAD))
            self.emission.log_likelihoods(block, block.likelihoods)
            given = self.seam(self.backward_given, first)
            run_sweep(n, prepare(&block.tables, &self.chain, -1, given), False)
            for lane in range(min(LANES, last - first)):
                take_lane(given + lane * n, block.tables.vectors, n, lane)
            first += LANES

    cdef double smallest_message(self, Tables* tables) noexcept nogil:
        """Or the smallest sum of a belief. No message is below the least transition probability."""
        cdef Py_ssize_t t, k, n = self.n_states
        cdef vec smallest = splat(self.least_transition), largest_scale = splat(1)
        for t in range(tables.n_steps):
            largest_scale = vmax(tables.forward_scales[t], largest_scale)
        if self.least_transition < 1e-60:
            smallest = splat(1)
            for t in range(tables.n_steps):
                for k in range(n):
                    smallest = vmin(
                        tables.forward[t * n + k] + (splat(1) - tables.linked[t]), smallest
                    )
        return min(lane_min(smallest), 1 / lane_max(largest_scale))

    cdef void count(self, Block block, double* counts) noexcept nogil:
        cdef Py_ssize_t i, j, n = self.n_states
        cdef Tables* tables = &block.tables
        cdef Py_ssize_t sequence = first_sequence_from(self.samples.sequences, tables.start)
        cdef const double* posterior
        while self.samples.starts[sequence] < tables.stop:
            posterior = row_at(tables, tables.likelihoods, self.samples.starts[sequence])
            for i in range(n):
                counts[i] += posterior[i * LANES] if self.startprob[i] > 0 else 0
            sequence += 1
        for i in range(n):
            for j in range(n):
                counts[n + i * n + j] += self.transmat[i, j] * lane_sum(tables.pairs[i * n + j])
        self.emission.accumulate(block, block.likelihoods, counts + n + n * n)

    cdef void write_filtered(self, Tables* tables) noexcept nogil:
        cdef Py_ssize_t t, i, n = self.n_states
        for t in range(tables.n_steps):
            for i in range(t * n, (t + 1) * n):
                tables.likelihoods[i] *= tables.forward[i] * tables.forward_scales[t]
        self.write_posteriors(tables)

    cdef void write_posteriors(self, Tables* tables) noexcept nogil:
        cdef Py_ssize_t lane, t, i, n = self.n_states
        cdef vec* posteriors = tables.likelihoods
        clear_floor(tables)
        if self.chosen is None:
            to_rows(tables, posteriors, &self.posteriors[tables.start, 0])
            return
        for lane in range(LANES):
            for t in range(lane_length(tables, lane)):
                i = lane_start(tables, lane) + t
                self.posteriors[i, 0] = lanes(posteriors + t * n + self.chosen[i])[lane]
