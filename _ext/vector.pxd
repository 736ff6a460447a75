# Cython sees `vec` as a double, so a kernel reads like scalar code while it runs LANES problems.
# Write splat(2.0) * v, never 2.0 * v, and compare only through where_less and where_equal.

cdef extern from "vector.h" nogil:
    ctypedef double vec
    enum: LANES

    vec splat(double x) noexcept
    vec load(const double* source) noexcept
    void store(double* target, vec v) noexcept
    vec where_less(vec a, vec b, vec yes, vec no) noexcept
    vec where_equal(vec a, vec b, vec yes, vec no) noexcept
    vec vmin(vec a, vec b) noexcept
    vec vmax(vec a, vec b) noexcept
    vec vabs(vec v) noexcept
    vec mantissa(vec v) noexcept
    vec exponent(vec v) noexcept
    vec times_power_of_two(vec v, vec shifted) noexcept
    void prefetch(const void* address) noexcept
    unsigned flush_denormals() noexcept
    void restore_denormals(unsigned mode) noexcept


cdef inline vec* aligned(void* memory) noexcept nogil:
    """The first vector in `memory`, which must be one vector longer than is needed."""
    return <vec*>((<size_t>memory + sizeof(vec) - 1) & ~(sizeof(vec) - 1))


cdef inline double* lanes(const vec* v) noexcept nogil:
    """Vectors as plain doubles: lane l of v[i] is lanes(v)[i * LANES + l]."""
    return <double*>v


cdef inline double lane_sum(vec v) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t lane
    for lane in range(LANES):
        total += lanes(&v)[lane]
    return total


cdef inline double lane_max(vec v) noexcept nogil:
    cdef double largest = lanes(&v)[0]
    cdef Py_ssize_t lane
    for lane in range(1, LANES):
        largest = max(largest, lanes(&v)[lane])
    return largest


cdef inline double lane_min(vec v) noexcept nogil:
    return -lane_max(-v)
