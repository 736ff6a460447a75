"""Turn noisy time series into discrete levels, states and intervals."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tsdisc._kernels import show_config

if TYPE_CHECKING:
    from tsdisc import (
        binning,
        classify,
        cluster,
        datasets,
        distance,
        distributed,
        features,
        hmm,
        metrics,
        plot,
        preprocess,
        segmentation,
        symbolic,
    )
    from tsdisc._discretize import Discretization, Discretizer, SeparateDiscretizers, discretize
    from tsdisc._results.segmentation import Segmentation
    from tsdisc._segment import segment
    from tsdisc._storage import load, save
    from tsdisc._warnings import ConvergenceWarning, MisfitWarning

__version__ = "0.1.0"
__all__ = [
    "ConvergenceWarning", "Discretization", "Discretizer", "MisfitWarning", "Segmentation",
    "SeparateDiscretizers", "binning", "classify", "cluster", "datasets", "discretize", "distance",
    "distributed", "features", "hmm", "load", "metrics", "plot", "preprocess", "save", "segment",
    "segmentation", "show_config", "symbolic",
]  # fmt: skip

# Every name is loaded on first use, which keeps `import tsdisc` as quick as `import numpy`.
# Those that are not here are modules.
_HOMES = {
    "Discretization": "_discretize",
    "Discretizer": "_discretize",
    "SeparateDiscretizers": "_discretize",
    "discretize": "_discretize",
    "Segmentation": "_segment",
    "segment": "_segment",
    "load": "_storage",
    "save": "_storage",
    "ConvergenceWarning": "_warnings",
    "MisfitWarning": "_warnings",
}


def _load(name: str) -> Any:
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"tsdisc.{_HOMES[name]}"), name)
        return globals()[name]
    if name in __all__:
        return import_module(f"tsdisc.{name}")
    raise AttributeError(f"module 'tsdisc' has no attribute {name!r}")


if not TYPE_CHECKING:  # so that a type checker still finds a misspelt name
    __getattr__ = _load


def __dir__() -> list[str]:
    return sorted(__all__)
