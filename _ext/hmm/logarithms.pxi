# Log space without the logarithms: a number is digits * 2^power, where the power is a whole number
# held in a double. It has the range of a logarithm, and a sum needs only shifts, not exp and log.

cdef double LOG_TWO = 0.6931471805599453
cdef double ROUNDER = 6755399441055744.0  # adding it leaves a whole number in the low bits


ctypedef struct Wide:
    vec digits  # near 1
    vec power  # -inf for zero


cdef inline Wide from_log(vec x) noexcept nogil:
    cdef vec power = (x * splat(1 / LOG_TWO) + splat(ROUNDER)) - splat(ROUNDER)
    return Wide(vexp(vmin(vmax(x - power * splat(LOG_TWO), splat(-1)), splat(1))), power)


cdef inline Wide times(Wide a, Wide b) noexcept nogil:
    return Wide(a.digits * b.digits, a.power + b.power)


cdef inline vec in_units(Wide a, vec power) noexcept nogil:
    """a / 2^power, for a finite power that is at least a's."""
    cdef vec shift = a.power - power
    return where_less(
        shift, splat(-1000), splat(0), times_power_of_two(a.digits, shift + splat(ROUNDER))
    )


cdef inline Wide splat_entry(const Wide* row, size_t k) noexcept nogil:
    row += k // LANES
    return Wide(splat(lanes(&row.digits)[k % LANES]), splat(lanes(&row.power)[k % LANES]))
