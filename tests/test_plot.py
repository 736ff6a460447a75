import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.dates import date2num
from matplotlib.text import Text

from tsdisc import discretize, plot, segment

TRUTH = np.repeat([0, 1, 0], [30, 60, 30])
X = 10.0 * TRUTH + np.tile([-0.5, 0.5], 60)
NOT_MATHEMATICS = r"_$\frac$ 5"


@pytest.fixture(autouse=True)
def off_screen():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def drawn(ax, kind):
    return [collection for collection in ax.collections if isinstance(collection, kind)]


def test_levels_are_drawn_where_they_hold_and_not_across_a_hole():
    time = np.arange(120) + 1000 * (np.arange(120) >= 60)
    ax = discretize(X[::-1], 2, method="kmeans", time=time[::-1]).plot()
    assert np.array(drawn(ax, LineCollection)[0].get_segments()).reshape(-1, 4).tolist() == [
        [0, 0, 30, 0],
        [30, 10, 60, 10],
        [1060, 10, 1090, 10],
        [1090, 0, 1120, 0],
    ]
    assert np.flatnonzero(np.isnan(ax.lines[0].get_ydata())).tolist() == [60]


def test_dates_are_on_matplotlibs_own_scale():
    index = pd.date_range("2024", periods=121, freq="h", tz="Asia/Tokyo")
    ax = discretize(pd.Series(X, index[:-1]), 2).plot()
    assert ax.get_xlim() == pytest.approx(date2num(index[[0, -1]]), abs=1e-6)
    assert ax.get_xlabel() == "time (Asia/Tokyo)"


def test_a_wild_outlier_is_crossed_at_the_edge():
    x = np.where(np.arange(120) == 7, 1e9, X)
    ax = plot.levels(x, TRUTH, levels=[0, 10], outliers=x > 100)
    assert ax.get_ylim()[1] < 20
    assert ax.lines[-1].get_xydata().tolist() == [[7, ax.get_ylim()[1]]]


def test_a_long_series_is_drawn_as_shares_until_zoomed():
    labels = np.tile([0, 0, 0, 1], 100_000)
    ax = plot.levels(10.0 * labels, labels)
    tiles = drawn(ax, PolyCollection)[0].get_paths()
    assert (len(tiles), len(ax.images), len(ax.lines)) == (800, 1, 0)
    assert tiles[0].vertices[:, 1].max() / tiles[1].vertices[:, 1].max() == pytest.approx(0.75)
    ax.set_xlim(1000, 1020)
    assert len(ax.images) == 0
    assert ax.lines[0].get_ydata().tolist() == (10 * labels[999:1021]).tolist()


@pytest.mark.parametrize("kind", ["levels", "strip", "transitions", "dwell_times"])
def test_users_text_is_not_read_as_mathematics(kind):
    frame = pd.DataFrame({NOT_MATHEMATICS: X, "key": NOT_MATHEMATICS})
    frame[r"$\bad$"] = np.where(TRUTH, r"$\x$", "b")
    time = pd.Series(np.arange(120), name=NOT_MATHEMATICS)
    result = discretize(frame, 2, by="key", time=time, names=[NOT_MATHEMATICS, "on"])
    figure = np.ravel(result.plot(kind))[0].figure
    figure.canvas.draw()
    assert sum(r"_\$\frac\$ 5" in text.get_text() for text in figure.findobj(Text)) >= 2


def test_transitions_and_dwell_times_are_those_of_the_labels():
    result = discretize(X, 2, method="kmeans")
    texts = [text.get_text() for text in result.plot("transitions").texts]
    assert texts == ["0.983", "0.017", "0.017", "0.983"]
    [line] = result.plot("dwell_times").lines
    assert line.get_xydata()[-2:].tolist() == [[60, 1], [60, 0]]


def test_evidence_is_relative_to_the_best():
    ax = plot.evidence({1: -50, 2: -10, 3: -12}, chosen=2)
    assert [line.get_ydata().tolist() for line in ax.lines] == [[-40, 0, -2], [0]]
    assert discretize(X, method="hmm").plot("evidence").lines[0].get_ydata().max() == 0


def test_a_strip_leaves_missing_labels_blank():
    ax = plot.strip(["sun", "sun", None, "rain"])
    tiles = drawn(ax, PolyCollection)[0].get_paths()
    assert [tile.get_extents().intervalx.tolist() for tile in tiles] == [[0, 2], [3, 4]]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["sun", "rain"]


def test_segments_show_their_breaks_and_means():
    for ax in (segment(X, 3).plot(), plot.segments(X, [30, 90])):
        breaks, means = (lines.get_segments() for lines in drawn(ax, LineCollection))
        assert [line[0, 0] for line in breaks] == [30, 90]
        assert [line[0, 1] for line in means] == pytest.approx([0, 10, 0])


def test_the_tree_marks_the_breaks_in_use():
    ax = segment(X, 3, method="optmerg").plot("tree")
    assert sorted(line[0, 0] for line in drawn(ax, LineCollection)[1].get_segments()) == [30, 90]


def test_a_segment_in_a_hole_has_no_mean():
    x = np.concatenate([X, np.full(200, np.nan), X])
    means = drawn(plot.segments(x, [150, 250]), LineCollection)[1].get_segments()
    assert {line[0, 1] for line in means if len(line)} == {5}


def test_an_alignment_links_each_pair():
    ax = plot.alignment([0, 1, 0], [0, 0, 1, 0], [(0, 0), (0, 1), (1, 2), (2, 3)])
    assert [line.get_xdata().tolist() for line in ax.lines[:-2]] == [[0, 0], [0, 1], [1, 2], [2, 3]]


def test_many_series_fill_twelve_panels_and_say_so():
    axes = discretize([X] * 14, 2, method="kmeans").plot()
    assert axes[0].get_title("right") == "the first 12 of 14 panels"


@pytest.mark.parametrize("x", [[1.0], [3.0] * 5, [np.nan] * 3, 1e200 * X, 1e-200 * X])
def test_odd_series_can_be_drawn(x):
    ax = plot.levels(x, np.where(np.isnan(x), -1, 0))
    ax.figure.canvas.draw()
    assert ax.get_xlim() == (0, len(x))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.levels(X, TRUTH[1:]), "there are 120 samples"),
        (lambda: plot.levels(X, TRUTH, levels=[0]), "levels has 1 entries"),
        (lambda: plot.segments(X, [120]), "from 1 to 119"),
        (lambda: plot.transitions([0.5, 0.5]), "square matrix"),
        (lambda: plot.alignment(X, X, [(0, 120)]), "path must be pairs"),
        (lambda: discretize([X, X], 2).plot(ax=plt.gca()), "2 panel"),
        (lambda: discretize(X, 2, method="equal_width").plot("evidence"), "no evidence"),
        (lambda: discretize([X, X], 2, shared=False).plot("transitions"), r"result\[key\]"),
        (lambda: segment(X).plot("tree"), "only method='optmerg'"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
