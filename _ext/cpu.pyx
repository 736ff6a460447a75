"""What this processor can run."""

cdef extern from "cpu.h":
    int cpu_level() noexcept nogil


def highest_level():
    return cpu_level()
