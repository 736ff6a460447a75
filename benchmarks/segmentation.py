"""Segmentation beside fastcpd, skchange, ruptures and rustures, and how often it is right."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import harness
import numpy as np

import tsdisc
from tsdisc import metrics
from tsdisc.segmentation import GMerg, OptMerg, SAXMerg, SMerg, StMerg

DISTANCES = ("kl", "mahalanobis", "bhattacharyya", "hellinger")
MERGING = (SMerg, StMerg, GMerg, OptMerg, SAXMerg)
N_TRIALS = 40


def steps(n: int, n_breaks: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Steps of 3 deviations, up or down, at random places; and those places."""
    rng = np.random.default_rng(seed)
    breaks = np.sort(rng.choice(np.arange(1, n), n_breaks, replace=False))
    levels = np.cumsum(rng.choice([-3.0, 3.0], n_breaks + 1))
    return levels.repeat(np.diff([0, *breaks, n])) + rng.normal(size=n), breaks


def same(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return np.array_equal(ours, theirs)


def penalised(_: Path) -> None:
    import fastcpd
    from skchange.detectors import FPOP

    def case(n: int, n_breaks: int) -> None:
        x, penalty = steps(n, n_breaks)[0], 3 * np.log(n)
        peers = {"FPOP": lambda: FPOP(penalty=penalty).fit(x[:, None]).predict(x[:, None])}
        if n / n_breaks <= 10**4:  # it prunes as PELT does, and takes minutes on longer segments
            peers["fastcpd"] = lambda: fastcpd.detect_mean(
                x, beta=penalty / 2, cost_adjustment="BIC", variance_estimation=np.eye(1),
                cp_only=True,
            ).cp_set  # fmt: skip
        harness.compare(
            f"{n:,} samples, {n_breaks} breaks",
            lambda: tsdisc.segment(x, cost="mean", penalty=penalty).breaks,
            peers,
            target=2,
            agree=same,
        )

    for n, n_breaks in [(10**6, 2000), (10**6, 3), (10**4, 20), (10**3, 3)]:
        case(n, n_breaks)


def counted(_: Path) -> None:
    from ruptures import KernelCPD

    def case(n_breaks: int, cost: str) -> None:
        x = steps(10**4, n_breaks)[0]
        harness.compare(
            f"20 segments, {n_breaks + 1} true, cost={cost!r}",
            lambda: tsdisc.segment(x, 20, cost=cost).breaks,
            {"KernelCPD": lambda: KernelCPD("linear", min_size=1).fit(x).predict(19)[:-1]},
            target=50,
            agree=same if cost == "mean" else None,
        )

    for n_breaks, cost in [(19, "mean"), (3, "mean"), (100, "mean"), (19, "auto")]:
        case(n_breaks, cost)


def greedy(_: Path) -> None:
    from rustures import Binseg, BottomUp

    def case(n: int, n_bins: int) -> None:
        x, size = steps(n, 9)[0], n // n_bins
        peers = {
            f"BottomUp {model}": lambda model=model: BottomUp(model, size, size).fit(x).predict(9)
            for model in ("l2", "normal")
        }
        ours = GMerg(10, n_bins=n_bins)
        name = f"GMerg, {n:,} samples, {n_bins} bins"
        harness.compare(name, lambda: ours.fit(x), peers, target=2, agree=None)
        harness.compare(
            "  through segment()", lambda: tsdisc.segment(x, method=ours), peers, agree=None
        )

    for n, n_bins in [(10**4, 200), (10**5, 200), (10**6, 200), (10**6, 10**4), (10**7, 200)]:
        case(n, n_bins)
    x = steps(10**5, 19)[0]
    harness.compare(
        "tree, 100,000 samples, 20 segments",
        lambda: tsdisc.segment(x, 20, method="tree", cost="mean").breaks,
        {"Binseg": lambda: Binseg("l2", 1, 1).fit(x).predict(19)[:-1]},
        target=2,
        agree=same,
    )


def large(_: Path) -> None:
    def show(case: str, call: Callable[[], object]) -> None:
        print(f"  {case:<44}{1e3 * harness.best_time(call)[0]:9.1f} ms", flush=True)

    x = steps(2 * 10**7, 5)[0]
    show("2e7 samples: x.sum()", x.sum)
    show("2e7 samples: x.std()", x.std)
    for method in MERGING:
        show(f"2e7 samples: {method.__name__}.fit", lambda method=method: method().fit(x))
    show("2e7 samples: segment(method='gmerg')", lambda: tsdisc.segment(x, method="gmerg"))
    show("OptMerg, 2,000 bins", lambda: OptMerg(n_bins=2000).fit(x[: 10**6]))
    for n in (10**5, 10**6):
        kinds = {"steps": steps(n, n // 500)[0], "walk": steps(n, 0)[0].cumsum()}
        kinds["walk"] -= np.linspace(0, kinds["walk"][-1], n)
        for kind, y in kinds.items():
            show(f"segment(x), {n:,} samples, {kind}", lambda y=y: tsdisc.segment(y))


def defaults(data: Path) -> None:
    scores = []
    for seed in range(10):
        x, truth = steps(10**5, 200, seed)
        scores.append(metrics.boundary_f1(truth, tsdisc.segment(x).breaks))
    print(f"  200 steps in 100,000 samples: F1 {np.mean(scores):.3f}, least {min(scores):.3f}")

    if not (data / "tcpd").exists():
        print(f"  no Turing series: put NAME.csv and annotations.json in {data / 'tcpd'}")
        return
    contenders: dict[str, Callable[[np.ndarray], object]] = {
        "segment(x)": lambda x: tsdisc.segment(x).breaks,
        "tree, standardised, penalty 3 ln n": lambda x: (
            tsdisc.segment(x / x.std(), method="tree", penalty=3 * np.log(len(x))).breaks
        ),
        "no break": lambda _: [],
    }
    for name, find in contenders.items():
        rows = [
            (metrics.cover(truth, b, len(x)), metrics.boundary_f1(truth, b, count_start=True))
            for x, truth in turing_series(data / "tcpd")
            for b in [find(x)]
        ]
        cover, f1 = np.mean(rows, axis=0)
        print(f"  {len(rows)} Turing series, {name:<36} cover {cover:.3f}  F1 {f1:.3f}")


def turing_series(folder: Path) -> Iterator[tuple[np.ndarray, dict[str, list[int]]]]:
    for name, truth in json.loads((folder / "annotations.json").read_text()).items():
        if not name.startswith(("quality_control", "run_log")):
            yield np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1, usecols=1), truth


def pieces(law: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """3 to 6 pieces in 10,000 samples, 2 to 5 units apart, with deviations from 0.5 to 1.5."""
    rng = np.random.default_rng(seed)
    k = rng.integers(3, 7)
    lengths = 500 + rng.multinomial(10_000 - 500 * k, rng.dirichlet(np.ones(k)))
    means = np.cumsum(rng.uniform(2, 5, k) * rng.choice([-1, 1], k))
    noise = rng.uniform(-(3**0.5), 3**0.5, 10_000) if law == "uniform" else rng.normal(size=10_000)
    x = means.repeat(lengths) + rng.uniform(0.5, 1.5, k).repeat(lengths) * noise
    if law == "outliers":
        for start in rng.integers(0, 10_000, 20):
            x[start : start + 3] += rng.choice([-30, 30])
    return x, lengths.cumsum()[:-1]


def merging(_: Path) -> None:
    def scores(method: type, distance: str, law: str) -> str:
        rows = []
        for x, truth in (pieces(law, seed) for seed in range(N_TRIALS)):
            found, told = (
                method(count, n_bins=100, distance=distance).fit(x).breaks_
                for count in (None, len(truth) + 1)
            )
            rows.append([
                metrics.merge_precision(truth, found, len(x), n_bins=100),
                metrics.merge_recall(truth, found, len(x), n_bins=100),
                *(metrics.boundary_f1(truth, breaks, margin=100) for breaks in (found, told)),
            ])  # fmt: skip
        return " ".join(f"{score:.2f}" for score in np.mean(rows, axis=0))

    print("  merge precision, merge recall, boundary F1 within a bin, and F1 given the count")
    laws = ("uniform", "gaussian", "outliers")
    print(f"  {'':<24}" + "".join(f"{law:<22}" for law in laws))
    for method in MERGING:
        for distance in DISTANCES if method is not SAXMerg else ["bhattacharyya"]:
            cells = "   ".join(scores(method, distance, law) for law in laws)
            print(f"  {method.__name__:<9}{distance:<15}{cells}", flush=True)


if __name__ == "__main__":
    harness.run(penalised, counted, greedy, large, defaults, merging)
