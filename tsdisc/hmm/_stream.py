"""Labels for samples as they arrive."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tsdisc import _kernels
from tsdisc._checks import check_count
from tsdisc._series import Series
from tsdisc._series.symbols import Codes
from tsdisc._typing import Floats, Ints
from tsdisc.hmm._columns import Columns, is_no_count
from tsdisc.hmm._em import Model
from tsdisc.hmm._misfit import misfit_limit
from tsdisc.hmm._problem import as_samples, log

MOST_REMEMBERED = 10**7
CELLS_IN_A_CALL = 2**22


def new_filter(model: Model, lag: int = 0, patience: int = 0) -> tuple[Any, Floats]:
    """The kernel's filter, and the array from which it takes a single sample."""
    startprob, transmat = model.chain.weights()
    if (lag + 1) * len(startprob) * model.duration > MOST_REMEMBERED:
        raise ValueError(
            f"(lag + 1) x states x min_duration is above the limit of {MOST_REMEMBERED}"
        )
    stays, emission, core = transmat.diagonal(), model.emissions.kernel(), model.emissions.core()
    sample = np.zeros((1, core.width))
    kernel = _kernels.hmm.Filter(
        emission,
        emission if core is model.emissions else core.kernel(),
        log(startprob),
        log(stays),
        transmat if model.duration == 1 else transmat - np.diag(stays),
        core.log_peaks(),
        misfit_limit(core.width),
        patience,
        model.duration,
        lag,
        as_samples(sample),
        np.zeros,
    )
    return kernel, sample


def push_all(kernel: Any, values: Floats, probabilities: Floats | None = None) -> Ints:
    """The label that falls due with each row of `values`."""
    samples, labels = as_samples(values), np.empty(len(values), np.int64)
    length = max(1, CELLS_IN_A_CALL // kernel.n_remembered)
    for start in range(0, len(values), length):
        rows = slice(start, start + length)
        kernel.push(
            samples, start, labels[rows], None if probabilities is None else probabilities[rows]
        )
    return labels


class Stream:
    """The most probable state of each sample, given the samples up to `lag` after it.

    Memory is constant, and blocks of any size give the same labels. A sample that is far from
    every state is a misfit: `fits` turns false, and its label is -1 once more than `patience` of
    them have come in a row. Use a stream from one thread at a time.
    """

    def __init__(
        self, model: Model, columns: Columns, read: Callable[[Any], Series], lag: int, patience: int
    ) -> None:
        self.lag = check_count("lag", lag, least=0)
        self._filter, sample = new_filter(
            model, self.lag, check_count("patience", patience, least=0)
        )
        self._row, self._columns, self._read = sample[0], columns, read
        self._codes = {column: Codes(symbols) for column, symbols in columns.symbols}
        self._is_numeric = columns.n_numbers == columns.width
        self._takes_floats = self._is_numeric and columns.width == 1 and not lag

    def update(self, value: Any) -> Any:
        """One sample gives one label, and a block gives an array of them.

        With a lag, the labels are those of earlier samples: the first `lag` samples give None, or
        leave the array shorter. `flush` gives the rest.
        """
        if self._takes_floats and isinstance(value, float):
            return self._filter.push_value(value)
        if not self._take_sample(value):
            return self._push_block(value)
        label = self._filter.push_sample()
        return label if self._filter.n_seen > self.lag else None

    def flush(self) -> Ints:
        """The labels, as they stand, of the last `lag` samples. The stream can go on."""
        waiting = range(max(0, self.n_seen - self.lag), self.n_seen)
        return np.array([self._filter.label(position) for position in waiting], np.int64)

    @property
    def probabilities(self) -> Floats:
        """Of each state, at the latest sample."""
        return age_shares(self._filter).sum(axis=1)

    @property
    def fits(self) -> bool:
        """Whether the latest sample that was not missing fits some state."""
        return bool(self._filter.misfit_run == 0)

    @property
    def n_seen(self) -> int:
        return int(self._filter.n_seen)

    @property
    def n_misfits(self) -> int:
        return int(self._filter.n_misfits)

    def _take_sample(self, value: Any) -> bool:
        """Put `value` where the kernel reads it. False if it is a block."""
        columns = self._columns
        if isinstance(value, dict) or (
            columns.width > 1 and hasattr(value, "iloc") and value.ndim == 1
        ):
            value = [_entry(value, name) for name in columns.names or range(columns.width)]
        elif columns.width == 1:
            if hasattr(value, "__len__") and not isinstance(value, str | bytes) and np.ndim(value):
                return False
            value = (value,)
        elif np.ndim(value) != 1:
            return False
        if len(value) != columns.width:
            raise ValueError(f"a sample must have {columns.width} values, not {len(value)}")
        if self._is_numeric:
            self._row[:] = value
            return True
        for place, column in enumerate(columns.order):
            entry = value[column]
            self._row[place] = self._codes[column][entry] if column in self._codes else entry
            if column in columns.counts and is_no_count(self._row[place]):
                raise columns.no_count(self._row[place], column, self.n_seen)
        return True

    def _push_block(self, block: Any) -> Ints:
        if len(block) == 0:
            return np.empty(0, np.int64)
        n_waiting = max(0, self.lag - self.n_seen)
        return push_all(self._filter, self._read(block).values)[n_waiting:]


def _entry(row: Any, name: Any) -> Any:
    if name not in row:
        raise ValueError(f"the sample lacks the column {name!r}")
    return row[name]


def age_shares(kernel: Any) -> Floats:
    """The filter's probability of each (state, age of its run)."""
    if kernel.n_seen == 0:
        raise ValueError("the stream has seen no sample yet")
    shares = np.exp(kernel.log_belief())
    return np.asarray(shares / shares.sum())
