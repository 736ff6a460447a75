"""The whole `tsdisc FILE` process, less its fit, against `pandas.read_csv` on the same file.

The command may take twice as long as `read_csv`, so the target is 0.5x. `read_csv` is timed inside
a running Python and leaves dates as text; the command starts Python and parses them.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import harness
import numpy as np
import pandas as pd
import polars as pl

import tsdisc

N_ROWS = 10**7
METHOD = {"method": "equal_width", "n_levels": 3}  # a quick fit, so that its noise hides nothing


def levels(seed: int = 0) -> np.ndarray:
    rng = np.random.default_rng(seed)
    steps = np.repeat(rng.integers(3, size=N_ROWS // 1000), 1000)
    return np.round(steps + rng.normal(0, 0.05, N_ROWS), 5)


def race(case: str, frame: pl.DataFrame, separator: str = ",", decimal: str = ".") -> None:
    *axis, x = frame
    fit, _ = harness.best_time(lambda: tsdisc.discretize(x, time=(axis or [None])[0], **METHOD))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "series.csv")
        frame.write_csv(
            path, separator=separator, decimal_comma=decimal == ",", datetime_format="%F %T"
        )
        command = [sys.executable, "-m", "tsdisc", path, "--method=equal_width", "--levels=3"]
        ours, done = harness.best_time(lambda: subprocess.run(command, capture_output=True))
        theirs, read = harness.best_time(lambda: pd.read_csv(path, sep=separator, decimal=decimal))
    assert f"{len(read):,} samples".encode() in done.stdout, done.stderr
    ratio = theirs / (ours - fit)
    print(
        f"  {case:<30}{ratio:7.2f}x (target 0.5x{', MISSED' * (ratio < 0.5)})   "
        f"s: command {ours:.2f}, of which fit {fit:.2f}; read_csv {theirs:.2f}"
    )


def one_column(data: Path) -> None:
    race("values", pl.DataFrame({"value": levels()}))


def numbers(data: Path) -> None:
    frame = pl.DataFrame({"time": np.arange(N_ROWS) / 100, "value": levels()})
    race("seconds, values", frame)
    race("the same, decimal commas", frame, ";", ",")


def dates(data: Path) -> None:
    stamps = np.datetime64("2024-01-01", "ms") + 1000 * np.arange(N_ROWS)
    race("dates, values", pl.DataFrame({"time": stamps, "value": levels()}))


if __name__ == "__main__":
    harness.run(one_column, numbers, dates)
