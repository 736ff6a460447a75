"""The whole `tsdisc FILE` process, less its fit, against `pandas.read_csv` on the same file.

The command may take twice as long, so the target is 0.5x. `read_csv` is timed as a process of its
own, like the command, and inside a running Python. Both use every core. Only the command parses
the dates.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import harness
import numpy as np
import pandas as pd
import polars as pl

N_ROWS = 10**7
# A quick method, so that the noise in its time hides nothing. Like the command's, this fit is the
# first of its process.
FIT = """
import sys, time, polars, tsdisc._discretize
*axis, x = polars.read_parquet(sys.argv[1])
started = time.perf_counter()
tsdisc.discretize(x, 3, method="equal_width", time=axis[0] if axis else None, n_jobs=-1)
print(time.perf_counter() - started)
"""


def levels(n_rows: int = N_ROWS) -> np.ndarray:
    rng = np.random.default_rng(0)
    steps = np.repeat(rng.integers(3, size=n_rows // 1000 + 1), 1000)[:n_rows]
    return np.round(steps + rng.normal(0, 0.05, n_rows), 5)


def race(case: str, frame: pl.DataFrame, separator: str = ",", decimal: str = ".") -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "series.csv")
        frame.write_csv(
            path, separator=separator, decimal_comma=decimal == ",", datetime_format="%F %T"
        )
        frame.write_parquet(columns := Path(folder, "series.parquet"))
        fit = min(
            float(subprocess.check_output([sys.executable, "-c", FIT, columns])) for _ in "123"
        )
        command = [sys.executable, "-m", "tsdisc", path, "--method=equal_width", "--levels=3"]
        ours, done = harness.best_time(lambda: subprocess.run(command, capture_output=True))
        theirs, read = harness.best_time(lambda: pd.read_csv(path, sep=separator, decimal=decimal))
        script = (
            f"import pandas; pandas.read_csv({str(path)!r}, sep={separator!r}, decimal={decimal!r})"
        )
        process, _ = harness.best_time(
            lambda: subprocess.check_call([sys.executable, "-c", script])
        )
    assert f"{len(read):,} samples".encode() in done.stdout, done.stderr
    print(f"  {case}: the command {ours:.2f} s, of which the fit {fit:.2f} s")
    for name, seconds in {"as a process": process, "in a running Python": theirs}.items():
        ratio = seconds / (ours - fit)
        verdict = f" (target 0.5x{', MISSED' * (ratio < 0.5)})" * (len(frame) == N_ROWS)
        print(f"    read_csv {name:<22}{seconds:5.2f} s{ratio:7.2f}x{verdict}")


def one_column(data: Path) -> None:
    race("values", pl.DataFrame({"value": levels()}))


def numbers(data: Path) -> None:
    frame = pl.DataFrame({"time": np.arange(N_ROWS) / 100, "value": levels()})
    race("seconds, values", frame)
    race("the same, decimal commas", frame, ";", ",")


def dates(data: Path) -> None:
    stamps = np.datetime64("2024-01-01", "ms") + 1000 * np.arange(N_ROWS)
    race("dates, values", pl.DataFrame({"time": stamps, "value": levels()}))


def short_files(data: Path) -> None:
    """These show the time to start."""
    for n_rows in (10**2, 10**4):
        race(f"{n_rows:,} values", pl.DataFrame({"value": levels(n_rows)}))


if __name__ == "__main__":
    harness.run(one_column, numbers, dates, short_files)
