"""How two states differ in one variable. The samples of all other states are left out.

A junction is where the pair is entered from elsewhere, or where a sequence starts.
"""

from libc.math cimport M_PI, fabs, lgamma, log, sqrt
from libc.stdint cimport int64_t, uint8_t

cdef enum:
    N_RATES = 3
    LONGEST_WINDOW = 64
    WINDOWS_IN_A_RUN = 3

cdef double[N_RATES] RATES = [1.0, 0.3, 0.04]


ctypedef struct Pair:
    Py_ssize_t length
    double* values
    uint8_t* sides  # 0 or 1
    uint8_t* junctions
    double[2] counts
    double[2] means


def contrast(const double[:] values, const int64_t[::1] labels, const uint8_t[::1] starts,
             int64_t first, int64_t second, double floor, double[::1] work,
             uint8_t[:, ::1] marks):
    """Returns (white gain, wandering gain, path cost, separation, switches).

    The gains are in log-likelihood, of two means over one. `floor` is the least scale of a level,
    half a step if the values are rounded. NaN values are skipped.
    """
    cdef double blur = floor * floor / 2  # the variance that rounding may hide
    cdef double softening = blur / 5  # added to residual variances
    cdef Pair pair
    cdef double white = 0, wandering = 0, cost = 0, apart = 0
    cdef Py_ssize_t t, n_switches = 0
    cdef double[2] one
    pair.values, pair.sides, pair.junctions = &work[0], &marks[0, 0], &marks[1, 0]
    with nogil:
        gather(&pair, values, labels, starts, first, second)
        if pair.counts[0] > 0 and pair.counts[1] > 0:
            one[0] = one[1] = (
                pair.counts[0] * pair.means[0] + pair.counts[1] * pair.means[1]
            ) / pair.length
            add_noise_costs(&pair, one, softening, 1, &white, &wandering)
            add_noise_costs(&pair, pair.means, softening, -1, &white, &wandering)
            cost = path_cost(&pair)
            apart = separation(&pair, blur)
            for t in range(1, pair.length):
                n_switches += pair.sides[t] != pair.sides[t - 1]
    return white, wandering, cost, apart, n_switches


cdef void gather(Pair* pair, const double[:] values, const int64_t[::1] labels,
                 const uint8_t[::1] starts, int64_t first, int64_t second) noexcept nogil:
    cdef Py_ssize_t t, side, n = 0
    cdef bint is_junction = True
    pair.counts[0] = pair.counts[1] = pair.means[0] = pair.means[1] = 0
    for t in range(values.shape[0]):
        is_junction = is_junction or starts[t]
        if labels[t] != first and labels[t] != second:
            is_junction = True
        elif values[t] == values[t]:
            side = labels[t] == second
            pair.values[n], pair.sides[n], pair.junctions[n] = values[t], side, is_junction
            pair.counts[side] += 1
            pair.means[side] += values[t]
            is_junction = False
            n += 1
    pair.length = n
    for side in range(2):
        pair.means[side] /= max(pair.counts[side], 1)


cdef void add_noise_costs(const Pair* pair, const double* means, double softening, double sign,
                          double* white, double* wandering) noexcept nogil:
    """The cost of the residuals as white noise, and as noise that its own past predicts.

    The predictors are exponential averages at three rates. Each is taken if it pays for itself.
    """
    cdef double[N_RATES + 1] row  # the averages, then the residual
    cdef double[N_RATES + 1][N_RATES + 1] products
    cdef double n = 0, squares = 0, cost, trial
    cdef Py_ssize_t t, i, j, best
    for i in range(N_RATES + 1):
        row[i] = 0
        for j in range(N_RATES + 1):
            products[i][j] = 0
    for t in range(pair.length):
        row[N_RATES] = pair.values[t] - means[pair.sides[t]]
        squares += row[N_RATES] * row[N_RATES]
        if not pair.junctions[t]:
            n += 1
            for i in range(N_RATES + 1):
                for j in range(N_RATES + 1):
                    products[i][j] += row[i] * row[j]
        for i in range(N_RATES):
            row[i] += RATES[i] * (row[N_RATES] - row[i])
    white[0] += sign * pair.length / 2 * log(squares / pair.length + softening)
    if n == 0:
        return

    cdef double n_taken = 0, left
    cost = n / 2 * log(products[N_RATES][N_RATES] / n + softening)
    while True:
        best = -1
        for i in range(N_RATES):
            if products[i][i] > 1e-9 * squares:
                left = products[N_RATES][N_RATES] - products[i][N_RATES] ** 2 / products[i][i]
                trial = n / 2 * log(max(left, 0) / n + softening) + (n_taken + 1) * log(n) / 2
                if trial < cost:
                    cost, best = trial, i
        if best < 0:
            wandering[0] += sign * cost
            return
        n_taken += 1
        for i in range(N_RATES + 1):
            row[i] = products[best][i]
        for i in range(N_RATES + 1):
            for j in range(N_RATES + 1):
                products[i][j] -= row[i] * row[j] / row[best]


cdef double path_cost(const Pair* pair) noexcept nogil:
    """The nats it takes to say which side each sample is on, given the one before."""
    cdef double[3][2] counts  # after side 0, after side 1, at a junction
    cdef double cost = 0
    cdef Py_ssize_t t, context
    for context in range(3):
        counts[context][0] = counts[context][1] = 0.5  # Jeffreys' prior
    for t in range(pair.length):
        counts[2 if pair.junctions[t] else pair.sides[t - 1]][pair.sides[t]] += 1
    for context in range(3):
        cost += log(M_PI) + lgamma(counts[context][0] + counts[context][1])
        cost -= lgamma(counts[context][0]) + lgamma(counts[context][1])
    return cost


cdef double separation(Pair* pair, double blur) noexcept nogil:
    """The jump at a switch over twice the spread within a side. Overwrites the values.

    Both are of means over a third of a run, as the eye averages noise along a stretch. A step
    jumps by the whole difference of the means, and a glide by about half of it.
    """
    cdef double* sums = pair.values
    cdef double[2] spreads, blurs, jumps, weights  # the last two: all switches, and the direct ones
    cdef double difference = pair.means[1] - pair.means[0], jump, doubt
    cdef Py_ssize_t t, side, low, stop, window, shared, start = 0, window_before = 0
    if difference == 0:
        return 0
    cdef double variance = 0
    for t in range(pair.length):
        variance += (pair.values[t] - pair.means[pair.sides[t]]) ** 2 / pair.length
    for t in range(1, pair.length):
        sums[t] += sums[t - 1]
    for side in range(2):
        spreads[side] = blurs[side] = jumps[side] = weights[side] = 0
    while start < pair.length:
        side, stop = pair.sides[start], start + 1
        while stop < pair.length and pair.sides[stop] == side and not pair.junctions[stop]:
            stop += 1
        window = max(1, min((stop - start) // WINDOWS_IN_A_RUN, LONGEST_WINDOW))
        for t in range(start, stop):
            low = max(start, min(t - window // 2, stop - window))
            spreads[side] += (mean_of(sums, low, window) - pair.means[side]) ** 2
            blurs[side] += blur / window
        if start > 0 and pair.sides[start - 1] != side:
            shared = min(window, window_before)
            jump = mean_of(sums, start, shared) - mean_of(sums, start - shared, shared)
            for t in range(1 if pair.junctions[start] else 2):
                jumps[t] += shared * (jump if side else -jump) / difference
                weights[t] += shared
        start, window_before = stop, window
    jump = 1
    for t in range(2):
        if weights[t] > 0:  # with one standard error of doubt in favour of a step
            doubt = sqrt(2 * variance * weights[t]) / fabs(difference)
            jump = min(jump, (jumps[t] + doubt) / weights[t])
    for side in range(2):
        spreads[side] = max(spreads[side], blurs[side]) / pair.counts[side]
    return max(jump, 0) * fabs(difference) / sqrt(2 * (spreads[0] + spreads[1]))


cdef inline double mean_of(const double* sums, Py_ssize_t start, Py_ssize_t length) noexcept nogil:
    return (sums[start + length - 1] - (sums[start - 1] if start else 0)) / length
