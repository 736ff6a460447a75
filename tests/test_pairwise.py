import numpy as np
import pandas as pd
import pytest
from scipy.linalg import solve_toeplitz
from scipy.spatial.distance import cdist, squareform
from statsmodels.tsa.stattools import acf

from tsdisc.distance import _memory, _metrics, _pairwise, dtw, dtw_path, nearest, pairwise
from tsdisc.symbolic import SAX, mindist

METRICS = list(_metrics.METRICS)
ANY_LENGTH = ["dtw", "autocorrelation", "ar", "spectral"]
WALKS = np.random.default_rng(0).normal(size=(45, 37)).cumsum(axis=1)


@pytest.fixture(params=[(1, 1), (8, 8), (8, 24)])
def small_tiles(request, monkeypatch):
    monkeypatch.setattr(_pairwise, "_tile_shape", lambda *_: request.param)


@pytest.mark.parametrize("metric", ["euclidean", "correlation"])
def test_against_scipy(cpu_level, metric):
    found = pairwise(WALKS[:7], WALKS, metric=metric)
    np.testing.assert_allclose(found, cdist(WALKS[:7], WALKS, metric), atol=1e-12)


def test_autocorrelation_and_ar_against_their_definitions():
    lags = np.array([acf(x, nlags=6) for x in WALKS])
    found = pairwise(WALKS, metric="autocorrelation", n_lags=6)
    np.testing.assert_allclose(found, cdist(lags, lags), atol=1e-12)
    models = [solve_toeplitz(r[:3], r[1:4]) for r in lags]
    np.testing.assert_allclose(pairwise(WALKS, metric="ar", order=3), cdist(models, models))


def test_spectral_distance_of_tones_is_the_root_of_twice_their_gap_in_frequency():
    tones = [np.sin(2 * np.pi * f * np.arange(n) + 1) for f, n in [(0.1, 1000), (0.1, 2500)]]
    tones.append(np.cos(2 * np.pi * 0.3 * np.arange(700)))
    found = pairwise(tones, metric="spectral", condensed=True)
    np.testing.assert_allclose(found, [0, 0.4**0.5, 0.4**0.5], atol=0.01)


def test_sax_is_mindist_and_a_lower_bound(cpu_level):
    words = SAX(5, 6).transform(WALKS)
    found = pairwise(WALKS, metric="sax", word_length=5, alphabet_size=6)
    np.testing.assert_allclose(found, mindist(words[:, None], words, length=37, alphabet_size=6))
    assert np.all(found**2 <= 2 * 37 * pairwise(WALKS, metric="correlation"))


@pytest.mark.parametrize("metric", METRICS)
def test_a_block_is_the_same_part_of_the_whole(cpu_level, metric):
    tables = np.stack([WALKS, WALKS[::-1]], axis=-1)
    for X in (WALKS, tables, [x[: 20 + i % 9] for i, x in enumerate(WALKS)]):
        if isinstance(X, list) and metric not in ANY_LENGTH:
            continue
        options = {"metric": metric, "window": 3 if metric == "dtw" else None}
        whole = pairwise(X, **options)
        for rows, columns in [np.s_[3:20, 11:40], np.s_[:, 7:8], np.s_[5:6, 9:11]]:
            block = pairwise(X[rows], X[columns], **options)
            np.testing.assert_array_equal(block, whole[rows, columns])


@pytest.mark.parametrize("metric", ["dtw", "euclidean", "sax"])
def test_tiles_threads_and_forms_agree(small_tiles, metric, capsys):
    X = WALKS[:27]
    whole = np.vstack([pairwise(X[i : i + 1], X, metric=metric) for i in range(len(X))])
    np.testing.assert_array_equal(pairwise(X, metric=metric, n_jobs=2, progress=True), whole)
    assert "351/351" in capsys.readouterr().err
    np.testing.assert_array_equal(pairwise(X, metric=metric, condensed=True), squareform(whole))
    found = nearest(X, X, 10, metric=metric, n_jobs=2)
    np.testing.assert_array_equal(found.indices, np.argsort(whole, kind="stable")[:, :10])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_and_offsets(metric, unit, offset):
    X = WALKS[:9] * unit + offset
    scale = unit if metric in ("dtw", "euclidean") else 1
    expected = pairwise(WALKS[:9], metric=metric)
    np.testing.assert_allclose(pairwise(X, metric=metric) / scale, expected, atol=1e-5)
    found = nearest(X, X, 2, metric=metric).distances / scale
    np.testing.assert_allclose(found, np.sort(expected)[:, :2], atol=1e-5)


@pytest.mark.parametrize("metric", ["dtw", "euclidean"])
def test_one_huge_series_does_not_hide_tiny_ones(metric):
    X = WALKS[:5] * np.array([[1e-200], [1e-200], [1], [1], [1e200]])
    found = pairwise(X, metric=metric)
    assert found[0, 1] * 1e200 == pytest.approx(pairwise(WALKS[:2], metric=metric)[0, 1])
    assert found[2, 3] == pairwise(WALKS[2:4], metric=metric)[0, 1]


@pytest.mark.parametrize("metric", METRICS)
def test_flat_short_and_gapped_series(metric):
    line = np.arange(6.0)
    X = np.array([np.full(6, 0.1), np.full(6, 0.1), line, np.where(line == 2, np.nan, line)])
    found = pairwise(X, metric=metric)
    assert found[0, 1] == found[2, 3] == 0 < found[0, 2]
    np.testing.assert_array_equal(pairwise(pd.DataFrame(X), metric=metric), found)
    assert np.isfinite(pairwise([[1], [2]], metric=metric)).all()
    assert pairwise(X[:1], metric=metric, condensed=True).shape == (0,)


def test_a_flat_series_is_uncorrelated():
    assert pairwise([[2, 2, 2], [1, 5, 2]], metric="correlation")[0, 1] == pytest.approx(1)


def test_padding_with_nan_equals_a_ragged_list():
    padded = np.where(np.arange(37) < np.arange(10, 19)[:, None], WALKS[:9], np.nan)
    ragged = [x[:n] for n, x in enumerate(WALKS[:9], 10)]
    np.testing.assert_array_equal(pairwise(padded, window=2), pairwise(ragged, window=2))
    assert pairwise(padded)[0, 8] == dtw(padded[0], padded[8])


def test_what_cannot_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(_memory, "memory_limit", lambda: 1e8)
    with pytest.raises(MemoryError, match=r"1,000,000 x 1,000,000 matrix .* 8,000\.0 GB"):
        pairwise(np.zeros((10**6, 2)))
    with pytest.raises(MemoryError, match=r"condensed .* 4,000\.0 GB"):
        pairwise(np.zeros((10**6, 2)), condensed=True)
    with pytest.raises(MemoryError, match="set a window"):
        dtw_path(np.zeros(10**6), np.zeros(10**6))


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([[1, 2], [1]],), {"metric": "euclidean"}, "one length, but they have from 1 to 2"),
        (([[1, 2], [np.nan]],), {}, r"every sample of X\[1\] is missing"),
        (([[1, 2]], [[1, np.inf]]), {}, r"Y\[0\]\[1\] is infinite"),
        ((WALKS, np.ones((2, 3, 2))), {}, "X has 1 variables, but Y has 2"),
        ((WALKS, WALKS), {"condensed": True}, "leave Y out"),
        ((WALKS[0],), {}, "list of series"),
        ((WALKS,), {"metric": "cosine"}, "metric must be one of"),
        ((WALKS,), {"metric": "ar", "window": 2}, "no option 'window'; it takes order"),
        ((WALKS,), {"metric": "ar", "order": 0}, "order must be"),
        ((WALKS,), {"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        pairwise(*arguments, **options)
