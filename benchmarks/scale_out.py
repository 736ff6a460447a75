"""`tsdisc.distributed` on two running worker processes, beside the local call on one thread."""

import time
from functools import cache, partial
from pathlib import Path
from typing import Any

from harness import compare, run  # isort: skip

import dask
import dask.dataframe
import numpy as np
import pandas as pd
from dask.distributed import Client

import tsdisc
from tsdisc import distance, distributed, hmm
from tsdisc.distributed._cluster import local_cluster

MODEL = hmm.GaussianHMM.from_params(
    np.full(4, 0.25), 0.996 * np.eye(4) + 0.001, [0.0, 3, 6, 9], np.ones(4)
)


@cache
def client() -> Client:
    started = time.perf_counter()
    connected = Client(local_cluster(2))
    print(f"  starting the cluster: {time.perf_counter() - started:.1f} s")
    return connected


def draw(n: int, seed: int) -> Any:
    return MODEL.sample(n, random_state=seed)[0]


def fit(_: Path) -> None:
    for n in (10**5, 10**6, 10**7, 4 * 10**7):
        held = client().map(partial(draw, n // 8), range(8), pure=False)
        compare_fits(f"20 iterations, {n:,} samples", held, client().gather(held))


def compare_fits(case: str, held: list[Any], sequences: list[Any]) -> None:
    model = hmm.GaussianHMM(4, max_iter=20, tol=None)
    local = {"local": lambda: model.fit(sequences).history_}
    compare(case, lambda: distributed.fit(model, held).history_, local)


def groups(_: Path) -> None:
    client()
    for n_groups in (4, 16, 64):
        compare_groups(n_groups, 20_000)


def compare_groups(n_groups: int, length: int) -> None:
    values = draw(n_groups * length, 0).reshape(n_groups, length).T.ravel()
    table = pd.DataFrame({"meter": np.arange(len(values)) % n_groups, "kw": values})
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
        held = client().persist(dask.dataframe.from_pandas(table, npartitions=8))

    def local() -> Any:
        return tsdisc.discretize(table, 4, by="meter", shared=False).intervals["start"]

    compare(
        f"{n_groups} groups of {length:,}",
        lambda: distributed.discretize(held, 4, by="meter").intervals["start"],
        {"local": local},
        agree=np.array_equal,
    )


def pairwise(_: Path) -> None:
    client()
    for n in (100, 300, 1000):
        X = draw(n * 256, 0).reshape(n, 256)
        local = {"local": partial(distance.pairwise, X)}
        compare(f"DTW, {n:,} series of 256", partial(distributed.pairwise, X), local)


if __name__ == "__main__":
    run(fit, groups, pairwise)
    client().shutdown()
