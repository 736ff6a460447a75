"""Hidden Markov models, mixtures and Markov chains, all on one engine."""

from tsdisc._warnings import ConvergenceWarning, MisfitWarning
from tsdisc.hmm._base import HiddenMarkovModel
from tsdisc.hmm._inference import forward_backward, viterbi
from tsdisc.hmm._markov import MarkovChain
from tsdisc.hmm._maximum_likelihood import CategoricalHMM, GaussianHMM, MixedHMM, PoissonHMM
from tsdisc.hmm._mixture import GaussianMixture
from tsdisc.hmm._stream import Stream
from tsdisc.hmm._variational import HybridHMM, VariationalHMM

__all__ = [
    "CategoricalHMM",
    "ConvergenceWarning",
    "GaussianHMM",
    "GaussianMixture",
    "HiddenMarkovModel",
    "HybridHMM",
    "MarkovChain",
    "MisfitWarning",
    "MixedHMM",
    "PoissonHMM",
    "Stream",
    "VariationalHMM",
    "forward_backward",
    "viterbi",
]
