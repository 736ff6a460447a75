# Runs the recursions of runs.pxi over sequences, a chunk at a time. The backward pass keeps only
# the rows at which chunks meet, and the flow forward recomputes the rest.
#
# A chunk holds the steps from each of its samples to the next, and `duration` more samples.

@cython.final
cdef class LogSpace:
    """Each method returns a log probability; after minus infinity its outputs mean nothing."""

    cdef Samples samples
    cdef Emission emission
    cdef Block block
    cdef Runs runs
    cdef const double[::1] log_startprob
    cdef object check_cancelled
    cdef Py_ssize_t duration, longest, chunk_length, start, stop
    cdef void* memory
    cdef Wide* seams  # (chunk + 1, duration, width): the first rows of `ahead`
    cdef vec* starts  # one row: the posteriors of the sequence's first run
    cdef vec* stays
    cdef vec* switches

    def __init__(self, Samples samples not None, Emission emission not None, log_startprob,
                 const double[:, ::1] log_transmat, Py_ssize_t duration, Py_ssize_t n_cells,
                 check_cancelled):
        """A chunk has about `n_cells` likelihoods, and `check_cancelled` is called before each."""
        cdef Py_ssize_t i, n = emission.n_states, width = steps_for(n)
        emission.check(samples)
        require(len(log_startprob) == n == log_transmat.shape[0] == log_transmat.shape[1])
        require(duration > 0 and n <= 256)
        self.samples, self.emission, self.log_startprob = samples, emission, log_startprob
        self.block = Block(samples, n, block_length(samples, n))
        self.check_cancelled = check_cancelled
        for i in range(samples.sequences.count):
            self.longest = max(self.longest, samples.starts[i + 1] - samples.starts[i])
        self.duration = min(duration, self.longest)
        self.chunk_length = min(max(n_cells // (width * LANES), 8 * self.duration), self.longest)
        self.runs.n_states, self.runs.width = n, width
        self.allocate()
        self.set_chain(log_transmat)

    def __dealloc__(self):
        free(self.memory)

    def score(self):
        cdef Py_ssize_t i
        cdef double total = 0
        for i in range(self.samples.sequences.count):
            total += self.backward(i, NULL)
        return total

    def decode(self, int64_t[::1] states):
        cdef Py_ssize_t i, first, n = self.runs.n_states
        cdef uint8_t[::1] choices = bytearray(self.longest * n)
        cdef double total = 0
        for i in range(self.samples.sequences.count):
            total += self.backward(i, &choices[0])
            if total == -INFINITY:
                break
            first = predecessor(n, lanes(self.starts), 1, NULL, -1)
            follow(&choices[0], n, self.runs.duration, self.stop - self.start, first,
                   &states[self.start])
        return total

    def smooth(self, double[::1] counts, double[:, ::1] posteriors, const int64_t[::1] chosen):
        """The outputs, which may be None, are those of `ForwardBackward`."""
        cdef Py_ssize_t i, j, chunk, n = self.runs.n_states, row = self.runs.width * LANES
        cdef double total = 0
        for i in range(self.samples.sequences.count):
            total += self.backward(i, NULL)
            if total == -INFINITY:
                return total
            for j in range(n if counts is not None else 0):
                counts[j] += lanes(self.starts)[j]
            for chunk in range(self.n_chunks()):
                self.check_cancelled()
                with nogil:
                    self.forward(chunk)
                    if counts is not None:
                        self.count(chunk, &counts[0] + n + n * n)
                    if posteriors is not None:
                        self.write(chunk, &posteriors[0, 0], NULL if chosen is None else &chosen[0])
        for i in range(n if counts is not None else 0):
            for j in range(n):
                counts[n + i * n + j] += lanes(self.switches)[i * row + j]
            counts[n + i * n + i] += lanes(self.stays)[i]
        return total

    cdef int allocate(self) except -1:
        cdef Runs* r = &self.runs
        cdef Py_ssize_t n = r.n_states, size = (self.chunk_length + self.duration) * r.width
        cdef Py_ssize_t n_seams = (self.longest // self.chunk_length + 2) * self.duration * r.width
        self.memory = malloc(sizeof(vec) * (1 + 12 * size + 2 * n_seams + (5 * n + 4) * r.width))
        if self.memory == NULL:
            raise MemoryError()
        r.log_likelihoods = aligned(self.memory)
        r.log_windows, r.stay_shares = r.log_likelihoods + size, r.log_likelihoods + 2 * size
        r.stayed, r.begun = r.stay_shares + size, r.stay_shares + 2 * size
        r.posteriors = r.begun + size
        self.starts = r.posteriors + size
        self.stays, self.switches = self.starts + r.width, self.starts + 2 * r.width
        r.ahead = <Wide*>(self.switches + n * r.width)
        r.begin, r.inverse, r.stay = r.ahead + size, r.ahead + 2 * size, r.ahead + 3 * size
        r.switch_to, r.switch_from = r.stay + r.width, r.stay + (n + 1) * r.width
        self.seams = r.switch_from + n * r.width
        memset(r.log_likelihoods, 0, size * sizeof(vec))
        memset(self.starts, 0, (n + 2) * r.width * sizeof(vec))
        return 0

    cdef void set_chain(self, const double[:, ::1] log_transmat) noexcept:
        cdef Py_ssize_t v, lane, i, j, n = self.runs.n_states, width = self.runs.width
        cdef vec staying, arriving, leaving
        for v in range(width):
            staying = splat(-INFINITY)
            for i in range(n):
                arriving = leaving = splat(-INFINITY)
                for lane in range(min(LANES, n - v * LANES)):
                    j = v * LANES + lane
                    lanes(&staying)[lane] = log_transmat[j, j]
                    if i != j:
                        lanes(&arriving)[lane] = log_transmat[j, i]
                        lanes(&leaving)[lane] = log_transmat[i, j]
                self.runs.switch_to[i * width + v] = from_log(arriving)
                self.runs.switch_from[i * width + v] = from_log(leaving)
            self.runs.stay[v] = from_log(staying)

    cdef inline Py_ssize_t n_chunks(self) noexcept nogil:
        return max(1, (self.stop - self.start + self.chunk_length - 2) // self.chunk_length)

    cdef inline Py_ssize_t first_of(self, Py_ssize_t chunk) noexcept nogil:
        return min(self.start + chunk * self.chunk_length, self.stop - 1)

    cdef inline Py_ssize_t end_of(self, Py_ssize_t chunk) noexcept nogil:
        """The last chunk also owns the last sample, from which there is no step."""
        return self.first_of(chunk + 1) + (chunk == self.n_chunks() - 1)

    cdef inline Wide* seam(self, Py_ssize_t chunk) noexcept nogil:
        return self.seams + chunk * self.runs.duration * self.runs.width

    cdef double backward(self, Py_ssize_t sequence, uint8_t* choices) except *:
        """Make this the current sequence, and its first chunk the current one."""
        cdef Runs* r = &self.runs
        cdef Py_ssize_t i, chunk
        cdef double total = 0
        self.start, self.stop = self.samples.starts[sequence], self.samples.starts[sequence + 1]
        r.duration = min(self.duration, self.stop - self.start)
        for i in range(r.width):
            self.seam(self.n_chunks())[i] = Wide(splat(1), splat(0))
        for chunk in range(self.n_chunks() - 1, -1, -1):
            self.check_cancelled()
            with nogil:
                total += self.back_through(chunk, choices)
                memcpy(self.seam(chunk), r.ahead,
                       min(r.duration, r.n_rows) * r.width * sizeof(Wide))
        return total + self.weigh_starts(choices != NULL)

    cdef double back_through(self, Py_ssize_t chunk, uint8_t* choices) noexcept nogil:
        """Returns the logarithm of what was taken out."""
        cdef Runs* r = &self.runs
        cdef Py_ssize_t first = self.first_of(chunk), length = self.first_of(chunk + 1) - first
        r.n_rows = min(length + r.duration, self.stop - first)
        cdef double peaks = self.tabulate(first, self.end_of(chunk))
        window_sums(r.log_likelihoods, r.n_rows, r.width, r.duration, r.log_windows)
        memcpy(r.ahead + length * r.width, self.seam(chunk + 1),
               (r.n_rows - length) * r.width * sizeof(Wide))
        if choices:
            choices += (first - self.start) * r.n_states
            return peaks + LOG_TWO * step_back(r[0], length, choices)
        return peaks + LOG_TWO * step_back(r[0], length, NULL)

    cdef double tabulate(self, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
        """Fill `log_likelihoods` from `first`. Returns the sum of the peaks before `end`."""
        cdef Tables* tables = &self.block.tables
        cdef Py_ssize_t t, k, lane, position, n = self.runs.n_states, row = self.runs.width * LANES
        cdef Py_ssize_t start = first, stop = first + self.runs.n_rows
        cdef vec* found = tables.likelihoods
        cdef vec* peaks = tables.forward_scales
        cdef double* rows = lanes(self.runs.log_likelihoods)
        cdef double total = 0
        while start < stop:
            self.block.load(start, min(start + block_length(self.samples, n), stop))
            self.emission.log_likelihoods(self.block, found)
            for t in range(tables.n_steps):
                peaks[t] = take_out_peak(n, found + t * n)
            for lane in range(LANES):
                for t in range(lane_length(tables, lane)):
                    position = lane_start(tables, lane) + t
                    total += lanes(peaks + t)[lane] if position < end else 0
                    for k in range(n):
                        rows[(position - first) * row + k] = lanes(found + t * n + k)[lane]
            start = tables.stop
        return total

    cdef double weigh_starts(self, bint best_only) noexcept nogil:
        cdef Py_ssize_t k, n = self.runs.n_states
        cdef double* shares = lanes(self.starts)
        cdef double power = LOWEST, top = -INFINITY, total = 0
        cdef Wide begin
        find_begin(&self.runs, 0)
        for k in range(n):
            begin = splat_entry(self.runs.begin, k)
            if self.log_startprob[k] > -INFINITY:
                power = max(power, lanes(&begin.power)[0])
        if power == LOWEST:
            return -INFINITY
        for k in range(n):
            begin = splat_entry(self.runs.begin, k)
            shares[k] = self.log_startprob[k] + log(lanes(&begin.digits)[0])
            shares[k] += (lanes(&begin.power)[0] - power) * LOG_TWO
            top = max(top, shares[k])
        for k in range(n):
            shares[k] = exp(shares[k] - top)
            total += shares[k]
        for k in range(n):
            shares[k] /= total
        return power * LOG_TWO + top + (0 if best_only else log(total))

    cdef void forward(self, Py_ssize_t chunk) noexcept nogil:
        cdef Runs* r = &self.runs
        cdef Py_ssize_t row = r.width * sizeof(vec), before = self.chunk_length * r.width
        if chunk == 0:
            memset(r.stayed, 0, row)
            memset(r.begun, 0, r.duration * row)
            memcpy(r.begun + (r.duration - 1) * r.width, self.starts, row)
        else:
            self.back_through(chunk, NULL)
            memcpy(r.stayed, r.stayed + before, row)
            memmove(r.begun, r.begun + before, r.duration * row)
        mode = flush_denormals()
        flow(r[0], self.first_of(chunk + 1) - self.first_of(chunk), self.stays, self.switches)
        restore_denormals(mode)

    cdef void count(self, Py_ssize_t chunk, double* statistics) noexcept nogil:
        cdef Tables* tables = &self.block.tables
        cdef Py_ssize_t t, k, lane, n = self.runs.n_states, row = self.runs.width * LANES
        cdef Py_ssize_t first = self.first_of(chunk), start = first, stop = self.end_of(chunk)
        cdef vec* weights = tables.likelihoods
        cdef const double* rows
        mode = flush_denormals()
        while start < stop:
            self.block.load(start, min(start + block_length(self.samples, n), stop))
            memset(weights, 0, tables.n_steps * n * sizeof(vec))
            for lane in range(LANES):
                rows = lanes(self.runs.posteriors) + (lane_start(tables, lane) - first) * row
                for t in range(lane_length(tables, lane)):
                    for k in range(n):
                        lanes(weights + t * n + k)[lane] = rows[t * row + k]
            self.emission.accumulate(self.block, weights, statistics)
            start = tables.stop
        restore_denormals(mode)

    cdef void write(self, Py_ssize_t chunk, double* out, const int64_t* chosen) noexcept nogil:
        cdef Py_ssize_t t, k, n = self.runs.n_states
        cdef const double* row = lanes(self.runs.posteriors)
        for t in range(self.first_of(chunk), self.end_of(chunk)):
            if chosen:
                out[t] = row[chosen[t]]
            else:
                for k in range(n):
                    out[t * n + k] = row[k]
            row += self.runs.width * LANES
