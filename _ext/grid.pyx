"""The samples in each cell of an even grid of time."""

from libc.stdint cimport int64_t

ctypedef fused Time:
    int64_t
    double


def cell_stops(const Time[:] times, Time origin, double rate, double lead, int64_t[::1] stops):
    """stops[c] counts the samples up to the end of cell c. `times` rise, and a sample lies in the
    cell floor((time - origin) * rate + lead)."""
    cdef Py_ssize_t t, c
    cdef size_t last = stops.shape[0] - 1
    with nogil:
        stops[:] = 0
        for t in range(times.shape[0]):  # each sample overwrites the last, with no branch
            stops[min(<size_t><int64_t>((times[t] - origin) * rate + lead), last)] = t + 1
        for c in range(<Py_ssize_t>last):
            stops[c + 1] = max(stops[c], stops[c + 1])
