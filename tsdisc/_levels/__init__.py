"""The default method of `discretize`."""

from tsdisc.hmm import MixedHMM


class LevelHMM(MixedHMM):
    pass
