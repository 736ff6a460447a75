"""Dynamic time warping of one series against several, one in each lane.

The recurrence is that of dtw_pair.pyx, with its sums in the same order, so the two agree to the
last bit. Series k of a collection is values[starts[k]:starts[k] + lengths[k]].
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t

from dtw_band cimport highest_shift, lowest_shift
from nearest_list cimport insert
from plus_square cimport plus_square
from vector cimport (
    LANES, aligned, flush_denormals, lane_min, lanes, restore_denormals, splat, vec, vmin,
    where_less,
)

import numpy as np

cdef enum:
    ROWS = 4  # at a time: their chains of dependent operations overlap

cdef struct Group:
    Py_ssize_t n_variables, size, longest
    Py_ssize_t lengths[LANES]
    vec* y  # (longest, variables), infinite past the end of a series
    vec* row  # the totals of the last row done, from column -1
    vec* barrier  # at j - i: zero inside a lane's band and infinite outside
    vec* x  # (variables, ROWS): the rows in hand, alike in every lane
    # The bands of the lanes against a series of length n: their union, and what they share.
    Py_ssize_t n, lowest, highest, shared_lowest, shared_highest


def block(X, Y, const int64_t[::1] order, Py_ssize_t window, double[:, :] out):
    """The distance of each series of X from each of Y. `order` puts similar lengths together."""
    cdef const double[:, ::1] x = X.values, y = Y.values
    cdef const int64_t[::1] x_starts = X.starts, x_lengths = X.lengths
    cdef const int64_t[::1] y_starts = Y.starts, y_lengths = Y.lengths
    cdef Group group
    cdef double found[LANES]
    cdef Py_ssize_t i, lane, first = 0
    _work = prepared(&group, X, Y)
    with nogil:
        while first < order.shape[0]:
            gather(&group, &y[0, 0], &y_starts[0], &y_lengths[0], &order[first],
                   min(<Py_ssize_t>LANES, order.shape[0] - first))
            for i in range(x_starts.shape[0]):
                warp(&group, &x[x_starts[i], 0], x_lengths[i], window, INFINITY, found)
                for lane in range(group.size):
                    out[i, order[first + lane]] = found[lane]
            first += LANES


def nearest(X, Y, const double[:, ::1] bounds, const int64_t[:, ::1] order, Py_ssize_t window,
            Py_ssize_t offset, double[:, ::1] distances, int64_t[:, ::1] indices):
    """Improve the sorted neighbours of each series of X with those of Y, counted from `offset`.

    Candidates come in the `order` of their lower `bounds`, until none left can be near enough.
    """
    cdef const double[:, ::1] x = X.values, y = Y.values
    cdef const int64_t[::1] x_starts = X.starts, x_lengths = X.lengths
    cdef const int64_t[::1] y_starts = Y.starts, y_lengths = Y.lengths
    cdef Group group
    cdef double found[LANES]
    cdef double limit
    cdef Py_ssize_t i, lane, first, k = distances.shape[1], n_candidates = order.shape[1]
    _work = prepared(&group, X, Y)
    with nogil:
        for i in range(x_starts.shape[0]):
            first = 0
            while first < n_candidates:
                # The margin covers rounding, so that a tie is never lost.
                limit = distances[i, k - 1] * distances[i, k - 1] * (1 + 1e-9)
                if bounds[i, order[i, first]] > limit:
                    break
                gather(&group, &y[0, 0], &y_starts[0], &y_lengths[0], &order[i, first],
                       min(<Py_ssize_t>LANES, n_candidates - first))
                warp(&group, &x[x_starts[i], 0], x_lengths[i], window, limit, found)
                for lane in range(group.size):
                    insert(&distances[i, 0], &indices[i, 0], k, found[lane],
                           offset + order[i, first + lane])
                first += LANES


cdef prepared(Group* group, X, Y):
    """Give `group` memory for any series of X and Y, and return its owner."""
    cdef Py_ssize_t n = X.longest, m = Y.longest, n_variables = X.n_variables
    cdef double[::1] work = np.empty(work_size(n, m, n_variables))
    lay_out(group, n, m, n_variables, &work[0])
    return work


cdef Py_ssize_t work_size(Py_ssize_t n, Py_ssize_t m, Py_ssize_t n_variables) noexcept nogil:
    return LANES * ((m + ROWS) * n_variables + (m + 1) + (n + m + 2 * ROWS + 1) + 1)


cdef void lay_out(Group* group, Py_ssize_t n, Py_ssize_t m, Py_ssize_t n_variables,
                  double* work) noexcept nogil:
    group.n_variables = n_variables
    group.x = aligned(work)
    group.y = group.x + ROWS * n_variables
    group.row = group.y + m * n_variables + 1
    group.barrier = group.row + m + n + ROWS


cdef void gather(Group* group, const double* values, const int64_t* starts, const int64_t* lengths,
                 const int64_t* members, Py_ssize_t size) noexcept nogil:
    """Put one series in each lane. Spare lanes repeat the last."""
    cdef Py_ssize_t lane, at, filled, n_variables = group.n_variables
    cdef const double* source
    cdef double* target = lanes(group.y)
    group.size, group.longest, group.n = size, 0, 0
    for lane in range(LANES):
        group.lengths[lane] = lengths[members[min(lane, size - 1)]]
        group.longest = max(group.longest, group.lengths[lane])
    for lane in range(LANES):
        source = values + starts[members[min(lane, size - 1)]] * n_variables
        filled = group.lengths[lane] * n_variables
        for at in range(filled):
            target[at * LANES + lane] = source[at]
        for at in range(filled, group.longest * n_variables):
            target[at * LANES + lane] = INFINITY


cdef void set_bands(Group* group, Py_ssize_t n, Py_ssize_t window) noexcept nogil:
    cdef vec lowest = splat(0), highest = splat(0), outside = splat(INFINITY), shift
    cdef Py_ssize_t lane, low, high, k
    group.n, group.lowest, group.highest = n, 0, 0
    group.shared_lowest, group.shared_highest = -n - ROWS, group.longest + ROWS
    for lane in range(LANES):
        low = lowest_shift(n, group.lengths[lane], window)
        high = highest_shift(n, group.lengths[lane], window)
        lanes(&lowest)[lane], lanes(&highest)[lane] = low, high
        group.lowest, group.highest = min(group.lowest, low), max(group.highest, high)
        if window >= 0:
            group.shared_lowest = max(group.shared_lowest, low)
            group.shared_highest = min(group.shared_highest, high)
    for k in range(group.lowest - ROWS, group.highest + ROWS):
        shift = splat(k)
        group.barrier[k] = where_less(
            shift, lowest, outside, where_less(highest, shift, outside, splat(0))
        )


cdef void warp(Group* group, const double* x, Py_ssize_t n, Py_ssize_t window, double limit,
               double* found) noexcept nogil:
    """The distance of x from each lane. One whose square is above `limit` may come out larger."""
    cdef Py_ssize_t n_variables = group.n_variables, m = group.longest
    cdef Py_ssize_t j, r, v, stop, first = 0
    cdef Py_ssize_t top = (n - 1) % ROWS + 1 - ROWS  # rows before 0 fill up the first strip
    cdef vec* row = group.row
    cdef unsigned mode = flush_denormals()
    if n != group.n:
        set_bands(group, n, window)
    for j in range(-1, m):
        row[j] = splat(INFINITY)
    while top < n and first < m:
        for r in range(ROWS):
            for v in range(n_variables):
                group.x[v * ROWS + r] = splat(
                    x[(top + r) * n_variables + v] if top + r >= 0 else -INFINITY
                )
        first, stop = max(first, top + group.lowest), min(m, top + ROWS + group.highest)
        sweep(group, top, first, stop)
        top += ROWS
        # Paths never turn back, so leading columns that are over the limit are done with.
        if limit < INFINITY:
            while first < stop and lane_min(row[first]) > limit:
                row[first] = splat(INFINITY)
                first += 1
            if first == stop:
                first = m
    for r in range(LANES):
        found[r] = sqrt(lanes(row + group.lengths[r] - 1)[r]) if first < m else INFINITY
    restore_denormals(mode)


cdef inline void sweep(Group* group, Py_ssize_t top, Py_ssize_t first,
                       Py_ssize_t stop) noexcept nogil:
    """Move `row` down over ROWS rows from `top`, in the columns from `first` to `stop`."""
    cdef Py_ssize_t n_variables = group.n_variables, j, r, v
    # In these columns, one variable is all there is to add.
    cdef Py_ssize_t plain_first = top + ROWS - 1 + group.shared_lowest
    cdef Py_ssize_t plain_stop = top + 1 + group.shared_highest if n_variables == 1 else 0
    cdef const vec* y = group.y + first * n_variables
    cdef const vec* barrier = group.barrier - top
    cdef const vec* xs = group.x
    cdef vec* row = group.row
    cdef vec[ROWS] x, left, others
    cdef vec up, both, best, gap, corner = splat(0) if top == 0 else row[first - 1]
    for r in range(ROWS):
        x[r] = xs[r]
        left[r] = splat(0 if top + r == -1 else INFINITY)
    for j in range(first, stop):
        both, up = corner, row[j]
        corner = up
        if plain_first <= j < plain_stop:
            for r in range(ROWS):
                best, both, gap = vmin(vmin(both, left[r]), up), left[r], x[r] - y[0]
                left[r] = up = plus_square(best, gap)
        else:
            for r in range(ROWS):
                others[r] = barrier[j - r]
            for v in range(1, n_variables):
                for r in range(ROWS):
                    gap = xs[v * ROWS + r] - y[v]
                    others[r] = plus_square(others[r], gap)
            for r in range(ROWS):
                best, both, gap = vmin(vmin(both, left[r]), up), left[r], x[r] - y[0]
                left[r] = up = plus_square(best + others[r], gap)
        row[j] = up
        y += n_variables
