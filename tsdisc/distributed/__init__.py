"""The local functions, run on a Dask cluster. They need the `dask` extra."""

from tsdisc.distributed._discretize import Discretized, apply, discretize
from tsdisc.distributed._fit import fit
from tsdisc.distributed._pairwise import pairwise

__all__ = ["Discretized", "apply", "discretize", "fit", "pairwise"]
