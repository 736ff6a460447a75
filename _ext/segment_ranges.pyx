"""The cost of given ranges, what their fits leave over, and the best single split of one range."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from segment_costs cimport (
    GAUSSIAN, MEAN, Gaussian, Linear, Mean, Samples, Summary, add_sample, as_samples, clear,
    first_lane, join, load_samples, n_fields, score,
)
from vector cimport LANES, lanes, splat, vec

cdef double TIE = 1e-11  # a later split must win by this share of the gain, not by rounding


def range_costs(int kind, const double[:, ::1] values, const double[::1] times,
                const double[::1] floors, const int64_t[::1] starts, const int64_t[::1] stops,
                double[:, ::1] costs, double[:, ::1] residuals):
    """costs[variable, i] for each range i. `residuals`, unless None, is filled over the ranges."""
    cdef Samples x = as_samples(values, times, floors)
    cdef Py_ssize_t variable, i
    cdef double* left = NULL
    with nogil:
        for variable in range(x.n_variables):
            if residuals is not None:
                left = &residuals[variable, 0]
            for i in range(starts.shape[0]):
                if kind == MEAN:
                    costs[variable, i] = fit(<Mean*>NULL, &x, variable, starts[i], stops[i], left)
                elif kind == GAUSSIAN:
                    costs[variable, i] = fit(
                        <Gaussian*>NULL, &x, variable, starts[i], stops[i], left
                    )
                else:
                    costs[variable, i] = fit(<Linear*>NULL, &x, variable, starts[i], stops[i], left)


def best_split(int kind, const double[:, ::1] values, const double[::1] times,
               const double[::1] floors, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t size,
               double[::1] work):
    """The cost saved by the best split of [start, stop) into parts of `size` or more, and where."""
    cdef Samples x = as_samples(values, times, floors)
    cdef Py_ssize_t t, split = 0
    cdef double gain, most = -INFINITY, to_beat = -INFINITY
    with nogil:
        if kind == MEAN:
            split_costs(<Mean*>NULL, &x, start, stop, &work[0])
        elif kind == GAUSSIAN:
            split_costs(<Gaussian*>NULL, &x, start, stop, &work[0])
        else:
            split_costs(<Linear*>NULL, &x, start, stop, &work[0])
        for t in range(size, stop - start - size + 1):
            gain = work[0] - work[t]
            if gain > to_beat:
                most, to_beat, split = gain, gain * (1 + TIE), t
    return most, start + split


cdef void split_costs(Summary* kind, const Samples* x, Py_ssize_t start, Py_ssize_t stop,
                      double* costs) noexcept nogil:
    """costs[i] = cost(start, start + i) + cost(start + i, stop)"""
    cdef Summary head, tail
    cdef Py_ssize_t variable, i, n = stop - start
    for i in range(n + 1):
        costs[i] = 0
    for variable in range(x.n_variables):
        clear(&head)
        clear(&tail)
        for i in range(n):
            add_sample(&head, x, variable, start + i)
            add_sample(&tail, x, variable, stop - 1 - i)
            costs[i + 1] += first_lane(score(&head, x.floors[variable]))
            costs[n - 1 - i] += first_lane(score(&tail, x.floors[variable]))


cdef double fit(Summary* kind, const Samples* x, Py_ssize_t variable, Py_ssize_t start,
                Py_ssize_t stop, double* residuals) noexcept nogil:
    cdef Summary whole
    cdef const double* values = x.values + variable * x.stride
    cdef double mean, time, slope
    cdef Py_ssize_t t
    summarize(&whole, x, variable, start, stop)
    if residuals != NULL:
        mean = first_lane(whole.mean)
        for t in range(start, stop):
            residuals[t] = values[t] - mean
        if Summary is Linear:
            time = first_lane(whole.time)
            slope = first_lane(whole.cross) / max(first_lane(whole.time_scatter), 1e-12)
            for t in range(start, stop):
                residuals[t] -= slope * (x.times[t] - time)
    return first_lane(score(&whole, x.floors[variable]))


cdef inline void summarize(Summary* whole, const Samples* x, Py_ssize_t variable, Py_ssize_t start,
                           Py_ssize_t stop) noexcept nogil:
    """Each lane gathers every LANES-th sample; then the lanes and the last few are joined."""
    cdef Summary strided, part
    cdef Py_ssize_t i, field, t, n_vectors = (stop - start) // LANES
    clear(&strided)
    for i in range(n_vectors):
        load_samples(&part, x, variable, start + i * LANES)
        join(&strided, &part)
    clear(whole)
    for i in range(LANES):
        for field in range(n_fields(whole)):
            (<vec*>&part)[field] = splat(lanes(<vec*>&strided)[field * LANES + i])
        join(whole, &part)
    for t in range(start + n_vectors * LANES, stop):
        add_sample(whole, x, variable, t)
