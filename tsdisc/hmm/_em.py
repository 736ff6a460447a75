"""A whole model, and the EM loop that fits one."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tsdisc._typing import Ints
from tsdisc.hmm._chain import Chain
from tsdisc.hmm._emissions import Emissions
from tsdisc.hmm._problem import Counts, Problem


class Model(NamedTuple):
    chain: Chain
    emissions: Emissions
    duration: int = 1

    def problem(self, samples: Any, n_jobs: int = 1) -> Problem:
        startprob, transmat = self.chain.weights()
        options = self.duration, n_jobs, self.chain.independent
        return Problem(samples, self.emissions.kernel(), startprob, transmat, *options)

    def updated(self, counts: Counts, fixed: tuple[str, ...] = ()) -> "Model":
        emissions = self.emissions.updated(counts.emissions, fixed)
        return Model(self.chain.updated(counts, fixed), emissions, self.duration)

    def reordered(self, order: Ints) -> "Model":
        """State i becomes what state order[i] was. Of a posterior, only its estimate is kept."""
        chain = Chain(self.chain.startprob[order], self.chain.transmat[np.ix_(order, order)])
        return Model(chain, self.emissions.point_estimate().reordered(order), self.duration)


class Fit(NamedTuple):
    model: Model
    history: list[float]  # the objective at the start of each iteration
    converged: bool
    counts: Counts

    @property
    def merit(self) -> float:
        """The objective by which starts and counts of states are compared."""
        return self.history[-1] - self.model.emissions.owed_to_rounding(self.counts.emissions)


EStep = Callable[[Model], tuple[float, Counts]]


def run_em(
    e_step: EStep, model: Model, max_iter: int, tol: float | None, fixed: tuple[str, ...] = ()
) -> Fit:
    """Stops once an iteration gains less than `tol`."""
    history: list[float] = []
    for _ in range(max_iter):
        log_likelihood, counts = e_step(model)
        history.append(log_likelihood - model.chain.penalty() - model.emissions.penalty())
        model = model.updated(counts, fixed)
        if tol is not None and len(history) > 1 and history[-1] - history[-2] <= tol:
            return Fit(model, history, True, counts)
    return Fit(model, history, False, counts)
