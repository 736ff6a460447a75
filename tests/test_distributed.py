"""On a real cluster: two worker processes on the loopback address."""

import os
import pickle
import signal
import sys
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tsdisc
from tsdisc import distance, distributed, hmm
from tsdisc._estimator import clone
from tsdisc._series import as_series
from tsdisc._series.collection import Collection
from tsdisc.distributed._cluster import local_cluster, packed
from tsdisc.distributed._scattered import Held, Scattered

dask = pytest.importorskip("dask")
bag = pytest.importorskip("dask.bag")
dd = pytest.importorskip("dask.dataframe")
pd = pytest.importorskip("pandas")
psutil = pytest.importorskip("psutil")
Client = pytest.importorskip("distributed").Client

TRUTH = hmm.GaussianHMM.from_params(
    np.full(3, 1 / 3), 0.97 * np.eye(3) + 0.01, [0.0, 2.0, 5.0], [1.0, 0.5, 1.0]
)


def sequences_of(lengths):
    return [TRUTH.sample(n, random_state=i)[0] for i, n in enumerate(lengths)]


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def table():
    """Six meters whose rows are interleaved. Each has a hole in time."""
    steps = np.arange(4000) + 500 * (np.arange(4000) > 1500)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(steps, "min")
    frames = [
        pd.DataFrame({"site": "ab"[i % 2], "meter": (7 * i + 3) % 10, "time": times, "kw": x + i})
        for i, x in enumerate(sequences_of([4000] * 6))
    ]
    return pd.concat(frames).sort_values("time", kind="stable", ignore_index=True)


def assert_same_fit(found, expected):
    assert found.columns_ == expected.columns_
    assert found.evidence_ == pytest.approx(expected.evidence_, rel=1e-9)
    assert_allclose(found.history_, expected.history_, rtol=1e-9)
    assert_allclose(found.transmat_, expected.transmat_, atol=1e-7)
    assert_allclose(found.emissions_.moments(), expected.emissions_.moments(), atol=1e-7)
    assert_array_equal(found.unused_states_, expected.unused_states_)


@pytest.mark.parametrize(
    "model",
    [
        hmm.GaussianHMM(3, n_init=2),
        hmm.GaussianHMM(n_init=1, max_iter=3, tol=None),
        hmm.GaussianHMM(3, n_init=1, max_iter=3, tol=None, min_duration=4, topology="cyclic"),
        hmm.GaussianHMM(means=[0, 4, 900], covariances=[1, 1, 1], fixed="means", tol=10),
        hmm.VariationalHMM(3, n_init=2, tol=0.1),
    ],
    ids=repr,
)
def test_a_fit_is_the_local_fit(client, model):
    sequences = sequences_of([9000, 1, 300, 12_000, 5000])
    sequences[0][100:900] = np.nan
    lazy = bag.from_sequence(sequences, npartitions=3)
    assert_same_fit(distributed.fit(clone(model), lazy, client=client), model.fit(sequences))


def test_sequences_may_be_arrays_delayed_calls_and_futures(client):
    a, b, c = sequences = sequences_of([500, 300, 200])
    mixed = [a, dask.delayed(np.copy)(b), client.submit(np.copy, c)]
    model = hmm.GaussianHMM(3, tol=0.1)
    assert_same_fit(distributed.fit(clone(model), mixed, client=client), model.fit(sequences))


def test_symbols_and_columns_that_only_some_parts_have_are_merged(client):
    frames = [
        pd.DataFrame({"mode": np.where(x > 1, on, "off"), "kw": x, "rare": np.nan})
        for on, x in zip(["high", "boost", "eco"], sequences_of([20_000] * 3), strict=True)
    ]
    frames[1].loc[1000:1010, "rare"] = np.arange(11.0)  # between the stretches of the pilot
    model = hmm.MixedHMM(2, n_init=1, max_iter=3, tol=None)
    found = distributed.fit(clone(model), frames, client=client)
    assert_same_fit(found, model.fit(frames))
    assert found.symbols_.tolist() == ["boost", "eco", "high", "off"]


def test_the_groups_of_a_table_are_sequences_in_their_order(client, table):
    model = hmm.GaussianHMM(3, n_init=3, max_iter=3, tol=None, min_duration="3min")
    lazy = dd.from_pandas(table, npartitions=5)
    found = distributed.fit(clone(model), lazy, by="meter", columns=["time", "kw"], client=client)
    groups = [group[["time", "kw"]] for _, group in table.groupby("meter", sort=False)]
    assert_same_fit(found, model.fit(groups))
    assert found.min_duration_ == 3


@pytest.mark.parametrize(
    ("source", "n_levels", "method"),
    [("frame", None, "auto"), ("parquet", 3, "auto"), ("partitioned", 3, "hmm")],
)
def test_each_group_is_discretized_as_it_would_be_alone(
    client, table, tmp_path, source, n_levels, method
):
    data = dd.from_pandas(table, npartitions=4)
    if source != "frame":
        data.to_parquet(
            tmp_path / "in",
            partition_on=["meter"] if source == "partitioned" else None,
            compute_kwargs={"scheduler": "sync"},
        )
        data = tmp_path / "in"
    options = {"method": method, "time": "time", "columns": "kw", "client": client}
    found = distributed.discretize(
        data, n_levels, by="meter", labels_to=tmp_path / "out", **options
    )
    rows = pd.read_parquet(tmp_path / "out")
    assert len(rows) == len(table)
    assert source == "partitioned" or list(found.models) == table.meter.unique().tolist()
    for meter, group in table.groupby("meter"):
        alone = tsdisc.discretize(group.kw, n_levels, method=method, time=group.time)
        own = found.intervals[found.intervals.meter == meter].drop(columns="meter")
        pd.testing.assert_frame_equal(own.reset_index(drop=True), alone.to_pandas())
        assert_array_equal(found.models[meter].levels_, alone.levels)
        assert_array_equal(rows[rows.meter == meter].index, group.index)
        assert_array_equal(rows[rows.meter == meter].label, alone.labels)
    with pytest.raises(FileExistsError, match="new or empty folder"):
        distributed.discretize(data, 3, by="meter", labels_to=tmp_path / "out", **options)


def test_the_groups_of_one_partition_are_shared_out(client, table, tmp_path):
    data, options = dd.from_pandas(table, npartitions=1), {"method": "kmeans", "client": client}
    distributed.discretize(data, 3, by="meter", columns="kw", labels_to=tmp_path, **options)
    assert len(list(tmp_path.iterdir())) > 2  # a file for each task


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_one_model_is_applied_to_groups_with_two_keys_and_a_time_index(client, table, method):
    table = table.set_index("time")
    model = tsdisc.discretize(table.kw.to_numpy(), 4, method=method).model
    lazy = dd.from_pandas(table, npartitions=3)
    found = distributed.apply(model, lazy, by=["site", "meter"], client=client).intervals
    own = found[(found.site == "b") & (found.meter == 0)].drop(columns=["site", "meter"])
    expected = model.apply(lazy[lazy.meter == 0].kw.compute(scheduler="sync")).to_pandas()
    pd.testing.assert_frame_equal(own.reset_index(drop=True), expected)


@pytest.mark.parametrize("block_size", [None, 7])
@pytest.mark.parametrize("options", [{"window": 5}, {"metric": "ar", "order": 2}], ids=str)
def test_a_matrix_in_blocks_is_the_local_matrix(client, tmp_path, options, block_size):
    X = sequences_of(range(30, 50))
    X[3][[0, 9]] = np.nan
    mapped = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", shape=(190,))
    for Y, more in [(None, {}), (X[2:11], {}), (None, {"condensed": True, "out": mapped})]:
        expected = distance.pairwise(X, Y, condensed=bool(more), **options)
        found = distributed.pairwise(X, Y, block_size=block_size, client=client, **options, **more)
        assert_array_equal(found, expected)
    assert found is mapped


def delivered(thing):
    """As Dask may deliver it: each array is a view of a message, at an odd address."""
    buffers = []
    header = pickle.dumps(thing, protocol=5, buffer_callback=buffers.append)
    return pickle.loads(header, buffers=[memoryview(b"-" + bytes(b))[1:] for b in buffers])


def test_the_arrays_of_a_model_arrive_aligned():
    work = partial(getattr, np.ones(500), "flags")
    assert not delivered(work)().aligned
    assert delivered(packed(work))().aligned


def test_a_part_tells_dask_its_size_and_arrives_aligned_if_it_moves():
    part = Held(as_series(np.arange(500.0)))
    assert dask.sizeof.sizeof(part) >= 4000
    assert delivered(part).series.values.flags.aligned
    assert_array_equal(delivered(part).series.values, part.series.values)


def test_series_that_arrive_at_an_odd_address_are_measured():
    X = Collection.of(sequences_of([40] * 5))[1:3]
    arrived = delivered(X)
    assert len(arrived.values) == 80
    assert_array_equal(distance.pairwise(arrived), distance.pairwise(X))


def test_bad_input_is_refused_with_its_cause(client, table):
    model, x = hmm.GaussianHMM(2), np.arange(9.0)
    for data, message in [
        ([], "data is empty"),
        (x, "a list or a Dask Bag"),
        ([[1.0, 2.0]], "must be an array"),
        ([x, np.ones((9, 2))], "the same columns"),
        ([x * np.nan] * 2, "every sample of column 0"),
        ([x, x + np.inf], "infinite"),
    ]:
        with pytest.raises(ValueError, match=message):
            distributed.fit(model, data, client=client)
    with pytest.raises(ValueError, match="model must be a GaussianHMM"):
        distributed.fit(hmm.HybridHMM(), [x], client=client)
    small = table[["meter", "kw"]][:60]
    for frame, by, message in [
        (small, "metre", "no column 'metre'"),
        (small.assign(kw=small.kw.where(small.meter != 7)), "meter", "group 7: every sample"),
        (small.assign(meter=small.meter.where(small.index != 5)), "meter", "needs a key"),
    ]:
        with pytest.raises(ValueError, match=message):
            distributed.discretize(dd.from_pandas(frame, 2), 2, by=by, client=client)


def test_a_fit_survives_the_death_of_a_worker(client, monkeypatch):
    sequences, model = sequences_of([6000] * 6), hmm.GaussianHMM(3, max_iter=6, tol=None)
    e_step, steps = Scattered.e_step, []

    def kill_a_worker_once(samples, *arguments, **options):
        steps.append(None)
        if len(steps) == 3:
            [holder] = next(iter(client.who_has(samples.parts).values()))[:1]
            pid = client.run(os.getpid, workers=[holder])[holder]
            os.kill(pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        return e_step(samples, *arguments, **options)

    monkeypatch.setattr(Scattered, "e_step", kill_a_worker_once)
    assert_same_fit(distributed.fit(clone(model), sequences, client=client), model.fit(sequences))
    assert len(steps) == 6
    client.wait_for_workers(2, timeout=60)


def test_the_default_cluster_listens_on_loopback_alone_and_ends_with_the_call(monkeypatch):
    me, listening = psutil.Process(), set()

    def note_the_sockets(samples, model):
        for process in [me, *me.children(recursive=True)]:
            listening.update(c.laddr for c in process.net_connections() if c.status == "LISTEN")
        return np.empty(0, np.int64)

    before = {c.laddr for c in me.net_connections()}
    monkeypatch.setattr(Scattered, "unused_states", note_the_sockets)
    monkeypatch.setattr("tsdisc.distributed._cluster.thread_count", lambda n_jobs: 1)
    distributed.fit(hmm.GaussianHMM(2, tol=1), sequences_of([100]))
    assert {address.ip for address in listening - before} == {"127.0.0.1"}
    assert {c.laddr for c in me.net_connections() if c.status == "LISTEN"} <= before


def test_without_dask_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ImportError, match=r"\[dask\]"):
        distributed.pairwise(np.eye(3))
