# total + gap * gap, rounded alike wherever it is used. Left to itself, a compiler fuses the
# operations in one branch and not in another, and a distance then depends on its neighbours.

from vector cimport vec


cdef extern from * nogil:
    """
    #include <math.h>
    #include "vector.h"
    static inline vec plus_square(vec total, vec gap) {
    #if defined(X86) && defined(__FMA__)
        return X86(fmadd)(gap, gap, total);
    #elif defined(FP_FAST_FMA) || defined(__aarch64__)
        double *sums = (double *)&total, *gaps = (double *)&gap;
        for (int i = 0; i < LANES; i++) sums[i] = fma(gaps[i], gaps[i], sums[i]);
        return total;
    #else
        return total + gap * gap;
    #endif
    }
    """
    vec plus_square(vec total, vec gap) noexcept
