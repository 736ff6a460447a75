"""What `cimport tsdisc.cython_api` links to. The functions are described in cython_api.pxd.

Cython looks each one up in `__pyx_capi__` when the other extension is imported. They are taken from
the kernels built for this processor, so a call goes straight there.
"""

from tsdisc import _kernels

__pyx_capi__ = {
    **vars(_kernels.hmm)["__pyx_capi__"],
    **vars(_kernels.dtw_pair)["__pyx_capi__"],
    "apply_cuts": vars(_kernels.cuts)["__pyx_capi__"]["label_values"],
}
