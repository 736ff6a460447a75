"""The samples in each cell of an even grid of time."""

from libc.stdint cimport int64_t


def cell_stops(const double[::1] elapsed, double step, double lead, int64_t[::1] stops):
    """stops[c] counts the samples up to the end of cell c. `elapsed` rises from 0, and a sample
    lies in the cell floor(elapsed / step + lead)."""
    cdef Py_ssize_t t, c, last = stops.shape[0] - 1
    with nogil:
        stops[:] = 0
        for t in range(elapsed.shape[0]):  # each sample overwrites the last, with no branch
            stops[max(0, min(<Py_ssize_t>(elapsed[t] / step + lead), last))] = t + 1
        for c in range(last):
            stops[c + 1] = max(stops[c], stops[c + 1])
