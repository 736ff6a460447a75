# tsdisc's kernels for other extensions: `from tsdisc.cython_api cimport viterbi`.
#
# Arrays are contiguous, in C order, and belong to the caller; `work` is scratch of at least the
# stated number of doubles. Nothing allocates, takes the GIL, keeps state or checks its arguments.
#
# `log_likelihoods` has a row of `n_states` for each sample, below plus infinity. A row of NaN is a
# missing sample. `startprob` and the rows of `transmat` are probabilities that sum to 1.

from libc.stdint cimport int64_t


# The `work` of the three HMM functions, for up to `n_samples`.
cdef Py_ssize_t hmm_work_size(Py_ssize_t n_samples, Py_ssize_t n_states) noexcept nogil

# Move `log_belief`, the log probabilities of the states, on by one sample. For the first sample it
# holds the logarithms of `startprob`, and `transmat` is NULL. Returns the log-likelihood of the
# sample given those before it. If that is minus infinity, the sample counts as missing.
cdef double filter_step(const double* log_likelihoods, Py_ssize_t n_states, const double* transmat,
                        double* log_belief, double* work) noexcept nogil

# Fill `posteriors` (n_samples, n_states), which must not overlap the input. Returns the
# log-likelihood. If that is minus infinity, the samples are impossible and the output is undefined.
cdef double forward_backward(const double* log_likelihoods, Py_ssize_t n_samples,
                             Py_ssize_t n_states, const double* startprob, const double* transmat,
                             double* posteriors, double* work) noexcept nogil

# Fill `states` (n_samples) with the best path. Returns its log probability, or minus infinity.
cdef double viterbi(const double* log_likelihoods, Py_ssize_t n_samples, Py_ssize_t n_states,
                    const double* startprob, const double* transmat, int64_t* states,
                    double* work) noexcept nogil

cdef Py_ssize_t dtw_work_size(Py_ssize_t n, Py_ssize_t m, Py_ssize_t n_variables) noexcept nogil

# The distance between x (n, n_variables) and y (m, n_variables). A negative `window` is none.
# Returns infinity above `cutoff`, and NaN if a series is empty or holds a value that is not finite.
cdef double dtw(const double* x, Py_ssize_t n, const double* y, Py_ssize_t m,
                Py_ssize_t n_variables, Py_ssize_t window, double cutoff,
                double* work) noexcept nogil

# labels[t] is the number of `cuts`, which must rise, at or below values[t]; -1 for NaN.
cdef void apply_cuts(const double* values, Py_ssize_t n_values, const double* cuts,
                     Py_ssize_t n_cuts, int64_t* labels) noexcept nogil
