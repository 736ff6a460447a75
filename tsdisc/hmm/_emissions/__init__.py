"""Emission families. Each pairs a file here with one in `_ext/hmm/`."""

from tsdisc.hmm._emissions.base import Emissions, Product, product_of
from tsdisc.hmm._emissions.categorical import Categorical
from tsdisc.hmm._emissions.full_gaussian import FullGaussian
from tsdisc.hmm._emissions.gaussian import Gaussian
from tsdisc.hmm._emissions.poisson import Poisson
from tsdisc.hmm._emissions.robust import Robust

__all__ = [
    "Categorical",
    "Emissions",
    "FullGaussian",
    "Gaussian",
    "Poisson",
    "Product",
    "Robust",
    "product_of",
]
