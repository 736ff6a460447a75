# The samples, and the block of them that an emission family is shown.

@cython.final
cdef class Samples:
    """A (time, columns) array with any strides, and the positions at which its sequences start."""

    cdef const double[:, :] doubles
    cdef const float[:, :] floats
    cdef bint is_float
    cdef const int64_t[::1] starts
    cdef Sequences sequences
    cdef readonly Py_ssize_t n_samples, n_columns
    cdef readonly object values, offsets

    def __init__(self, values, offsets):
        self.values, self.offsets = values, offsets
        self.n_samples, self.n_columns = values.shape
        self.starts = offsets
        self.sequences = Sequences(&self.starts[0], self.starts.shape[0] - 1)
        self.is_float = values.itemsize == 4
        if self.is_float:
            self.floats = values
        else:
            self.doubles = values


cdef Py_ssize_t block_length(Samples samples, Py_ssize_t n_states) noexcept nogil:
    return cached_length(n_states, samples.n_columns)


@cython.final
cdef class Block:
    """One thread's workspace: the recursions' tables, and the samples in the same lanes."""

    cdef Samples samples
    cdef Tables tables
    cdef void* memory
    cdef Py_ssize_t n_steps
    cdef vec* values  # (column, step); NaN past the end of the samples
    cdef vec* work  # (column + 1, step), for emissions
    cdef vec* likelihoods  # these three are those of `tables`
    cdef vec* forward
    cdef vec* backward  # this and `forward` are free for emissions to use

    def __cinit__(self, Samples samples not None, Py_ssize_t n_states, Py_ssize_t length):
        cdef Py_ssize_t n_steps = steps_for(min(length, samples.n_samples))
        cdef Py_ssize_t n_own = n_steps * (2 * samples.n_columns + 1)
        self.samples = samples
        self.memory = malloc(sizeof(vec) * (1 + n_own + vectors_for(n_states, n_steps)))
        if self.memory == NULL:
            raise MemoryError()
        self.values = aligned(self.memory)
        self.work = self.values + n_steps * samples.n_columns
        lay_out(&self.tables, n_states, n_steps, self.values + n_own)
        self.likelihoods = self.tables.likelihoods
        self.forward, self.backward = self.tables.forward, self.tables.backward

    def __dealloc__(self):
        free(self.memory)

    cdef void load(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        self.tables.start, self.tables.stop = start, stop
        self.load_lanes(start, steps_for(stop - start), steps_for(stop - start))

    cdef void load_lanes(self, Py_ssize_t start, Py_ssize_t spacing,
                         Py_ssize_t n_steps) noexcept nogil:
        self.n_steps = n_steps
        if self.samples.is_float:
            gather(&self.samples.floats[0, 0], self.samples.floats.strides, self, start, spacing)
        else:
            gather(&self.samples.doubles[0, 0], self.samples.doubles.strides, self, start, spacing)
        begin_lanes(&self.tables, self.samples.sequences, start, spacing, n_steps)

    cdef inline vec* column(self, Py_ssize_t column) noexcept nogil:
        return self.values + column * self.n_steps

    cdef inline void export(self, const vec* table, double* rows) noexcept nogil:
        to_rows(&self.tables, table, rows)

    cdef inline void fill(self, vec* table, const double* rows) noexcept nogil:
        from_rows(&self.tables, table, rows)


cdef void gather(const cython.floating* values, const Py_ssize_t* strides, Block block,
                 Py_ssize_t start, Py_ssize_t spacing) noexcept nogil:
    """Reads in the order in which the samples lie in memory.

    The lanes are too short for the processor to foresee, so the next block is sent for meanwhile.
    """
    cdef Py_ssize_t down = strides[0], across = strides[1], n_steps = block.n_steps
    cdef Py_ssize_t t, d, lane, n_left = block.samples.n_samples - start
    cdef Py_ssize_t width = block.samples.n_columns, apart = spacing * down
    cdef Py_ssize_t n_full = max(0, min(n_steps, n_left - (LANES - 1) * spacing))
    cdef const char* first = <const char*>values + start * down
    cdef const char* following = first + LANES * apart
    cdef const char* sample
    cdef vec* out = block.values
    if width > 1 and -down < across < down:
        for t in range(n_full):
            for d in range(width):
                sample = first + t * down + d * across
                out[d * n_steps + t] = spaced(<cython.floating*>sample, apart)
                prefetch(following + LANES * (t * down + d * across))
    else:
        for d in range(width):
            for t in range(n_full):
                sample = first + t * down + d * across
                out[d * n_steps + t] = spaced(<cython.floating*>sample, apart)
                prefetch(following + LANES * t * down + d * across)
    for d in range(width):
        for t in range(n_full, n_steps):
            out[d * n_steps + t] = splat(NAN)
            for lane in range(LANES):
                if lane * spacing + t < n_left:
                    sample = first + t * down + d * across + lane * apart
                    lanes(out + d * n_steps + t)[lane] = (<cython.floating*>sample)[0]


cdef inline vec spaced(const cython.floating* first, Py_ssize_t apart) noexcept nogil:
    cdef vec found = splat(0)
    cdef Py_ssize_t lane
    for lane in range(LANES):
        lanes(&found)[lane] = (<cython.floating*>(<const char*>first + lane * apart))[0]
    return found
