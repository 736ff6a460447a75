# The recursions for runs of at least `duration` samples (1 in a plain HMM). They work in log space,
# where nothing underflows, so they are also the safety net of the scaled ones.
#
# A run is settled once it has lasted `duration` samples; only then may it end. Going backward,
#
#     begin[t, j] = window[t, j] * ahead[t + duration - 1, j]
#     ahead[t, i] = stay[i] * likelihood[t + 1, i] * ahead[t + 1, i]
#                   + sum over j of switch[i, j] * begin[t + 1, j]
#
# where window[t] is the product of the `duration` likelihoods from t, so that a step costs the same
# for any duration. The shares of those terms are the posterior chain's transition probabilities;
# `flow` then sends the probability forward through them. For Viterbi the sum becomes a maximum.
#
# Here the lanes hold states, and a row is `width` vectors.

cdef double LARGEST_POWER = 1e14  # well within the whole numbers that a double holds


ctypedef struct Runs:
    Py_ssize_t n_states, width, duration
    Wide* stay  # one row
    Wide* switch_to  # row j: from each state to j
    Wide* switch_from  # row i: from i to each state
    # These have a row for each sample of a chunk.
    Py_ssize_t n_rows
    vec* log_likelihoods  # relative to the largest
    vec* log_windows
    Wide* ahead
    Wide* begin
    Wide* inverse  # the terms of ahead[t], in units of 2^power, times digits, are their shares
    vec* stay_shares
    vec* stayed  # the probability of being in a run that was settled already at t - 1
    vec* begun  # row t + duration - 1: the probability that a run begins at t
    vec* posteriors


cdef inline void find_begin(const Runs* r, Py_ssize_t t) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(t * r.width, (t + 1) * r.width):
        if t + r.duration <= r.n_rows:
            r.begin[i] = times(from_log(r.log_windows[i]), r.ahead[i + (r.duration - 1) * r.width])
        else:  # the sequence would cut this run short
            r.begin[i] = Wide(splat(1), splat(-INFINITY))


cdef inline double step_back(Runs r, Py_ssize_t length, uint8_t* choices) noexcept nogil:
    """Fill the first `length` rows of `ahead` from those after them. Returns the power taken out.

    Unless `choices` is NULL this is Viterbi, and it gets the best state to go to from each.
    """
    cdef Py_ssize_t t, v, i, j, n = r.n_states
    cdef const Wide* begin
    cdef Wide stay
    cdef vec top, unit, staying, total, term, choice
    cdef double taken = 0
    for t in range(length - 1, -1, -1):
        find_begin(&r, t + 1)
        begin = r.begin + (t + 1) * r.width
        for v in range(r.width):
            i = t * r.width + v
            stay = times(r.stay[v], from_log(r.log_likelihoods[i + r.width]))
            stay = times(stay, r.ahead[i + r.width])
            top = splat(-INFINITY)
            for j in range(n):
                top = vmax(times(r.switch_to[j * r.width + v], splat_entry(begin, j)).power, top)
            top = vmax(stay.power, top)
            unit, choice = vmax(top, splat(LOWEST)), splat(-1)
            total = staying = in_units(stay, unit)
            for j in range(n):
                term = in_units(times(r.switch_to[j * r.width + v], splat_entry(begin, j)), unit)
                if choices:
                    choice = where_less(total, term, splat(j), choice)
                total = vmax(term, total) if choices else total + term
            r.ahead[i] = Wide(mantissa(total), top + exponent(total))
            if choices:
                for j in range(v * LANES, min((v + 1) * LANES, n)):
                    choices[t * n + j] = (
                        j if lanes(&choice)[j % LANES] < 0 else <int>lanes(&choice)[j % LANES]
                    )
            else:
                r.inverse[i] = Wide(splat(1) / vmax(total, splat(1e-9)), unit)
                r.stay_shares[i] = staying * r.inverse[i].digits
        if lanes(&r.ahead[t * r.width].power)[0] < -LARGEST_POWER:
            taken += take_out_power(r.ahead + t * r.width, r.width, min(r.duration, r.n_rows - t))
    return taken


cdef double take_out_power(Wide* rows, Py_ssize_t width, Py_ssize_t n_rows) noexcept nogil:
    """If every path has met a far outlier, its power would round all smaller ones away."""
    cdef double top = -INFINITY
    cdef Py_ssize_t i
    for i in range(width):
        top = max(top, lane_max(rows[i].power))
    if not LOWEST < top < -LARGEST_POWER:
        return 0
    for i in range(n_rows * width):
        rows[i].power -= splat(top)
    return top


cdef void flow(Runs r, Py_ssize_t length, vec* stays, vec* switches) noexcept nogil:
    """From row 0 of `stayed` and the first `duration` rows of `begun`. The counts gain the sums."""
    cdef Py_ssize_t t, v, i, k
    cdef Wide leaving, term
    cdef vec mass, flux, arriving
    for t in range(length):
        for v in range(r.width):
            k = t * r.width + v
            mass = r.stayed[k] + r.begun[k]
            r.stayed[k + r.width] = mass * r.stay_shares[k]
            stays[v] += r.stayed[k + r.width]
            r.inverse[k].digits *= mass
        for v in range(r.width):
            arriving = splat(0)
            for i in range(r.n_states):
                leaving = splat_entry(r.inverse + t * r.width, i)
                term = times(r.switch_from[i * r.width + v], r.begin[(t + 1) * r.width + v])
                flux = in_units(term, leaving.power) * leaving.digits
                switches[i * r.width + v] += flux
                arriving += flux
            r.begun[(t + r.duration) * r.width + v] = arriving
    window_sums(r.begun, length + r.duration, r.width, r.duration, r.posteriors)
    for k in range((length + 1) * r.width):
        r.posteriors[k] += r.stayed[k]


cdef void window_sums(const vec* table, Py_ssize_t n_rows, Py_ssize_t width, Py_ssize_t length,
                      vec* sums) noexcept nogil:
    """sums[t] is the sum of `length` rows from t, or of as many as there are.

    A window is the tail of one period of `length` rows plus the head of the next. Nothing is
    subtracted, so a huge or infinite term spoils only the windows that hold it.
    """
    cdef Py_ssize_t v, period, first, t
    cdef vec total
    for v in range(width):
        for period in range((n_rows + length - 1) // length):
            first = period * length
            total = splat(0)
            for t in range(min(first + length, n_rows) - 1, first - 1, -1):
                total += table[t * width + v]
                sums[t * width + v] = total
            total = splat(0)
            for t in range(first + 1, min(first + length, n_rows)):
                if t + length - 1 < n_rows:
                    total += table[(t + length - 1) * width + v]
                sums[t * width + v] += total


cdef void follow(const uint8_t* choices, Py_ssize_t n_states, Py_ssize_t duration,
                 Py_ssize_t length, Py_ssize_t state, int64_t* path) noexcept nogil:
    cdef Py_ssize_t t, n_forced = duration
    for t in range(length):
        if n_forced > 0:
            n_forced -= 1
        elif choices[(t - 1) * n_states + state] != state:
            state, n_forced = choices[(t - 1) * n_states + state], duration - 1
        path[t] = state
