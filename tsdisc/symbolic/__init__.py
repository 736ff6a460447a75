"""Whole series as short words: PAA, SAX and MINDIST."""

from tsdisc.symbolic._paa import paa
from tsdisc.symbolic._sax import SAX, Windows
from tsdisc.symbolic._words import from_words, mindist, to_words

__all__ = ["SAX", "Windows", "from_words", "mindist", "paa", "to_words"]
