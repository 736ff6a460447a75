import numpy as np
import pandas as pd
import pytest
from scipy import ndimage
from sklearn.pipeline import make_pipeline
from statsmodels.tsa.seasonal import STL

from tsdisc.datasets import load_seattle, random_walk, white_noise
from tsdisc.hmm import GaussianHMM
from tsdisc.preprocess import (
    Difference,
    FillGaps,
    Lag,
    MovingAverage,
    RemovePeriods,
    RemoveSeason,
    Resample,
    RunningMedian,
    dominant_periods,
    resample,
)

NAN = np.nan
GAPPY = [NAN, 1, 2, NAN, NAN, 8, NAN]
WALK = random_walk(300)
STEPS = np.arange(1000)
WAVES = 3 * np.sin(2 * np.pi * STEPS / 37.3 + 1) + np.cos(2 * np.pi * STEPS / 7)


def dated(values, minutes=None):
    minutes = np.arange(len(values)) if minutes is None else minutes
    return pd.Series(values, pd.Timestamp("2024-03-01") + pd.to_timedelta(minutes, "min"), float)


def irregular():
    seconds = np.cumsum(np.random.default_rng(0).integers(1, 200, 300))
    return dated(WALK, seconds / 60)


@pytest.mark.parametrize(
    ("step", "fills"),
    [
        (FillGaps("constant", value=-1), [-1] * 4),
        (FillGaps("mean"), [11 / 3] * 4),
        (FillGaps("median"), [2] * 4),
        (FillGaps("forward"), [1, 2, 2, 8]),
        (FillGaps("backward"), [1, 8, 8, 8]),
        (FillGaps("linear"), [1, 4, 6, 8]),
        (FillGaps("spline"), [1, 3.5, 5.5, 8]),
        (FillGaps("rolling", neighbours=1), [1, 5, 5, 8]),
        (FillGaps("rolling", neighbours=1, weights="linear"), [1, 4.4, 5.6, 8]),
        (FillGaps("rolling", neighbours=2, weights="exponential"), [4 / 3, 3.25, 37 / 7, 22 / 3]),
        (FillGaps("linear", max_gap=2), [1, NAN, NAN, 8]),
    ],
    ids=repr,
)
def test_each_fill(step, fills):
    x = np.array(GAPPY)
    expected = x.copy()
    expected[np.isnan(x)] = fills
    for scale in (1, 1e-200, 1e200) if step.method != "constant" else (1,):
        np.testing.assert_allclose(step.fit_transform(x * scale), expected * scale)
    np.testing.assert_allclose(step.fit_transform(dated(x)[::-1]), expected[::-1])
    np.testing.assert_array_equal(x, GAPPY)


def test_random_fills_are_training_values_and_repeat():
    step = FillGaps("random").fit(GAPPY)
    drawn = step.transform([NAN] * 100)
    assert set(drawn) == {1, 2, 8}
    np.testing.assert_array_equal(step.transform([NAN] * 100), drawn)


def test_fills_follow_the_time_axis_and_stay_in_their_sequence():
    x = irregular().mask(np.arange(300) % 5 == 2)
    np.testing.assert_allclose(FillGaps().fit_transform(x), x.interpolate("time"))
    parts = FillGaps("forward").fit_transform([np.array(p) for p in ([1, NAN], [NAN, 3], [NAN])])
    assert [part.tolist() for part in parts] == [[1, 1], [3, 3], [2]]


def test_fills_from_an_hmm():
    truth = np.repeat([0, 10, 0, 10, 10], 40)
    x = dated(truth + white_noise(200, scale=0.1)).mask(np.arange(200) % 20 == 10)
    for model in (GaussianHMM(2), GaussianHMM(2).fit(x)):
        step = FillGaps(model).fit(x)
        np.testing.assert_allclose(step.transform(x), truth, atol=0.5)
        backward, forward = step.transform([x[::-1], x])
        np.testing.assert_allclose(backward[::-1], forward)


def test_exponential_weights_survive_a_long_gap():
    x = np.r_[1, np.full(5000, NAN), 3]
    filled = FillGaps("rolling", weights="exponential").fit_transform(x)
    np.testing.assert_allclose(filled[[1200, 2500, 3800]], [1, 5 / 3, 3])


@pytest.mark.parametrize("how", ["mean", "median", "last"])
def test_resampling_against_pandas(how):
    x = irregular().mask(np.arange(300) % 9 == 0)
    for step in ("2min", "15min"):
        expected = x.resample(step).agg(how)
        for same in (x, x[::-1]):
            time, values = resample(same, step, how=how)
            np.testing.assert_array_equal(time, expected.index)
            np.testing.assert_allclose(values, expected)


def test_sampling_stops_at_holes():
    x, time = [0, 3, 5, 7], [0.5, 2, 9.5, 10.5]
    grid, values = resample(x, 1, how="linear", time=time, max_gap=2)
    assert grid.tolist() == list(range(11))
    np.testing.assert_array_equal(values, [NAN, 1, 3, *[NAN] * 7, 6])
    held = resample(x, 1, how="previous", time=time).values
    np.testing.assert_array_equal(held, [NAN, 0, *[3] * 8, 5])


def test_an_even_axis_is_left_as_it_is():
    time = 0.3 + 0.1 * np.arange(300)
    np.testing.assert_array_equal(resample(WALK, time=time).values, WALK)
    np.testing.assert_allclose(resample(WALK, time=time).time, time)
    for step in (None, 0.1):
        np.testing.assert_array_equal(resample(WALK, step, time=time + 1.7e9).values, WALK)
    np.testing.assert_array_equal(resample(dated(WALK, np.arange(300) / 240)).values, WALK)


def test_a_pipeline_carries_the_time_axis():
    x = irregular().tz_localize("Europe/Oslo").to_frame("power")
    steps = make_pipeline(Resample("2min"), FillGaps(), Lag([0, "4min"]))
    table = steps.set_output(transform="pandas").fit_transform(x)
    even = x["power"].resample("2min").mean().interpolate()
    assert list(table) == ["power_lag0", "power_lag2"]
    assert list(table.index) == list(even.index)
    np.testing.assert_allclose(table, np.column_stack([even, even.shift(2)]))


@pytest.mark.parametrize("lag", [1, 7, 400])
def test_differences_and_back(lag):
    table = pd.DataFrame({"a": dated(WALK), "b": dated(WALK**2).mask(np.arange(300) % 31 == 9)})
    step = Difference(lag)
    np.testing.assert_array_equal(step.fit_transform(table), table.diff(lag))
    for x in (table, table[::-1]):
        np.testing.assert_allclose(step.inverse_transform(step.fit_transform(x)), x)
    other = WALK[::-1] + 5
    step.fit(WALK)
    np.testing.assert_allclose(
        step.inverse_transform(step.transform(other), initial=other[:lag]), other
    )


def test_no_difference_spans_a_hole():
    x = dated([1, 2, 4, 9, 11], [0, 1, 2, 5000, 5001])
    np.testing.assert_array_equal(Difference().fit_transform(x), [NAN, 1, 2, NAN, 2])


def test_chained_differences_invert():
    steps = make_pipeline(Difference(12), Difference())
    np.testing.assert_allclose(steps.inverse_transform(steps.fit_transform(WALK)), WALK)


def test_dominant_periods():
    x = WAVES + 0.01 * STEPS + white_noise(1000, scale=0.3)
    kept = (STEPS < 400) | (STEPS > 520)
    for same in (x, x * 1e200, x * 1e-200, x + 1e9, np.where(kept, x, NAN), dated(x)[kept]):
        periods, shares = dominant_periods(same)
        np.testing.assert_allclose(periods[:2], [37.3, 7], rtol=2e-3)
        np.testing.assert_allclose(shares, [0.884, 0.098, 0], atol=0.015)
    assert dominant_periods(load_seattle().values[:, 1], 1).periods == pytest.approx(365, abs=3)
    assert dominant_periods([0, 1] * 20, 1).periods == pytest.approx(2)
    for aperiodic in ([1.0], [0.1] * 50, 0.1 * STEPS):
        assert len(dominant_periods(aperiodic).periods) == 0


def test_removing_periods_keeps_the_level_at_any_phase():
    step = RemovePeriods(n_periods=2)
    np.testing.assert_allclose(step.fit_transform(WAVES + 5), 5, atol=0.01)
    np.testing.assert_allclose(step.transform(WAVES[333:600] + 9), 9, atol=0.01)
    square = dated(np.tile([4, 4, 4, 0, 0, 0], 20))
    np.testing.assert_allclose(RemovePeriods("6min", n_harmonics=3).fit_transform(square), 2)


def test_seasons_against_statsmodels():
    x = WAVES[:300] + WALK
    np.testing.assert_allclose(RemoveSeason(7).fit_transform(x), x - STL(x, 7).fit().seasonal)
    gappy = np.where(STEPS[:210] // 9 == 11, NAN, np.tile([0, 1, 5, 9, 5, 1, 0], 30))
    flat = RemoveSeason(detrend=True).fit_transform(gappy)
    np.testing.assert_allclose(flat, gappy * 0 + 3)


@pytest.mark.parametrize("step", [RemovePeriods(), RemoveSeason(7, detrend=True)], ids=repr)
def test_cycles_go_back_in(step):
    for x in (WAVES, dated(WAVES)[::-1]):
        np.testing.assert_allclose(step.inverse_transform(step.fit_transform(x)), x)
    with pytest.raises(ValueError, match="1000 that fit saw"):
        step.inverse_transform(WAVES[:500])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: FillGaps("guess").fit(GAPPY), "method"),
        (lambda: FillGaps().fit([NAN]), "missing"),
        (lambda: resample(WALK, "1h"), "time axis"),
        (lambda: resample(WALK, 1e-9), "grid of over"),
        (lambda: Lag(-1).fit(WALK), "lags"),
        (lambda: RemovePeriods(1).fit(WALK), "period"),
        (lambda: RemovePeriods(50).fit(WALK).transform(WALK[:9]), "shorter than the period"),
        (lambda: RemoveSeason(200).fit(WALK), "two periods"),
        (lambda: dominant_periods([1, 2, 3, 4], time=[0, 1, 2, 1e12]), "holes"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("share", [0.05, 0.5, 0.97])
def test_carrying_equals_pandas_in_every_block(share):
    rng = np.random.default_rng(0)
    parts = [np.where(rng.random(n) < share, np.nan, rng.normal(size=n)) for n in (640, 1001)]
    forward, backward = (FillGaps(way).fit_transform(parts) for way in ("forward", "backward"))
    for x, ahead, behind in zip(map(pd.Series, parts), forward, backward, strict=True):
        np.testing.assert_array_equal(ahead, x.ffill().bfill())
        np.testing.assert_array_equal(behind, x.bfill().ffill())


@pytest.mark.parametrize("window", [1, 9, 101])
def test_a_long_series_is_mirrored_at_its_ends(window):
    x = np.random.default_rng(0).normal(size=20_000)
    means, medians = (step(window).fit_transform(x) for step in (MovingAverage, RunningMedian))
    np.testing.assert_allclose(
        means, ndimage.uniform_filter1d(x, window, mode="mirror"), atol=1e-12
    )
    np.testing.assert_array_equal(medians, ndimage.median_filter(x, window, mode="mirror"))
