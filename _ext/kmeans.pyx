"""Exact k-means of sorted, weighted values, for every count up to a limit.

With cost(j, i) the squared error of values[j:i] about their mean, the least error of c bins that
end at i is

    best[c, i] = min over j < i of best[c - 1, j] + cost(j, i).

The cost is Monge, which gives two short cuts. The best j never falls as i rises, so the middle i
bounds the search on either side of it. And the edges of the best k bins interleave with those of
the best k - 1, so each edge has a window of its own and one row of `best` holds them all.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from vector cimport LANES, lane_min, lanes, load, splat, vec, vmin, where_equal, where_less

from tsdisc._threads import check_cancelled

# Weights rise by this share from the first value to the last. Ties between partitions then go one
# way, whatever the rounding of a change of units or of a CPU level.
cdef double TILT = 1e-9


cdef struct Programme:
    # Prefix sums of w, w x and w x^2.
    double* weight
    double* total
    double* squares
    # best - squares, for the edge before this one and for this one.
    double* before
    double* current
    # The best j of edge c at position i is choice[i + c]: the windows share their ends.
    int64_t* choice


def partition(const double[::1] values, const double[::1] weights, double[:, ::1] work,
              int64_t[::1] choice, int64_t[:, ::1] edges, double[:, ::1] cuts,
              double[::1] errors):
    """Row k - 1 gets the k + 1 edges, the k - 1 cuts and the error of the best k bins.

    Errors are in units of the squared range. `work` is (5, n + 1); `choice` holds n + 1 + K.
    """
    cdef Py_ssize_t n = values.shape[0], k, c
    cdef Programme p = Programme(
        &work[0, 0], &work[1, 0], &work[2, 0], &work[3, 0], &work[4, 0], &choice[0]
    )
    cdef int64_t* row
    with nogil:
        prefix_sums(&p, &values[0], &weights[0], n)
    for k in range(1, edges.shape[0] + 1):
        check_cancelled()
        with nogil:
            row = &edges[k - 1, 0]
            row[0], row[k] = 0, n
            if k > 1:
                add_bin(&p, &edges[k - 2, 0], row, k)
                place_cuts(&values[0], &weights[0], row, k, &cuts[k - 1, 0])
            errors[k - 1] = 0
            for c in range(k):
                errors[k - 1] += cost(&p, row[c], row[c + 1])


cdef void place_cuts(const double* values, const double* weights, const int64_t* edges,
                     Py_ssize_t k, double* cuts) noexcept nogil:
    """Half way between the means, which are taken afresh since the prefix sums are tilted."""
    cdef double first, weight, total, mean, last_mean = 0, cut
    cdef Py_ssize_t c, i
    for c in range(k):
        first, weight, total = values[edges[c]], 0, 0
        for i in range(edges[c], edges[c + 1]):
            weight += weights[i]
            total += weights[i] * (values[i] - first)
        mean = first + total / weight
        if c:
            cut = (last_mean + mean) / 2
            cuts[c - 1] = cut if values[edges[c] - 1] < cut <= first else first
        last_mean = mean


cdef void prefix_sums(Programme* p, const double* values, const double* weights,
                      Py_ssize_t n) noexcept nogil:
    # Sums run outward from the middle value, so a far outlier blurs no range but its own.
    cdef Py_ssize_t middle = n // 2, i
    cdef double origin = values[middle], tilt = TILT / n, w, x
    cdef double reach = values[n - 1] - values[0] if n > 1 else 1
    cdef double weight = 0, total = 0, squares = 0
    p.weight[middle] = p.total[middle] = p.squares[middle] = 0
    for i in range(middle, n):
        w, x = weights[i] * (1 + tilt * i), (values[i] - origin) / reach
        weight, total, squares = weight + w, total + w * x, squares + w * x * x
        p.weight[i + 1], p.total[i + 1], p.squares[i + 1] = weight, total, squares
    weight = total = squares = 0
    for i in range(middle - 1, -1, -1):
        w, x = weights[i] * (1 + tilt * i), (values[i] - origin) / reach
        weight, total, squares = weight - w, total - w * x, squares - w * x * x
        p.weight[i], p.total[i], p.squares[i] = weight, total, squares


cdef inline double cost(const Programme* p, Py_ssize_t j, Py_ssize_t i) noexcept nogil:
    if i - j == 1:
        return 0
    cdef double total = p.total[i] - p.total[j]
    return max(0.0, p.squares[i] - p.squares[j] - total * total / (p.weight[i] - p.weight[j]))


cdef void add_bin(Programme* p, const int64_t* old, int64_t* edges, Py_ssize_t k) noexcept nogil:
    """The best k bins from the best k - 1: edge c lies from old[c - 1] to old[c]."""
    cdef Py_ssize_t n = old[k - 1], c, low, high, last_low = 0, last_high = 0
    p.current[0] = -p.squares[0]
    for c in range(1, k + 1):
        p.before, p.current = p.current, p.before
        low, high = (max(old[c - 1], last_low + 1), min(old[c], n - 1)) if c < k else (n, n)
        fill(p, p.choice + c, low, high, last_low, last_high)
        last_low, last_high = low, high
    for c in range(k, 1, -1):
        edges[c - 1] = p.choice[edges[c] + c]


cdef void fill(const Programme* p, int64_t* choice, Py_ssize_t low, Py_ssize_t high,
               Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    """Positions low..high, whose best j lie in first..last."""
    cdef Py_ssize_t i
    while low <= high:
        if last - first < 4:
            for i in range(low, high + 1):
                choice[i] = best_start(p, i, first, min(last, i - 1))
            return
        i = (low + high) // 2
        choice[i] = best_start(p, i, first, min(last, i - 1))
        fill(p, choice, low, i - 1, first, choice[i])
        low, first = i + 1, choice[i]


cdef inline Py_ssize_t best_start(const Programme* p, Py_ssize_t i,
                                  Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    cdef double least = INFINITY, total, error
    cdef Py_ssize_t best = first, j = first, lane
    cdef vec totals, errors, starts, least_errors, best_starts
    if last - first >= 2 * LANES:
        for lane in range(LANES):
            lanes(&starts)[lane] = first + lane
        least_errors, best_starts = splat(INFINITY), starts
        while j + LANES <= last + 1:
            totals = splat(p.total[i]) - load(p.total + j)
            errors = load(p.before + j) - totals * totals / (
                splat(p.weight[i]) - load(p.weight + j)
            )
            best_starts = where_less(errors, least_errors, starts, best_starts)
            least_errors = vmin(errors, least_errors)
            starts += splat(LANES)
            j += LANES
        least = lane_min(least_errors)
        best = <Py_ssize_t>lane_min(
            where_equal(least_errors, splat(least), best_starts, splat(last))
        )
    for j in range(j, last + 1):
        total = p.total[i] - p.total[j]
        error = p.before[j] - total * total / (p.weight[i] - p.weight[j])
        best = j if error < least else best
        least = min(error, least)
    p.current[i] = least
    return best
