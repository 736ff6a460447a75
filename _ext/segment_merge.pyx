"""Join adjacent bins, the pair of highest affinity first, until one is left.

Bins form a linked list. A tournament tree over each one's affinity with the next gives the pair.
"""

from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int64_t
from segment_bins cimport Metric, absorb, distance


ctypedef struct Chain:
    Metric metric
    Py_ssize_t n, width, window
    bint is_weighed
    double* bins
    int64_t* before  # -1 at the ends
    int64_t* after
    int64_t* winners  # node i has the children 2 i and 2 i + 1; bin k is the leaf n + k
    double* affinities
    double* backward  # the probability of a step to the bin before
    double* forward
    const double* handicaps


def merge(int kind, const double[::1] floors, double[::1] work, double[:, ::1] bins,
          Py_ssize_t window, bint is_weighed, const double[::1] handicaps, int64_t[:, ::1] links,
          double[:, ::1] scores, Py_ssize_t first, Py_ssize_t stop, int64_t[::1] removed,
          double[::1] affinities):
    """Merges number `first` to `stop`: the edge that each removes, and its affinity then.

    With a `window`, affinity is the mean probability of a step between the two, in a walk to any
    bin of the window; if it `is_weighed`, by exp(-distance) for each sample of the smaller bin, it
    is given as 1 / (1 - its logarithm). Without, it is 1 / (1 + distance) less the edge's handicap.
    `bins`, `links` (4, n) and `scores` (3, n) carry the state from call to call.
    """
    cdef Chain c = Chain(
        Metric(kind, floors.shape[0], &floors[0], &work[0]), bins.shape[0], bins.shape[1], window,
        is_weighed, &bins[0, 0], &links[0, 0], &links[1, 0], &links[2, 0],
        &scores[0, 0], &scores[1, 0], &scores[2, 0], &handicaps[0],
    )
    cdef Py_ssize_t step, left, right
    with nogil:
        if first == 0:
            link(&c)
        for step in range(first, stop):
            left = c.winners[1]
            right = c.after[left]
            removed[step], affinities[step] = right, c.affinities[left]
            absorb(c.bins + left * c.width, c.bins + right * c.width, c.metric.d)
            c.after[left] = c.after[right]
            if c.after[right] >= 0:
                c.before[c.after[right]] = left
            set_affinity(&c, right, -INFINITY)
            refresh(&c, left, max(window - 1, 0))


cdef void link(Chain* c) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(c.n):
        c.before[k], c.after[k] = k - 1, k + 1 if k + 1 < c.n else -1
        c.affinities[k], c.winners[k], c.winners[c.n + k] = -INFINITY, 0, k
    refresh(c, 0, c.n)


cdef void refresh(Chain* c, Py_ssize_t centre, Py_ssize_t reach) noexcept nogil:
    """Score the edges of every bin within `reach` of the centre."""
    cdef Py_ssize_t low = walk(c.before, centre, reach), high = walk(c.after, centre, reach)
    cdef Py_ssize_t k = low
    while c.window and 0 <= k <= high:
        set_steps(c, k)
        k = c.after[k]
    k = walk(c.before, low, 1)
    while 0 <= k <= high:
        set_affinity(c, k, affinity(c, k, c.after[k]))
        k = c.after[k]


cdef inline double affinity(Chain* c, Py_ssize_t left, Py_ssize_t right) noexcept nogil:
    if right < 0:
        return -INFINITY
    if not c.window:
        return 1 / (1 + between(c, left, right)) - c.handicaps[right]
    cdef double step = (c.forward[left] + c.backward[right]) / 2
    if not c.is_weighed:
        return step
    cdef double n_samples = min(c.bins[left * c.width], c.bins[right * c.width])
    return 1 / (1 - log(max(step, 1e-300)) + n_samples * between(c, left, right))


cdef void set_steps(Chain* c, Py_ssize_t k) noexcept nogil:
    """Steps have weights exp(-distance), here taken relative to the nearest so that one is 1."""
    cdef Py_ssize_t last = walk(c.after, walk(c.before, k, c.window // 2), c.window - 1)
    cdef Py_ssize_t other = walk(c.before, last, c.window - 1)
    cdef double d, back = INFINITY, ahead = INFINITY, nearest = INFINITY, total = 0
    while 0 <= other <= last:
        if other != k:
            d = between(c, k, other)
            back = d if other == c.before[k] else back
            ahead = d if other == c.after[k] else ahead
            total = total * exp(d - nearest) + 1 if d < nearest else total + exp(nearest - d)
            nearest = min(d, nearest)
        other = c.after[other]
    c.backward[k], c.forward[k] = exp(nearest - back) / total, exp(nearest - ahead) / total


cdef inline double between(Chain* c, Py_ssize_t a, Py_ssize_t b) noexcept nogil:
    return distance(&c.metric, c.bins + a * c.width, c.bins + b * c.width)


cdef inline Py_ssize_t walk(const int64_t* links, Py_ssize_t k, Py_ssize_t steps) noexcept nogil:
    while steps > 0 and links[k] >= 0:
        k, steps = links[k], steps - 1
    return k


cdef inline void set_affinity(Chain* c, Py_ssize_t k, double value) noexcept nogil:
    """Affinities are compared in single precision, so that the earlier edge wins a tie whatever
    the rounding."""
    cdef Py_ssize_t a, b, node = (c.n + k) // 2
    c.affinities[k] = <float>value
    while node > 0:
        a = min(c.winners[2 * node], c.winners[2 * node + 1])
        b = max(c.winners[2 * node], c.winners[2 * node + 1])
        c.winners[node] = b if c.affinities[b] > c.affinities[a] else a
        node //= 2
