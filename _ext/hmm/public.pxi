# The HMM functions of tsdisc/cython_api.pxd: the same kernels, block after block on one thread.

ctypedef struct Job:
    Tables tables
    Chain chain
    const double* log_likelihoods
    Py_ssize_t n_samples, block_length, n_blocks
    double* parameters  # (state + 1, state): room for the chain as the kernel takes it
    double* seams  # (block + 1, state): the vector that enters each block


cdef api Py_ssize_t hmm_work_size(Py_ssize_t n_samples, Py_ssize_t n_states) noexcept nogil:
    cdef Py_ssize_t length = cached_length(n_states, 0)
    return (
        n_states * (n_states + 4 + n_samples // length)
        + LANES * (1 + vectors_for(n_states, steps_for(min(length, n_samples))))
    )


cdef api double filter_step(const double* log_likelihoods, Py_ssize_t n_states,
                            const double* transmat, double* log_belief,
                            double* work) noexcept nogil:
    cdef Py_ssize_t k
    if transmat != NULL:
        memcpy(work, log_belief, n_states * sizeof(double))
        propagate(n_states, work, transmat, 1, log_belief, work + n_states)
    memcpy(work, log_belief, n_states * sizeof(double))
    cdef double peak = add_relative(n_states, log_likelihoods, work)
    cdef double total = log_sum(n_states, work)
    if not total > LOWEST:
        return -INFINITY
    for k in range(n_states):
        log_belief[k] = work[k] - total
    return peak + total


cdef api double forward_backward(const double* log_likelihoods, Py_ssize_t n_samples,
                                 Py_ssize_t n_states, const double* startprob,
                                 const double* transmat, double* posteriors,
                                 double* work) noexcept nogil:
    cdef Job job
    cdef Py_ssize_t i, j, index, n = n_states
    begin_job(&job, log_likelihoods, n_samples, n, work)
    cdef double* later = job.parameters + n * n
    cdef double* found
    cdef double total = 0, margin = 1
    for i in range(n):
        later[i] = 1.0 / n
        for j in range(n):
            job.parameters[j * n + i] = transmat[i * n + j]
    job.chain = Chain(startprob, transmat, job.parameters)
    mode = flush_denormals()
    for index in range(job.n_blocks - 1):
        found = job.seams + (index + 1) * n
        settle(load_job(&job, index), &job.chain, 1, found - n, found)
    for index in range(job.n_blocks - 1, -1, -1):
        found = job.seams + (index + 1) * n
        total += filter_block(load_job(&job, index), &job.chain, found - n, found)
        margin = min(margin, smooth_block(&job.tables, &job.chain, later, found))
        memcpy(later, found, n * sizeof(double))
        clear_floor(&job.tables)
        to_rows(&job.tables, job.tables.likelihoods, posteriors + job.tables.start * n)
    restore_denormals(mode)
    if margin >= LEAST_MARGIN:
        return total
    return smooth_in_logs(log_likelihoods, n_samples, n, startprob, transmat, posteriors, work)


cdef api double viterbi(const double* log_likelihoods, Py_ssize_t n_samples, Py_ssize_t n_states,
                        const double* startprob, const double* transmat, int64_t* states,
                        double* work) noexcept nogil:
    cdef Job job
    cdef Py_ssize_t i, index, seam, n = n_states
    begin_job(&job, log_likelihoods, n_samples, n, work)
    cdef double total = 0
    cdef double* given
    for i in range(n * (n + 1)):
        job.parameters[i] = log(startprob[i] if i < n else transmat[i - n])
    job.chain = Chain(job.parameters, job.parameters + n, NULL)
    for index in range(job.n_blocks):  # as if the series ended with the block
        given = job.seams + index * n
        total += score_block(load_job(&job, index), &job.chain, given, given + n)
        trace_back(&job.tables, &job.chain, -1, states)
    for index in range(job.n_blocks - 2, -1, -1):
        given, seam = job.seams + index * n, (index + 1) * job.block_length
        if states[seam - 1] != predecessor(n, given + n, 1, job.chain.transmat, states[seam]):
            score_block(load_job(&job, index), &job.chain, given, given + n)
            trace_back(&job.tables, &job.chain, states[seam], states)
    return total if total > LOWEST else -INFINITY


cdef void begin_job(Job* job, const double* log_likelihoods, Py_ssize_t n_samples, Py_ssize_t n,
                    double* work) noexcept nogil:
    cdef Py_ssize_t k
    job.log_likelihoods, job.n_samples = log_likelihoods, n_samples
    job.block_length = cached_length(n, 0)
    job.n_blocks = (n_samples + job.block_length - 1) // job.block_length
    job.parameters, job.seams = work, work + n * (n + 1)
    for k in range(n):
        job.seams[k] = 1.0 / n
    lay_out(&job.tables, n, steps_for(min(job.block_length, n_samples)),
            aligned(job.seams + (job.n_blocks + 1) * n))


cdef Tables* load_job(Job* job, Py_ssize_t index) noexcept nogil:
    cdef Tables* tables = &job.tables
    cdef int64_t[2] ends = [0, job.n_samples]
    tables.start = index * job.block_length
    tables.stop = min(tables.start + job.block_length, job.n_samples)
    cdef Py_ssize_t i, n_steps = steps_for(tables.stop - tables.start)
    begin_lanes(tables, Sequences(&ends[0], 1), tables.start, n_steps, n_steps)
    cdef vec* table = tables.likelihoods
    from_rows(tables, table, job.log_likelihoods + tables.start * tables.n_states)
    for i in range(n_steps * tables.n_states):
        table[i] = if_seen(table[i], table[i])
    return tables


cdef double smooth_in_logs(const double* log_likelihoods, Py_ssize_t n_samples, Py_ssize_t n,
                           const double* startprob, const double* transmat, double* posteriors,
                           double* work) noexcept nogil:
    """The safety net: the stream's own steps. `posteriors` first holds the filter's beliefs."""
    cdef Py_ssize_t t, k
    cdef double scale, total = 0
    cdef double* later = work + 2 * n
    cdef double* row
    for t in range(n_samples):
        row = posteriors + t * n
        for k in range(n):
            row[k] = row[k - n] if t else log(startprob[k])
        total += filter_step(log_likelihoods + t * n, n, transmat if t else NULL, row, work)
    memset(later, 0, n * sizeof(double))
    for t in range(n_samples - 1, -1, -1):
        row = posteriors + t * n
        for k in range(n):
            row[k] += later[k]
        scale = log_sum(n, row)
        for k in range(n):
            row[k] = exp(row[k] - scale)
            work[k] = later[k] - scale
        add_relative(n, log_likelihoods + t * n, work)
        propagate(n, work, transmat, -1, later, work + n)
    return total


cdef double add_relative(Py_ssize_t n, const double* log_likelihoods,
                         double* target) noexcept nogil:
    """Add them less their peak, which is returned: a far outlier would round the past away."""
    cdef Py_ssize_t k
    cdef double peak = LOWEST
    if isnan(log_likelihoods[0]):
        return 0
    for k in range(n):
        peak = max(peak, log_likelihoods[k])
    for k in range(n):
        target[k] += log_likelihoods[k] - peak
    return peak


cdef double log_sum(Py_ssize_t n, const double* terms) noexcept nogil:
    cdef Py_ssize_t k
    cdef double total = 0, top = LOWEST
    for k in range(n):
        top = max(top, terms[k])
    for k in range(n):
        total += exp(terms[k] - top)
    return top + log(total)
