"""Turn noisy time series into discrete levels, states and intervals."""

from importlib import import_module
from typing import Any

from tsdisc._kernels import show_config

__version__ = "0.1.0"
__all__ = ["show_config"]

# Loaded on first use, which keeps `import tsdisc` as quick as `import numpy`.
_MODULES = (
    "binning", "classify", "cluster", "datasets", "distance", "features", "hmm", "metrics",
    "preprocess", "segmentation", "symbolic",
)  # fmt: skip
_HOMES = {
    "Discretization": "_discretize",
    "Discretizer": "_discretize",
    "discretize": "_discretize",
    "segment": "_segment",
    "load": "_storage",
    "save": "_storage",
    "ConvergenceWarning": "_warnings",
    "MisfitWarning": "_warnings",
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"tsdisc.{name}")
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"tsdisc.{_HOMES[name]}"), name)
        return globals()[name]
    raise AttributeError(f"module 'tsdisc' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_MODULES, *_HOMES})
