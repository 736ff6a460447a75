"""The bin of each value, and the mean of each bin."""

from cython cimport floating
from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libc.stdlib cimport calloc, free
from vector cimport LANES, load, splat, store, vec, where_equal, where_less

cdef enum:
    BLOCK = 512
    GROUP = 4  # vectors in flight, so that no addition waits for the last
    PARTS = 8  # sums that take turns, for the same reason


cdef struct Sum:
    double count
    double total


cdef struct Tally:
    # Summing about a value of the bin keeps an offset from cancelling, and a constant exact.
    double origin
    double least
    Sum[PARTS] parts


def apply_cuts(const floating[:] values, const double[::1] cuts, int64_t[::1] labels):
    """labels[t] is the number of cuts at or below values[t], or -1 for NaN."""
    cdef double block[BLOCK]
    cdef Py_ssize_t start = 0, size, t, n_cuts = cuts.shape[0]
    with nogil:
        for t in range(BLOCK):
            block[t] = 0
        while start < values.shape[0]:
            size = min(<Py_ssize_t>BLOCK, values.shape[0] - start)
            if values.strides[0] == sizeof(floating):
                for t in range(size):
                    block[t] = (&values[start])[t]
            else:
                for t in range(size):
                    block[t] = values[start + t]
            if n_cuts <= 12 * LANES:
                count_cuts(block, size, &cuts[0] if n_cuts else NULL, n_cuts)
                for t in range(size):
                    labels[start + t] = <int>block[t]
            else:
                bisect_cuts(block, size, &cuts[0], n_cuts, &labels[start])
            start += size


cdef void count_cuts(double* block, Py_ssize_t size,
                     const double* cuts, Py_ssize_t n_cuts) noexcept nogil:
    """Replaces each value by its label."""
    cdef vec x[GROUP]
    cdef vec label[GROUP]
    cdef vec cut
    cdef Py_ssize_t group, i, j
    for group in range((size + GROUP * LANES - 1) // (GROUP * LANES)):
        for i in range(GROUP):
            x[i] = load(block + (group * GROUP + i) * LANES)
            label[i] = where_equal(x[i], x[i], splat(n_cuts), splat(-1))
        for j in range(n_cuts):
            cut = splat(cuts[j])
            for i in range(GROUP):
                label[i] = where_less(x[i], cut, label[i] - splat(1), label[i])
        for i in range(GROUP):
            store(block + (group * GROUP + i) * LANES, label[i])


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


def summarize_bins(const floating[:] values, const int64_t[::1] labels, double[:, ::1] bins):
    """Writes (count, mean, least value) to each row of `bins`. An empty bin has no mean."""
    cdef Py_ssize_t n_bins = bins.shape[0], t, label, i
    cdef double x
    cdef Tally* tally
    cdef Tally* tallies = <Tally*>calloc(n_bins, sizeof(Tally))
    if not tallies:
        raise MemoryError
    with nogil:
        for label in range(n_bins):
            tallies[label].least = INFINITY
        for t in range(values.shape[0]):
            if labels[t] >= 0:
                x, tally = values[t], tallies + labels[t]
                if x < tally.least:
                    if tally.least == INFINITY:
                        tally.origin = x
                    tally.least = x
                tally.parts[<size_t>t % PARTS].count += 1
                tally.parts[<size_t>t % PARTS].total += x - tally.origin
        for label in range(n_bins):
            tally = tallies + label
            for i in range(1, PARTS):
                tally.parts[0].count += tally.parts[i].count
                tally.parts[0].total += tally.parts[i].total
            bins[label, 0], bins[label, 2] = tally.parts[0].count, tally.least
            bins[label, 1] = tally.origin + tally.parts[0].total / tally.parts[0].count
    free(tallies)
