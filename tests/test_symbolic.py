import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tsdisc.symbolic import SAX, from_words, mindist, paa, to_words

WALKS = np.random.default_rng(0).normal(size=(40, 203)).cumsum(axis=1)


def plain_paa(x, word_length):
    frames = np.ma.masked_invalid(np.repeat(x, word_length).reshape(word_length, -1))
    return frames.mean(axis=1).filled(np.nan)


def plain_sax(x, word_length, alphabet_size):
    cuts = stats.norm.ppf(np.arange(1, alphabet_size) / alphabet_size)
    frames = plain_paa((x - np.nanmean(x)) / np.nanstd(x), word_length)
    return np.where(np.isnan(frames), -1, np.searchsorted(cuts, frames))


def test_paa_shares_a_sample_between_frames():
    assert paa([0, 0, 0, 0, 10], 2).tolist() == [0, 4]
    assert paa([0.1] * 7, 3).tolist() == [0.1] * 3


@pytest.mark.parametrize("word_length", [2, 7, 29, 64, 203, 500])
def test_against_the_definitions(cpu_level, word_length):
    X = WALKS[:6].copy()
    X[1, :40] = X[2, ::3] = X[3, -1] = np.nan
    np.testing.assert_allclose(paa(X, word_length), [plain_paa(x, word_length) for x in X])
    expected = [plain_sax(x, word_length, 6) for x in X]
    np.testing.assert_array_equal(SAX(word_length, 6).fit_transform(X), expected)


def test_units_change_no_symbol(cpu_level):
    for X in (WALKS, np.tile([1.0, 3, 2, 2, 0, 1, 4, 3], (1, 5))):
        expected = SAX(20).transform(X)
        for moved in (X * 0.001, X * 1e-200, X * 1e200, X + 1e9, X * np.pi - 7.7):
            np.testing.assert_array_equal(SAX(20).transform(moved), expected)


def test_flat_and_missing_series():
    assert SAX(3, 5).words([0.1] * 3) == "ccc"
    assert SAX(3, 4).words([0.3, 0.1 + 0.2, 0.3]) == "ccc"
    assert SAX(3, 5).words([np.nan] * 3) == "???"


def test_shapes_and_kinds_of_array():
    sax, X = SAX(5, 7), np.round(WALKS * 10)
    expected = sax.transform(X)
    for same in (X.astype("f4"), X.astype(">i2"), np.asfortranarray(X), list(X), pd.DataFrame(X)):
        np.testing.assert_array_equal(sax.transform(same), expected)
    np.testing.assert_array_equal(sax.transform(X[3]), expected[3])
    np.testing.assert_array_equal(sax.transform([X[0, :50], X[1]])[1], expected[1])
    two_variables = np.stack([X[::-1], X], axis=2)
    np.testing.assert_array_equal(sax.transform(two_variables)[..., 1], expected)
    np.testing.assert_array_equal(sax.words(two_variables)[:, 1], to_words(expected))
    many = np.tile(X, (100, 1))
    np.testing.assert_array_equal(SAX(5, 7, n_jobs=2).transform(many), np.tile(expected, (100, 1)))


def test_sliding_windows():
    assert len(SAX(2).sliding(np.arange(10), 4).words) == 7
    x, sax = WALKS[0], SAX(4, 3)
    windows = sax.sliding(x, 30, step=2)
    np.testing.assert_array_equal(windows.starts, np.arange(0, 174, 2))
    assert list(windows.words) == [sax.words(x[start : start + 30]) for start in windows.starts]
    changes = [0] + [i for i in range(1, 87) if windows.words[i] != windows.words[i - 1]]
    reduced = sax.sliding(x, 30, step=2, reduce=True)
    np.testing.assert_array_equal(reduced.starts, windows.starts[changes])
    np.testing.assert_array_equal(reduced.words, windows.words[changes])


def test_no_window_spans_a_hole():
    minutes = np.r_[0:6, 5000:5002, 9000:9005]
    x = pd.Series(WALKS[0, :13], pd.to_datetime(minutes, unit="m"))
    assert SAX(2).sliding(x, "4min").starts.tolist() == [0, 1, 2, 8, 9]
    assert SAX(2).sliding(x[::-1], 4).starts.tolist() == [9, 8, 7, 1, 0]
    assert len(SAX(2).sliding(x, 7).words) == 0


def test_words_and_back():
    assert to_words([0, 25, -1]) == "az?"
    assert from_words(pd.Series(["ab", "?c"])).tolist() == [[0, 1], [-1, 2]]


def test_inverse():
    sax = SAX(7, 4).fit(WALKS)
    upper = stats.truncnorm.mean(stats.norm.ppf(0.75), np.inf)
    np.testing.assert_allclose(sax.inverse_transform("ad", length=3), [-upper, 0, upper], atol=1e-9)
    symbols = sax.transform(WALKS)
    restored = sax.inverse_transform(symbols)
    assert restored.shape == WALKS.shape
    np.testing.assert_array_equal(SAX(7, 4, standardize=False).transform(restored), symbols)


def test_mindist_of_known_words():
    assert mindist("ab?", "bcd", length=3, alphabet_size=4) == 0
    distance = mindist("aa", "dc", length=8, alphabet_size=4)
    assert distance == pytest.approx(2 * np.hypot(1.34898, 0.67449), abs=1e-4)


@given(st.integers(2, 60), st.integers(1, 70), st.integers(2, 40))
def test_mindist_is_a_lower_bound(length, word_length, alphabet_size):
    z = stats.zscore(WALKS[:, :length], axis=1)
    symbols = SAX(word_length, alphabet_size).transform(z)
    bounds = mindist(symbols[:, None], symbols, length=length, alphabet_size=alphabet_size)
    assert (bounds <= np.linalg.norm(z[:, None] - z, axis=2) + 1e-9).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: paa([1, np.inf], 1), r"x\[1\] is infinite"),
        (lambda: SAX().transform(np.array([[1, 2], [-np.inf, np.nan]])), r"X\[1, 0\] is infinite"),
        (lambda: paa([], 1), "empty"),
        (lambda: paa([1], 0), "word_length"),
        (lambda: SAX(2, 30).words([0, 1]), "26"),
        (lambda: SAX().sliding([1, 2], 3), "only 2 samples"),
        (lambda: from_words(["ab", "a"]), "one length"),
        (lambda: mindist("ab", "abc", length=9, alphabet_size=3), "2 and 3"),
        (lambda: mindist("ab", "ad", length=9, alphabet_size=3), "from -1 to 2"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
