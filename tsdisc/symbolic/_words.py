"""SAX words as symbols and as text, and the distance between them."""

import math
from string import ascii_lowercase
from typing import Any

import numpy as np

from tsdisc._checks import check_count
from tsdisc._typing import Array, Ints
from tsdisc.binning._cuts import MAX_LEVELS, gaussian_cuts

MISSING = "?"


def to_words(symbols: Any) -> Any:
    """Symbols as text, along their last axis: 0 is "a" and -1 is "?". One word is a `str`."""
    codes = as_symbols(symbols, len(ascii_lowercase))
    letters = np.array(list(ascii_lowercase + MISSING))[codes]
    words = np.ascontiguousarray(letters).view(f"U{codes.shape[-1]}")[..., 0]
    return words if words.ndim else str(words)


def from_words(words: Any) -> Ints:
    """The symbols of a word, or of an array of words of one length, on a new last axis."""
    text = np.asarray(np.asarray(words).tolist(), dtype=str)
    points = text.reshape(-1).view(np.uint32).reshape(*text.shape, -1).astype(np.int64)
    if not (((points >= ord("a")) & (points <= ord("z"))) | (points == ord(MISSING))).all():
        raise ValueError(f"words must be of one length and hold only a to z and {MISSING!r}")
    return np.maximum(points - ord("a"), -1)


def mindist(a: Any, b: Any, *, length: int, alphabet_size: int) -> Any:
    """A lower bound of the Euclidean distance between the z-scored series behind two words.

    `a` and `b` are words, as text or as symbols on the last axis, and broadcast against each
    other. `length` is that of the series. A missing symbol adds nothing.
    """
    size = check_alphabet(alphabet_size)
    a, b = as_symbols(a, size), as_symbols(b, size)
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"the words have {a.shape[-1]} and {b.shape[-1]} symbols")
    cuts = gaussian_cuts(size)
    # Symbol -1 takes the last entry of each, and so covers every value.
    lows, highs = np.r_[-np.inf, cuts, -np.inf], np.r_[cuts, np.inf, np.inf]
    gaps = np.maximum(np.maximum(lows[a] - highs[b], lows[b] - highs[a]), 0)
    return math.sqrt(check_count("length", length) / a.shape[-1]) * np.linalg.norm(gaps, axis=-1)


def check_alphabet(alphabet_size: Any) -> int:
    return check_count("alphabet_size", alphabet_size, most=MAX_LEVELS)


def as_symbols(words: Any, alphabet_size: int) -> Ints:
    given: Array = np.asarray(words)
    is_text = given.size > 0 and isinstance(given.flat[0], str)
    symbols = from_words(given) if is_text else np.atleast_1d(given)
    whole = symbols.dtype.kind in "iu" or (symbols == np.floor(symbols)).all()
    if not (symbols.size and whole and symbols.min() >= -1 and symbols.max() < alphabet_size):
        raise ValueError(f"a word must hold symbols from -1 to {alphabet_size - 1}")
    return symbols.astype(np.int64, copy=False)
