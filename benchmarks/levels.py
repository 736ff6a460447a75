"""The default method of `discretize`, count of levels unknown, beside hmmlearn with BIC."""

import logging
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pandas as pd
from hmmlearn.hmm import GaussianHMM

import tsdisc
from tsdisc import datasets, metrics

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import level_cases
from level_cases import Case

SEEDS = (10, 11)  # not those on which constants were chosen
RECORDED = {
    "coriell/*": "log2ratio",
    "emg_myo/*": "log_rms",
    "ion_deepchannel/*": "current",
    "occupancy/*": "Light",
    "skab/valve*": "Flow",
    "smfret_simulated/*": "fret",
    "smfret_actr/*": "fret",
}
Method = Callable[[Case], Any]


def default(case: Case) -> Any:
    return tsdisc.discretize(case.values).labels


def given_count(case: Case) -> Any:
    return tsdisc.discretize(case.values, case.n_levels).labels


def sweep(values: Any, covariance_type: str = "diag", restarts: int = 3) -> Any:
    """What users do today: standardise, fit 1 to 8 states several times, and keep the best BIC."""
    table = pd.DataFrame(values).ffill().bfill().to_numpy()
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    best, labels = np.inf, None
    for n_states in range(1, 9):
        for seed in range(restarts):
            model = GaussianHMM(
                n_states, covariance_type, n_iter=30, random_state=seed, implementation="scaling"
            )
            try:
                if (bic := model.fit(table).bic(table)) < best:
                    best, labels = bic, model.predict(table)
            except ValueError:  # underflow, or a state without samples
                continue
    return labels


def report(title: str, cases: Iterable[Case], **methods: Method) -> None:
    """Means within each family, then over families."""
    cases = list(cases)
    for name, method in methods.items():
        rows = defaultdict(list)
        for case in cases:
            rows[case.family.split(",")[0]].append(scores_of(case, method(case)))
        table = pd.DataFrame({family: np.mean(row, axis=0) for family, row in rows.items()}).T
        error, ari, count = table.mean()
        lowest = ", ".join(f"{family} {x:.2f}" for family, x in table[1].nsmallest(6).items())
        print(f"  {title}, {name}: error {error:.3f}, ARI {ari:.3f}, right count {count:.0%}")
        print(f"      lowest ARI: {lowest}", flush=True)


def scores_of(case: Case, labels: Any) -> tuple[float, float, bool]:
    seen = pd.DataFrame(case.values).notna().any(axis=1).to_numpy()
    labels = labels[seen] + 1  # "no label" counts as one more
    is_right = len(np.unique(labels)) == case.n_levels
    if case.truth is None:
        return np.nan, np.nan, is_right
    pair = case.truth[seen], labels
    return 1 - metrics.matched_accuracy(*pair), metrics.adjusted_rand_index(*pair), is_right


def read(data: Path, pattern: str, column: str | None = None) -> Iterator[Case]:
    """A file without labels is known to hold two levels."""
    for file in sorted(data.glob(f"{pattern}.csv")):
        table = pd.read_csv(file).drop(columns="time", errors="ignore")
        truth = pd.factorize(table.pop("label"))[0] if "label" in table else None
        values = (table if column is None else table[column]).to_numpy(float)
        yield Case(file.parent.name, values, truth, 2 if truth is None else truth.max() + 1)


def generated(_: Path) -> None:
    for title, cases in {
        "used in tuning": level_cases.cases,
        "held out": level_cases.held_out_cases,
        "tables": level_cases.table_cases,
    }.items():
        report(title, (c for s in SEEDS for c in cases(s)), default=default, given=given_count)


def held_out_peer(_: Path) -> None:
    report("held out", level_cases.held_out_cases(SEEDS[0]), hmmlearn=lambda c: sweep(c.values))


def recorded(data: Path) -> None:
    cases = (case for item in RECORDED.items() for case in read(data, *item))
    report("recorded", cases, default=default, given=given_count)


def tables(data: Path) -> None:
    for folder in ("skab", "mocap", "actrectut"):
        report(
            folder,
            read(data, f"{folder}/*"),
            default=default,
            diagonal=lambda case: sweep(case.values, "diag", 2),
            full=lambda case: sweep(case.values, "full", 2),
        )


def calibration(_: Path) -> None:
    rows = []
    for case in (case for seed in SEEDS for case in level_cases.cases(seed)):
        if (result := tsdisc.discretize(case.values)).n_levels == case.n_levels:
            rows.append(np.column_stack([result.confidence, result.labels == case.truth]))
    table = pd.DataFrame(np.concatenate(rows), columns=["confidence", "right"])
    bands = pd.cut(table["confidence"], [0, 0.6, 0.8, 0.9, 0.99, 1])
    print(table.groupby(bands).mean().round(3).to_string())


def speed(_: Path) -> None:
    def series(n: int) -> Any:
        return datasets.enduring_states(n, 4, random_state=1).values

    x = series(1000)
    short = [datasets.enduring_states(1000, k, random_state=k).values for k in range(2, 8)]
    harness.compare(
        "1,000, against a sweep",
        lambda: [tsdisc.discretize(x) for x in short],
        {"hmmlearn": lambda: [sweep(x) for x in short]},
        target=30,
        agree=None,
    )

    long = series(10**6)
    model = GaussianHMM(4, implementation="scaling").fit(x[:, None])
    model.set_params(init_params="", n_iter=3, tol=-np.inf).monitor_.n_iter = 3
    model.monitor_.tol = -np.inf
    peers = {"hmmlearn": lambda: model.fit(long[:, None])}
    case = "10^6, against three iterations"
    harness.compare(case, lambda: tsdisc.discretize(long), peers, target=1, agree=None)

    longer = series(10**7)
    times = [harness.best_time(lambda x=x: tsdisc.discretize(x))[0] for x in (long, longer)]
    print(f"  10^7 samples take {times[1] / times[0]:.1f} times as long as 10^6")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    harness.run(generated, held_out_peer, recorded, tables, calibration, speed)
