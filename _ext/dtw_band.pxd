# The Sakoe-Chiba band. Sample i of x may meet sample j of y when lowest <= j - i <= highest.
# It is widened by the difference in length, so both ends always meet. A negative window is no band.

cdef inline Py_ssize_t lowest_shift(Py_ssize_t n, Py_ssize_t m, Py_ssize_t window) noexcept nogil:
    return -n if window < 0 else max(-n, min(0, m - n) - window)


cdef inline Py_ssize_t highest_shift(Py_ssize_t n, Py_ssize_t m, Py_ssize_t window) noexcept nogil:
    return -lowest_shift(m, n, window)
