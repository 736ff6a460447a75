"""The cluster that a call runs on."""

import logging
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from tsdisc._optional import require
from tsdisc._threads import thread_count


def local_cluster(n_workers: int) -> Any:
    """Worker processes that no other machine can reach; Dask's own default opens a dashboard."""
    return require("distributed", "dask").LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.ERROR,  # every shuffle is logged as a warning
    )


def n_threads(client: Any) -> int:
    return max(1, sum(client.nthreads().values()))


@contextmanager
def connected(client: Any) -> Iterator[Any]:
    """`client`, or Dask's current one, or else a cluster on this machine for this call alone."""
    distributed = require("distributed", "dask")
    if client is not None and not isinstance(client, distributed.Client):
        raise ValueError(f"client must be a dask.distributed.Client, not {client!r}")
    if client := client or _current(distributed):
        yield client
        return
    with local_cluster(thread_count(-1)) as cluster, distributed.Client(cluster) as own:
        yield own


def packed(work: Callable[..., Any]) -> Callable[..., Any]:
    """`work` with its arrays inside one pickle. Sent apart, they would arrive unaligned."""
    return partial(_call_packed, require("cloudpickle", "dask").dumps(work, protocol=4))


def _call_packed(pickled: bytes, *arguments: Any) -> Any:
    return pickle.loads(pickled)(*arguments)


def _current(distributed: Any) -> Any:
    try:
        return distributed.default_client()
    except ValueError:
        return None
