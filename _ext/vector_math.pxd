# exp and log on every lane, within a few units in the last place.

from libc.math cimport INFINITY
from vector cimport exponent, mantissa, splat, times_power_of_two, vec, where_less


cdef inline vec vexp(vec x) noexcept nogil:
    """For x below 709. Exactly 0 below -700, so that no result is denormal."""
    # exp(x) = 2^n exp(r), with n = round(x / ln 2). The error in r is below the last place of x.
    cdef vec shifted = x * splat(1.4426950408889634) + splat(6755399441055744.0)
    cdef vec r = x - (shifted - splat(6755399441055744.0)) * splat(0.6931471805599453)
    # A Chebyshev fit on |r| <= ln 2 / 2, with its even and odd powers summed side by side
    cdef vec squared = r * r
    cdef vec even = splat(2.7620088445409746e-07) * squared + splat(2.4801521295954376e-05)
    cdef vec odd = splat(2.763265575933203e-06) * squared + splat(0.0001984119061583585)
    even = even * squared + splat(0.0013888888917213717)
    odd = odd * squared + splat(0.008333333367332009)
    even = even * squared + splat(0.04166666666662413)
    odd = odd * squared + splat(0.16666666666615607)
    even = even * squared + splat(0.5000000000000001)
    odd = odd * squared + splat(1.0000000000000013)
    even = even * squared + splat(1)
    return where_less(x, splat(-700), splat(0), times_power_of_two(odd * r + even, shifted))


cdef inline vec vlog(vec x) noexcept nogil:
    """For finite x. Minus infinity for 0 and for denormals."""
    # x = 2^n m with m in [sqrt(1/2), sqrt(2)); log m = 2 atanh(s), with s = (m - 1) / (m + 1)
    cdef vec m = mantissa(x)
    cdef vec halve = where_less(m, splat(1.4142135623730951), splat(0), splat(1))
    cdef vec n = exponent(x) + halve
    m -= splat(0.5) * halve * m
    cdef vec s = (m - splat(1)) / (m + splat(1))
    cdef vec squared = s * s
    cdef vec series = splat(2.0 / 19) * squared + splat(2.0 / 17)
    series = series * squared + splat(2.0 / 15)
    series = series * squared + splat(2.0 / 13)
    series = series * squared + splat(2.0 / 11)
    series = series * squared + splat(2.0 / 9)
    series = series * squared + splat(2.0 / 7)
    series = series * squared + splat(2.0 / 5)
    series = series * squared + splat(2.0 / 3)
    series = series * squared + splat(2)
    return where_less(
        x, splat(2.2250738585072014e-308), splat(-INFINITY),
        n * splat(0.6931471805599453) + series * s,
    )
