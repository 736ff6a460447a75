"""The mean of each window, in O(1) a sample and with no running sum that could drift.

Every window holds exactly one anchor, a position that is -1 modulo the window's length. Its sum is
a suffix before the anchor plus a prefix after it, both taken about the anchor's value.
"""


def moving_mean(const double[::1] values, double[::1] means):
    """means[t] is that of values[t:t + w], where w = len(values) - len(means) + 1."""
    cdef Py_ssize_t n = means.shape[0], w = values.shape[0] - n + 1, first = 0, anchor, t
    cdef double total, origin, per_sample = 1.0 / w
    with nogil:
        while first < n:
            anchor = first + w - 1
            origin, total = values[anchor], 0
            for t in range(anchor, first - 1, -1):
                total += values[t] - origin
                if t < n:
                    means[t] = total
            total = 0
            for t in range(first, min(first + w, n)):
                total += values[t + w - 1] - origin
                means[t] = origin + (means[t] + total) * per_sample
            first += w
