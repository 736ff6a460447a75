import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats
from statsmodels.tsa import stattools

from tsdisc import discretize
from tsdisc._series import as_series, interval_table, run_starts
from tsdisc._series.pieces import pieces
from tsdisc.features import acf, cross_correlation, extract, level_features, pacf, summary


def autoregressive(n, coefficient=0.8, seed=0):
    return signal.lfilter([1], [1, -coefficient], np.random.default_rng(seed).normal(size=n))


def test_summary_against_scipy_with_gaps():
    x = np.exp(autoregressive(101))
    found = summary(np.insert(x, [0, 50], np.nan))
    expected = [101, 2, x.mean(), x.std(), stats.skew(x), stats.kurtosis(x), x.min(), x.max()]
    assert list(found.values()) == pytest.approx([*expected, *np.quantile(x, [0.25, 0.5, 0.75])])
    assert summary(np.column_stack([x, -x]))["median"].tolist() == [np.median(x), -np.median(x)]


@pytest.mark.parametrize(("n", "n_lags"), [(5, 1), (100, None), (100, 13), (1000, 450)])
def test_correlations_against_statsmodels(cpu_level, n, n_lags):
    x, y = autoregressive(n), autoregressive(n, seed=1)
    np.testing.assert_allclose(acf(x, n_lags), stattools.acf(x, nlags=n_lags), atol=1e-12)
    np.testing.assert_allclose(pacf(x, n_lags), stattools.pacf(x, n_lags, "ldb"), atol=1e-10)
    lags, values = cross_correlation(x, y, n_lags)
    full = np.correlate(stats.zscore(x), stats.zscore(y), "full") / n
    np.testing.assert_allclose(values, full[n - 1 + lags], atol=1e-12)


def test_a_follower_peaks_at_a_positive_lag():
    y = autoregressive(300)
    lags, values = cross_correlation(np.roll(y, 4), y)
    assert lags[values.argmax()] == 4


@pytest.mark.parametrize("coefficient", [0, 0.8, 0.999])
def test_gaps_do_not_bias_the_correlations(coefficient):
    x = autoregressive(20_000, coefficient)
    gapped = np.where(np.random.default_rng(1).random(len(x)) < 0.3, np.nan, x)
    np.testing.assert_allclose(acf(gapped, 5), acf(x, 5), atol=0.02)
    np.testing.assert_allclose(pacf(gapped, 2), pacf(x, 2), atol=0.04)


def test_a_lag_with_no_pairs_is_nan():
    assert np.isnan(acf([1, np.nan, 3, np.nan, 2], 2)).tolist() == [False, True, False]


def test_tables_go_column_by_column_and_constants_have_no_correlation():
    x = autoregressive(50)
    frame = pd.DataFrame({"time": pd.date_range("2020", periods=50), "x": x, "flat": 0.1})
    for function in (acf, pacf):
        expected = np.column_stack([function(x, 2), [1, 0, 0]])
        np.testing.assert_array_equal(function(frame, 2), expected)


def test_features_against_their_definitions():
    x = autoregressive(64) + 0.05 * np.arange(64)
    found = extract([x], n_lags=2, order=2).to_pandas().iloc[0]
    frequencies, power = signal.periodogram(x)
    r, line = stattools.acf(x), stats.linregress(np.arange(64), x)
    expected = {
        "length": 64,
        "skewness": stats.skew(x),
        "acf_2": r[2],
        "ar_1": r[1] * (1 - r[2]) / (1 - r[1] ** 2),
        "peak_frequency": frequencies[power.argmax()],
        "peak_share": power.max() / power.sum(),
        "spectral_centroid": np.average(frequencies, weights=power),
        "spectral_entropy": stats.entropy(power) / np.log(32),
        "slope": line.slope,
        "trend_share": line.rvalue**2,
        "haar_1": ((x[::2] - x[1::2]) ** 2).sum() / 2 / 64 / x.var(),
        "haar_6": (x[:32].mean() - x[32:].mean()) ** 2 / 4 / x.var(),
    }
    assert found[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("n", [2, 3, 37, 64])
def test_haar_energies_hold_all_the_variance(n):
    table = extract([autoregressive(n)])
    assert sum(table[f"haar_{scale}"] for scale in range(1, 7)) == pytest.approx(1)


def test_a_row_does_not_depend_on_the_others():
    series = [autoregressive(2 * n, seed=n).reshape(n, 2) for n in (30, 1, 9, 30, 2)]
    series[0][[0, 7], 0] = np.nan
    series[2][:] = 0.1
    table = extract(series)
    assert np.isfinite(table).all()
    np.testing.assert_allclose(table, [extract([x]).values[0] for x in series], atol=1e-14)
    np.testing.assert_array_equal(table["mean[1]"], extract([x[:, 1] for x in series])["mean"])
    assert table["mean[0]"][0] == pytest.approx(np.nanmean(series[0][:, 0]))


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_and_offsets(unit, offset):
    x = autoregressive(80)
    found, expected = extract([x * unit + offset]).to_pandas(), extract([x]).to_pandas()
    found[["mean", "min", "max"]] -= offset
    found[["mean", "min", "max", "deviation", "slope"]] /= unit
    np.testing.assert_allclose(found, expected, atol=1e-5)
    np.testing.assert_allclose(pacf(x * unit + offset), pacf(x), atol=1e-5)


def test_level_features():
    table = level_features([np.array([0, 0, 1, 0, -1, 1, 1, 1, 1]), np.array([0, 0])])
    assert table.names == ["share_0", "share_1", "dwell_0", "dwell_1", "rate_0_to_1", "rate_1_to_0"]
    assert table.values.tolist() == [[3 / 8, 5 / 8, 1.5, 2.5, 1 / 8, 1 / 8], [1, 0, 2, 0, 0, 0]]
    assert level_features([0, 1], 3)["share_2"] == 0


def test_level_features_leave_out_a_hole():
    stamps = pd.Timestamp("2020") + pd.to_timedelta([0, 1, 2, 3, 5000, 5001], "min")
    labels = pd.Series([0, 0, 0, 1, 0, 0], stamps)
    for given in (labels, labels[::-1]):
        assert level_features(given).values.tolist() == [[5 / 6, 1 / 6, 150, 60, 1 / 360, 0]]


def test_level_features_of_a_result():
    series = [np.repeat([0.0, 9, 0], 20), np.zeros(30)]
    table = level_features(discretize(series, 2, method="kmeans"))
    assert table.values.tolist() == [[2 / 3, 1 / 3, 20, 20, 1 / 60, 1 / 60], [1, 0, 30, 0, 0, 0]]


def test_pieces_follow_the_intervals_of_several_series_in_either_order():
    first = pd.Series([1.0, 2, 7, 8, 9], pd.date_range("2020", periods=5))
    series = as_series([first, (first + 10)[::-1]])
    labels = np.array([0, 0, 1, 1, 1, 0, -1, 1, 1, 1])
    starts = run_starts(labels)
    found = pieces(series, interval_table(series, starts, labels[starts]))
    assert [piece.tolist() for piece in found] == [[1, 2], [7, 8, 9], [11], [17, 18, 19]]
    assert extract(found)["length"].tolist() == [2, 3, 1, 3]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: acf([1, 2, 3], 3), "only 3 samples"),
        (lambda: summary([np.nan]), "every sample of x is missing"),
        (lambda: pacf([np.ones(3), np.ones(2)]), "one series"),
        (lambda: cross_correlation([1, 2], [1, 2, 3]), "same samples"),
        (lambda: level_features([0.5, 1]), "whole numbers"),
        (lambda: level_features([0, 2], 2), "at least 3"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("n", [1, 2, 7, 60_002])
def test_quartiles_equal_those_of_numpy(n):
    x = np.random.default_rng(0).normal(size=n)
    found = summary(np.append(x, np.nan))
    quartiles = [found[name] for name in ("lower_quartile", "median", "upper_quartile")]
    np.testing.assert_allclose(quartiles, np.quantile(x, [0.25, 0.5, 0.75]))
