"""The HMM engine."""

from vector cimport LANES

N_LANES = LANES
