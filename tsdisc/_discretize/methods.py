"""From `method=` and the options of `discretize` to an estimator."""

from importlib import import_module
from typing import Any

from tsdisc._checks import check_choice
from tsdisc._estimator import Estimator, clone
from tsdisc.binning import Binning, FixedCuts, SAXBinning
from tsdisc.binning._cuts import gaussian_cuts
from tsdisc.hmm import GaussianMixture
from tsdisc.hmm._fitted import FittedModel
from tsdisc.symbolic import SAX
from tsdisc.symbolic._words import check_alphabet

METHODS = {
    "auto": ("_levels", "LevelHMM"),
    "hmm": ("hmm", "GaussianHMM"),
    "variational": ("hmm", "VariationalHMM"),
    "hybrid": ("hmm", "HybridHMM"),
    "equal_width": ("binning", "EqualWidth"),
    "equal_frequency": ("binning", "EqualFrequency"),
    "kmeans": ("binning", "KMeans1D"),
    "mixture": ("binning", "MixtureBinning"),
    "single_link": ("binning", "SingleLink"),
    "mdl": ("binning", "MDLHistogram"),
    "persist": ("binning", "Persist"),
    "sax": ("binning", "SAXBinning"),
}
COUNTS = ("n_levels", "n_states", "n_components")


def estimator_for(
    method: Any, n_levels: Any, needed: dict[str, Any], offered: dict[str, Any]
) -> Any:
    """A new estimator. It must take the `needed` options, and may take those `offered`."""
    if not isinstance(method, Estimator):
        module, name = METHODS[check_choice("method", method, METHODS)]
        method = getattr(import_module(f"tsdisc.{module}"), name)()
    if isinstance(method, SAX):
        size = check_alphabet(method.alphabet_size if n_levels is None else n_levels)
        method = SAXBinning(size) if method.standardize else FixedCuts(gaussian_cuts(size).tolist())
    if not isinstance(method, Binning | FittedModel | GaussianMixture):
        raise ValueError(f"method must be of tsdisc.binning or tsdisc.hmm, or SAX, not {method!r}")
    takes = method.get_params(deep=False)
    needed = needed | {next((name for name in COUNTS if name in takes), "n_levels"): n_levels}
    needed = {name: value for name, value in needed.items() if value is not None}
    if refused := [name for name in needed if name not in takes]:
        raise ValueError(f"{type(method).__name__} does not take {refused[0]}; the default does")
    return clone(method, **needed, **{name: offered[name] for name in offered if name in takes})
