# A block is a range of samples cut into LANES stretches that run side by side: step t of lane l is
# sample start + l * n_steps + t. Sequences lie end to end, so a lane may hold many or part of one.
#
# These are the tables that the recursions keep for one block. They hold no Python object, so the
# public Cython API lays them out in its caller's memory.

cdef enum:
    CACHE_BYTES = 400_000  # a block's tables fit in a small L2 cache


ctypedef struct Tables:
    Py_ssize_t n_states, start, stop, n_steps
    vec* linked  # (step + 1): 1 where a sample continues the sequence of the one before it
    vec* likelihoods  # (step, state): log-likelihoods, then likelihoods, then posteriors
    vec* forward  # (step, state)
    vec* backward  # (step, state)
    vec* forward_scales  # (step)
    vec* backward_scales  # (step)
    vec* vectors  # (4, state)
    vec* pairs  # (state, state)
    vec* peaks  # the sum of what was taken out of the log-likelihoods
    bint in_logs


ctypedef struct Sequences:
    const int64_t* offsets  # where each starts, and then the end of the last
    Py_ssize_t count


cdef Py_ssize_t cached_length(Py_ssize_t n_states, Py_ssize_t n_columns) noexcept nogil:
    cdef Py_ssize_t fitting = CACHE_BYTES // (8 * (3 * n_states + 2 * n_columns + 4))
    # Lanes an odd multiple of 8 samples apart do not compete for the same cache sets.
    return min(max(fitting, 1024), 4096) // 128 * 128 + 64


cdef inline Py_ssize_t steps_for(Py_ssize_t length) noexcept nogil:
    return (length + LANES - 1) // LANES


cdef Py_ssize_t vectors_for(Py_ssize_t n_states, Py_ssize_t n_steps) noexcept nogil:
    return n_steps * (3 * n_states + 3) + (n_states + 4) * n_states + 2


cdef void lay_out(Tables* tables, Py_ssize_t n_states, Py_ssize_t n_steps,
                  vec* memory) noexcept nogil:
    tables.n_states = n_states
    tables.linked = memory
    tables.likelihoods = tables.linked + n_steps + 1
    tables.forward = tables.likelihoods + n_steps * n_states
    tables.backward = tables.forward + n_steps * n_states
    tables.forward_scales = tables.backward + n_steps * n_states
    tables.backward_scales = tables.forward_scales + n_steps
    tables.vectors = tables.backward_scales + n_steps
    tables.pairs = tables.vectors + 4 * n_states
    tables.peaks = tables.pairs + n_states * n_states


cdef Py_ssize_t first_sequence_from(Sequences sequences, Py_ssize_t position) noexcept nogil:
    """The index of the first offset at or after `position`."""
    cdef Py_ssize_t middle, low = 0, high = sequences.count + 1
    while low < high:
        middle = (low + high) // 2
        if sequences.offsets[middle] < position:
            low = middle + 1
        else:
            high = middle
    return low


cdef void begin_lanes(Tables* tables, Sequences sequences, Py_ssize_t start, Py_ssize_t spacing,
                      Py_ssize_t n_steps) noexcept nogil:
    """Lane l takes the `n_steps` samples from start + l * spacing.

    Each place past the end of the samples counts as a sequence of one missing sample.
    """
    cdef Py_ssize_t t, lane, first, sequence
    cdef vec* linked = tables.linked
    tables.n_steps, tables.in_logs = n_steps, True
    for t in range(n_steps + 1):
        linked[t] = splat(1)
    for lane in range(LANES):
        first = start + lane * spacing
        for sequence in range(first_sequence_from(sequences, first), sequences.count + 1):
            t = sequences.offsets[sequence] - first
            if t > n_steps:
                break
            lanes(linked + t)[lane] = 0
        for t in range(max(sequences.offsets[sequences.count] - first, 0), n_steps + 1):
            lanes(linked + t)[lane] = 0


cdef inline Py_ssize_t lane_start(const Tables* tables, Py_ssize_t lane) noexcept nogil:
    return tables.start + lane * tables.n_steps


cdef inline Py_ssize_t lane_length(const Tables* tables, Py_ssize_t lane) noexcept nogil:
    return max(0, min(tables.n_steps, tables.stop - lane_start(tables, lane)))


cdef inline double* row_at(const Tables* tables, vec* table, Py_ssize_t position) noexcept nogil:
    """The entries of one sample, LANES apart."""
    cdef Py_ssize_t offset = position - tables.start
    return lanes(table + offset % tables.n_steps * tables.n_states) + offset // tables.n_steps


cdef void to_rows(const Tables* tables, const vec* table, double* rows) noexcept nogil:
    """Copy a table to plain (sample, state) rows."""
    cdef Py_ssize_t lane, i, size = tables.n_steps * tables.n_states
    for lane in range(LANES):
        for i in range(lane_length(tables, lane) * tables.n_states):
            rows[lane * size + i] = lanes(table + i)[lane]


cdef void from_rows(const Tables* tables, vec* table, const double* rows) noexcept nogil:
    """The reverse of `to_rows`, with zeros past the end."""
    cdef Py_ssize_t lane, i, size = tables.n_steps * tables.n_states
    cdef Py_ssize_t n_full = lane_length(tables, LANES - 1) * tables.n_states
    for i in range(n_full):
        for lane in range(LANES):
            lanes(table + i)[lane] = rows[lane * size + i]
    memset(table + n_full, 0, (size - n_full) * sizeof(vec))
    for lane in range(LANES):
        for i in range(n_full, lane_length(tables, lane) * tables.n_states):
            lanes(table + i)[lane] = rows[lane * size + i]
