"""The bin of each value, and the mean of each bin."""

from cython cimport floating
from libc.math cimport INFINITY, NAN
from libc.stdint cimport int64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy
from vector cimport (
    LANES, lane_min, lane_sum, load, splat, store, vec, vmin, where_equal, where_less,
)

cdef enum:
    BLOCK = 1024
    GROUP = 4  # sums in flight, so that no addition waits for the last


cdef struct Sum:
    double count
    double total


cdef struct Tally:
    # Summing about a value of the bin keeps an offset from cancelling, and a constant exact.
    double origin
    double least
    Sum[GROUP] parts


def apply_cuts(const floating[:] values, const double[::1] cuts, int64_t[::1] labels=None,
               double[:, ::1] bins=None):
    """labels[t], if given, is the number of cuts at or below values[t], or -1 for NaN.

    Each row of `bins`, if given, gets (count, mean, least value). An empty bin has no mean.
    """
    cdef double block[BLOCK]
    cdef double counted[BLOCK]
    cdef int64_t unwanted[BLOCK]
    cdef int64_t* own
    cdef bint is_wanted = labels is not None
    cdef Py_ssize_t start = 0, size, padded, t, n_cuts = cuts.shape[0]
    cdef Tally* tallies = NULL if bins is None else new_tallies(n_cuts + 1)
    with nogil:
        while start < values.shape[0]:
            size = min(<Py_ssize_t>BLOCK, values.shape[0] - start)
            if values.strides[0] == sizeof(floating):
                for t in range(size):
                    block[t] = (&values[start])[t]
            else:
                for t in range(size):
                    block[t] = values[start + t]
            own = &labels[start] if is_wanted else &unwanted[0]
            padded = label_block(block, size, &cuts[0] if n_cuts else NULL, n_cuts, counted, own)
            if tallies and n_cuts < LANES + LANES // 2:
                for t in range(n_cuts + 1):
                    tally_bin(block, counted, padded, t, tallies + t)
            elif tallies:
                tally_values(block, own, size, tallies)
            start += size
        if tallies:
            for t in range(n_cuts + 1):
                report(tallies + t, &bins[t, 0])
    free(tallies)


cdef api void label_values(const double* values, Py_ssize_t n_values, const double* cuts,
                           Py_ssize_t n_cuts, int64_t* labels) noexcept nogil:
    """`apply_cuts` of tsdisc/cython_api.pxd."""
    cdef double block[BLOCK]
    cdef double counted[BLOCK]
    cdef Py_ssize_t start = 0, size
    while start < n_values:
        size = min(<Py_ssize_t>BLOCK, n_values - start)
        memcpy(block, values + start, size * sizeof(double))
        label_block(block, size, cuts, n_cuts, counted, labels + start)
        start += size


cdef inline Py_ssize_t label_block(double* block, Py_ssize_t size, const double* cuts,
                                   Py_ssize_t n_cuts, double* counted,
                                   int64_t* labels) noexcept nogil:
    """Pads `block` to whole groups, and returns that size. Few cuts leave labels in `counted`."""
    cdef Py_ssize_t t, padded = size + (BLOCK - size) % (GROUP * LANES)
    for t in range(size, padded):
        block[t] = NAN
    if n_cuts <= 12 * LANES:
        count_cuts(block, padded, cuts, n_cuts, counted)
        for t in range(size):
            labels[t] = <int>counted[t]
    else:
        bisect_cuts(block, size, cuts, n_cuts, labels)
    return padded


cdef void count_cuts(const double* block, Py_ssize_t size, const double* cuts,
                     Py_ssize_t n_cuts, double* labels) noexcept nogil:
    cdef vec x[GROUP]
    cdef vec label[GROUP]
    cdef vec cut
    cdef Py_ssize_t group, i, j
    for group in range(size // (GROUP * LANES)):
        for i in range(GROUP):
            x[i] = load(block + (group * GROUP + i) * LANES)
            label[i] = where_equal(x[i], x[i], splat(n_cuts), splat(-1))
        for j in range(n_cuts):
            cut = splat(cuts[j])
            for i in range(GROUP):
                label[i] = where_less(x[i], cut, label[i] - splat(1), label[i])
        for i in range(GROUP):
            store(labels + (group * GROUP + i) * LANES, label[i])


cdef void bisect_cuts(const double* block, Py_ssize_t size, const double* cuts,
                      Py_ssize_t n_cuts, int64_t* labels) noexcept nogil:
    # The whole block takes each halving step together, with no branch on the data.
    cdef Py_ssize_t t, half
    for t in range(size):
        labels[t] = 0
    while n_cuts > 1:
        half = n_cuts // 2
        for t in range(size):
            labels[t] += half * (cuts[labels[t] + half - 1] <= block[t])
        n_cuts -= half
    for t in range(size):
        labels[t] += (cuts[labels[t]] <= block[t]) - (block[t] != block[t])


cdef Tally* new_tallies(Py_ssize_t n_bins) except NULL:
    cdef Tally* tallies = <Tally*>calloc(n_bins, sizeof(Tally))
    if not tallies:
        raise MemoryError
    for label in range(n_bins):
        tallies[label].least = INFINITY
    return tallies


cdef void tally_bin(const double* block, const double* labels, Py_ssize_t size,
                    double label, Tally* tally) noexcept nogil:
    """For few bins: a masked pass over the block for each."""
    cdef vec counts = splat(0), totals = splat(0), least = splat(INFINITY), x, own
    cdef Py_ssize_t t
    if tally.least == INFINITY:
        for t in range(size // LANES):
            x, own = load(block + t * LANES), load(labels + t * LANES)
            least = vmin(least, where_equal(own, splat(label), x, splat(INFINITY)))
        tally.origin = lane_min(least)
        if tally.origin == INFINITY:
            return
    for t in range(size // LANES):
        x, own = load(block + t * LANES), load(labels + t * LANES)
        counts += where_equal(own, splat(label), splat(1), splat(0))
        totals += where_equal(own, splat(label), x - splat(tally.origin), splat(0))
        least = vmin(least, where_equal(own, splat(label), x, splat(INFINITY)))
    tally.parts[0].count += lane_sum(counts)
    tally.parts[0].total += lane_sum(totals)
    tally.least = min(tally.least, lane_min(least))


cdef void tally_values(const double* block, const int64_t* labels, Py_ssize_t size,
                       Tally* tallies) noexcept nogil:
    cdef Tally* tally
    cdef size_t t
    for t in range(<size_t>size):
        if labels[t] >= 0:
            tally = tallies + labels[t]
            if block[t] < tally.least:
                if tally.least == INFINITY:
                    tally.origin = block[t]
                tally.least = block[t]
            tally.parts[t % GROUP].count += 1
            tally.parts[t % GROUP].total += block[t] - tally.origin


cdef void report(const Tally* tally, double* row) noexcept nogil:
    cdef double count = 0, total = 0
    cdef Py_ssize_t i
    for i in range(GROUP):
        count, total = count + tally.parts[i].count, total + tally.parts[i].total
    row[0], row[1], row[2] = count, tally.origin + total / count, tally.least
