"""The compiled kernels: `_kernels.hmm` is the build of `_ext/hmm.pyx` for the CPU level in use."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tsdisc._kernels._all import *  # noqa: F403

LEVELS = ("baseline", "avx2", "avx512")

_loaded: set[str] = set()
level = "baseline"


def runnable_levels() -> list[str]:
    """The levels that were built and that this processor can run, slowest first."""
    highest = import_module(f"{__name__}.cpu").highest_level()
    return [name for name in LEVELS[: highest + 1] if find_spec(f"{__name__}.hmm_{name}")]


def use(name: str) -> None:
    """Take every kernel from the build for the level `name` from now on."""
    global level
    if name not in runnable_levels():
        raise ValueError(
            f"TSDISC_CPU={name!r} cannot run here; choose from {', '.join(runnable_levels())}"
        )
    level = name
    while _loaded:
        delattr(sys.modules[__name__], _loaded.pop())


def __getattr__(name: str) -> Any:
    for module in (f"{__name__}.{name}_{level}", f"{__name__}.{name}"):
        if find_spec(module):
            globals()[name] = import_module(module)
            _loaded.add(name)
            return globals()[name]
    raise AttributeError(f"no compiled kernel {name!r}")


def show_config() -> None:
    """Print the version and the kernel build in use."""
    from tsdisc import __version__

    print(f"tsdisc {__version__}")
    print(f"kernels: {level} ({__getattr__('hmm').N_LANES} lanes)")
    print(f"available: {', '.join(runnable_levels())}")


use(os.environ.get("TSDISC_CPU") or runnable_levels()[-1])
