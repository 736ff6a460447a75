"""What `discretize` spends outside its method, beside one NumPy pass (`x + 1`) over the values.

Reading resolves the container, its time axis and its holes. The result is the interval table and
the labels in the user's container. The text is the printed summary.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pandas as pd
import polars as pl

from tsdisc import Discretization, Discretizer

RUN_LENGTH = 50
GROUP_SIZE = 1000


def inputs(x: np.ndarray) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    rows = np.arange(len(x))
    stamps = np.datetime64("2024-01-01", "us") + 10**6 * rows
    yield "array", x, {}
    yield "float32, strided", np.repeat(x.astype(np.float32), 2)[::2], {}
    yield "1% missing", np.where(rows % 100 == 7, np.nan, x), {}
    yield "pandas, dates", pd.Series(x, stamps), {}
    yield "pandas, zone", pd.Series(x, stamps).tz_localize("UTC").tz_convert("Europe/Oslo"), {}
    yield "polars, dates", pl.DataFrame({"time": stamps, "x": x}), {}
    table = pl.DataFrame({"time": stamps, "x": x, "unit": rows // GROUP_SIZE}).cast({"unit": str})
    yield "pandas, by=", table.to_pandas(), {"by": "unit"}
    yield "polars, by=", table, {"by": "unit"}
    yield "list of 100 samples each", np.split(x, len(x) // 100), {}
    texts = pl.Series(["off", "low", "high"]).gather(x.round().astype(int))
    yield "pandas, text", texts.to_pandas(), {}
    yield "polars, text", texts, {}


def measure(name: str, x: Any, by: Any, one_pass: float) -> None:
    model = Discretizer(3, method="auto" if "text" in name else "equal_width")

    def read() -> Any:
        columns, series = model._learn(x, None, by)
        return columns, series, series.spans

    reading, (columns, series, _) = harness.best_time(read)
    labelling = model._fit(columns, series)._label(series)
    wrapping, _ = harness.best_time(lambda: Discretization(model, series, labelling).labels)
    printing, _ = harness.best_time(partial(str, Discretization(model, series, labelling)))
    times = "".join(f"{1e3 * t:10.3g}" for t in (reading, wrapping, printing))
    print(f"  {name:<26}{times}{(reading + wrapping) / one_pass:10.1f}", flush=True)


def sweep(n_samples: int) -> None:
    rng = np.random.default_rng(0)
    x = np.repeat(np.arange(n_samples // RUN_LENGTH) % 3, RUN_LENGTH) + rng.random(n_samples) / 4
    one_pass, _ = harness.best_time(lambda: x + 1)
    print(f"  {n_samples:,} samples; one pass takes {1e3 * one_pass:.3g} ms")
    print(f"  {'ms':<26}{'reading':>10}{'result':>10}{'text':>10}{'passes':>10}")
    for name, data, options in inputs(x):
        measure(name, data, options.get("by"), one_pass)


def small(data: Path) -> None:
    sweep(10**2)


def medium(data: Path) -> None:
    sweep(10**4)


def large(data: Path) -> None:
    sweep(10**7)


if __name__ == "__main__":
    harness.SECONDS_PER_CONTENDER = 0.05
    harness.run(small, medium, large)
