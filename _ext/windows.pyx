"""Sliding windows over values with no NaN.

result[t] describes values[t:t + w], where w = len(values) - len(result) + 1.
"""

from libc.math cimport INFINITY
from vector cimport LANES, aligned, lanes, load, splat, store, vec, vmax, vmin, where_less

cdef enum:
    GROUP = 4  # vectors in flight, so that no addition waits for the last

N_LANES = LANES


def mean(const double[::1] values, double[::1] result):
    """Every window holds one anchor, at -1 modulo w. Its sum is a suffix before the anchor plus a
    prefix after it, both about the anchor's value: there is no running sum that could drift.
    """
    cdef Py_ssize_t n = result.shape[0], w = values.shape[0] - n + 1, first = 0, anchor, t
    cdef double total, origin, per_sample = 1.0 / w
    with nogil:
        while first < n:
            anchor = first + w - 1
            origin, total = values[anchor], 0
            for t in range(anchor, first - 1, -1):
                total += values[t] - origin
                if t < n:
                    result[t] = total
            total = 0
            for t in range(first, min(first + w, n)):
                total += values[t + w - 1] - origin
                result[t] = origin + (result[t] + total) * per_sample
            first += w


def weighted_mean(const double[::1] values, double[::1] result, const double[::1] weights):
    """Taken about the middle of the window, so a constant stays exact. The weights sum to 1."""
    cdef Py_ssize_t n = result.shape[0], w = weights.shape[0], t = 0, i, k
    cdef vec middle[GROUP]
    cdef vec totals[GROUP]
    cdef double total
    with nogil:
        while t + GROUP * LANES <= n:
            for i in range(GROUP):
                middle[i], totals[i] = load(&values[t + i * LANES + w // 2]), splat(0)
            for k in range(w):
                for i in range(GROUP):
                    totals[i] += splat(weights[k]) * (load(&values[t + i * LANES + k]) - middle[i])
            for i in range(GROUP):
                store(&result[t + i * LANES], middle[i] + totals[i])
            t += GROUP * LANES
        for t in range(t, n):
            total = 0
            for k in range(w):
                total += weights[k] * (values[t + k] - values[t + w // 2])
            result[t] = values[t + w // 2] + total


def median(const double[::1] values, double[::1] result, double[::1] work):
    """Each lane keeps the sorted window of its own stretch. `work` is w + 2 vectors; w is odd."""
    cdef Py_ssize_t n = result.shape[0], w = values.shape[0] - n + 1, t, lane
    cdef Py_ssize_t length = (n + LANES - 1) // LANES
    cdef Py_ssize_t starts[LANES]
    cdef vec* window = aligned(&work[0])
    cdef vec leaving = splat(INFINITY), entering = leaving
    with nogil:
        for lane in range(LANES):
            starts[lane] = min(lane * length, n - length)
        for t in range(w + 1):
            window[t] = splat(INFINITY)
        for t in range(length + w - 1):
            for lane in range(LANES):
                lanes(&entering)[lane] = values[starts[lane] + t]
                lanes(&leaving)[lane] = values[starts[lane] + t - w] if t >= w else INFINITY
            exchange(window, min(t + 1, w), leaving, entering)
            if t >= w - 1:
                for lane in range(LANES):
                    result[starts[lane] + t - w + 1] = lanes(window + w // 2)[lane]


cdef inline void exchange(vec* window, Py_ssize_t w, vec leaving, vec entering) noexcept nogil:
    # Entries from the leaving one upward move down; those above the entering one move back up.
    cdef vec below = splat(-INFINITY), kept
    cdef Py_ssize_t i
    for i in range(w):
        kept = where_less(window[i], leaving, window[i], window[i + 1])
        window[i] = vmax(below, vmin(kept, entering))
        below = kept
