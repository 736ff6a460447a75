"""The HMM engine: emission families, and recursions that see only their likelihoods.

The parts are compiled as one module, so that all of them get the same CPU level.
"""

cimport cython
from libc.math cimport INFINITY, NAN, exp, fabs, isinf, isnan, log, log1p, sqrt
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memmove, memset
from vector cimport (
    LANES, aligned, exponent, flush_denormals, lane_max, lane_min, lane_sum, lanes, mantissa,
    prefetch, restore_denormals, splat, times_power_of_two, vabs, vec, vmax, vmin, where_equal,
    where_less,
)
from vector_math cimport vexp, vlog

cdef extern from "unrolled.h":
    enum: MOST_UNROLLED

N_LANES = LANES

include "hmm/logarithms.pxi"
include "hmm/tables.pxi"
include "hmm/block.pxi"
include "hmm/emission.pxi"
include "hmm/given.pxi"
include "hmm/gaussian.pxi"
include "hmm/full_gaussian.pxi"
include "hmm/robust.pxi"
include "hmm/categorical.pxi"
include "hmm/poisson.pxi"
include "hmm/updates.pxi"
include "hmm/recursion.pxi"
include "hmm/forward_backward.pxi"
include "hmm/mixture.pxi"
include "hmm/viterbi.pxi"
include "hmm/runs.pxi"
include "hmm/log_space.pxi"
include "hmm/stream.pxi"
include "hmm/public.pxi"
