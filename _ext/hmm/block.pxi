# A block is a range of samples cut into LANES stretches that run side by side: step t of lane l is
# sample start + l * n_steps + t. Sequences lie end to end, so a lane may hold many or part of one.

cdef enum:
    CACHE_BYTES = 400_000  # a block's tables fit in a small L2 cache


@cython.final
cdef class Samples:
    """A (time, columns) array with any strides, and the positions at which its sequences start."""

    cdef const double[:, :] doubles
    cdef const float[:, :] floats
    cdef bint is_float
    cdef const int64_t[::1] starts
    cdef readonly Py_ssize_t n_samples, n_columns
    cdef readonly object values, offsets

    def __init__(self, values, offsets):
        self.values, self.offsets = values, offsets
        self.n_samples, self.n_columns = values.shape
        self.starts = offsets
        self.is_float = values.itemsize == 4
        if self.is_float:
            self.floats = values
        else:
            self.doubles = values

    cdef Py_ssize_t first_sequence_from(self, Py_ssize_t position) noexcept nogil:
        """The first offset at or after `position`; the last offset is the end of the samples."""
        cdef Py_ssize_t middle, low = 0, high = self.starts.shape[0]
        while low < high:
            middle = (low + high) // 2
            if self.starts[middle] < position:
                low = middle + 1
            else:
                high = middle
        return low


cdef Py_ssize_t block_length(Samples samples, Py_ssize_t n_states) noexcept:
    cdef Py_ssize_t fitting = CACHE_BYTES // (8 * (3 * n_states + 2 * samples.n_columns + 4))
    # Lanes an odd multiple of 8 samples apart do not compete for the same cache sets.
    return min(max(fitting, 1024), 4096) // 128 * 128 + 64


@cython.final
cdef class Block:
    """One thread's workspace. Its tables are (step, state) unless noted."""

    cdef Samples samples
    cdef Py_ssize_t n_states, start, stop, n_steps
    cdef void* memory
    cdef vec* values  # (column, step); NaN past the end of the samples
    cdef vec* linked  # (step + 1): 1 where a sample continues the sequence of the one before it
    cdef vec* likelihoods  # log-likelihoods, then likelihoods, then posteriors
    cdef vec* forward
    cdef vec* backward  # these two are also free for emissions to use
    cdef vec* work  # (column + 1, step), for emissions
    cdef vec* forward_scales  # (step)
    cdef vec* backward_scales  # (step)
    cdef vec* vectors  # (4, state)
    cdef vec* pairs  # (state, state)
    cdef vec* peaks  # the sum of what was taken out of the log-likelihoods
    cdef bint in_logs

    def __cinit__(self, Samples samples not None, Py_ssize_t n_states, Py_ssize_t length):
        cdef Py_ssize_t steps = (min(length, samples.n_samples) + LANES - 1) // LANES
        cdef Py_ssize_t per_step = 2 * samples.n_columns + 3 * n_states + 4
        self.samples, self.n_states = samples, n_states
        self.memory = malloc(sizeof(vec) * (steps * per_step + (n_states + 4) * n_states + 3))
        if self.memory == NULL:
            raise MemoryError()
        self.values = aligned(self.memory)
        self.linked = self.values + steps * samples.n_columns
        self.likelihoods = self.linked + steps + 1
        self.forward = self.likelihoods + steps * n_states
        self.backward = self.forward + steps * n_states
        self.work = self.backward + steps * n_states
        self.forward_scales = self.work + steps * (samples.n_columns + 1)
        self.backward_scales = self.forward_scales + steps
        self.vectors = self.backward_scales + steps
        self.pairs = self.vectors + 4 * n_states
        self.peaks = self.pairs + n_states * n_states

    def __dealloc__(self):
        free(self.memory)

    cdef void load(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        self.start, self.stop = start, stop
        self.n_steps = (stop - start + LANES - 1) // LANES
        self.load_lanes(start, self.n_steps, self.n_steps)

    cdef void load_lanes(self, Py_ssize_t start, Py_ssize_t spacing,
                         Py_ssize_t n_steps) noexcept nogil:
        """Lane l gets the `n_steps` samples from start + l * spacing."""
        cdef Py_ssize_t t, lane, column
        self.n_steps, self.in_logs = n_steps, True
        for column in range(self.samples.n_columns):
            if self.samples.is_float:
                gather(&self.samples.floats[0, column], self.samples.floats.strides[0],
                       self.samples.n_samples, start, spacing, n_steps, self.column(column))
            else:
                gather(&self.samples.doubles[0, column], self.samples.doubles.strides[0],
                       self.samples.n_samples, start, spacing, n_steps, self.column(column))
        cdef vec* linked = self.linked
        for t in range(n_steps + 1):
            linked[t] = splat(1)
        for lane in range(LANES):
            self.unlink_starts(lane, start + lane * spacing)

    cdef void unlink_starts(self, Py_ssize_t lane, Py_ssize_t first) noexcept nogil:
        """Each place past the end counts as a sequence of one missing sample."""
        cdef Py_ssize_t t, sequence
        for sequence in range(self.samples.first_sequence_from(first),
                              self.samples.starts.shape[0]):
            t = self.samples.starts[sequence] - first
            if t > self.n_steps:
                break
            lanes(self.linked + t)[lane] = 0
        for t in range(max(self.samples.n_samples - first, 0), self.n_steps + 1):
            lanes(self.linked + t)[lane] = 0

    cdef inline vec* column(self, Py_ssize_t column) noexcept nogil:
        return self.values + column * self.n_steps

    cdef inline Py_ssize_t lane_start(self, Py_ssize_t lane) noexcept nogil:
        return self.start + lane * self.n_steps

    cdef inline Py_ssize_t lane_length(self, Py_ssize_t lane) noexcept nogil:
        return max(0, min(self.n_steps, self.stop - self.lane_start(lane)))

    cdef inline double* row(self, vec* table, Py_ssize_t position) noexcept nogil:
        """The entries of one sample, LANES apart."""
        cdef Py_ssize_t offset = position - self.start
        return lanes(table + offset % self.n_steps * self.n_states) + offset // self.n_steps

    cdef void export(self, const vec* table, double* rows) noexcept nogil:
        """Copy a table to plain (sample, state) rows."""
        cdef Py_ssize_t lane, i, size = self.n_steps * self.n_states
        for lane in range(LANES):
            for i in range(self.lane_length(lane) * self.n_states):
                rows[lane * size + i] = lanes(table + i)[lane]

    cdef void fill(self, vec* table, const double* rows) noexcept nogil:
        """The reverse of `export`, with zeros past the end."""
        cdef Py_ssize_t lane, i, size = self.n_steps * self.n_states
        memset(table, 0, size * sizeof(vec))
        for lane in range(LANES):
            for i in range(self.lane_length(lane) * self.n_states):
                lanes(table + i)[lane] = rows[lane * size + i]


cdef inline void gather(const cython.floating* column, Py_ssize_t stride, Py_ssize_t n_samples,
                        Py_ssize_t start, Py_ssize_t spacing, Py_ssize_t n_steps,
                        vec* out) noexcept nogil:
    cdef const char* first = <const char*>column + start * stride
    cdef Py_ssize_t t, lane
    cdef Py_ssize_t n_full = max(0, min(n_steps, n_samples - start - (LANES - 1) * spacing))
    for t in range(n_full):
        for lane in range(LANES):
            lanes(out + t)[lane] = (<cython.floating*>(first + (lane * spacing + t) * stride))[0]
    for t in range(n_full, n_steps):
        out[t] = splat(NAN)
        for lane in range(LANES):
            if start + lane * spacing + t < n_samples:
                lanes(out + t)[lane] = (
                    (<cython.floating*>(first + (lane * spacing + t) * stride))[0]
                )
