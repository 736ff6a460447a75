"""The model behind `discretize(shared=False)`."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tsdisc._discretize.discretizer import Discretizer
from tsdisc._discretize.misfits import warn_of_misfits
from tsdisc._estimator import Estimator, clone
from tsdisc._results.discretization import Labelling, SeparateDiscretizations
from tsdisc._series import Series
from tsdisc._threads import map_tasks
from tsdisc.hmm._columns import Columns


@dataclass(repr=False, eq=False)
class SeparateDiscretizers(Estimator):
    """A copy of `discretizer` for each of several series.

    Attributes:
        models_: The fitted `Discretizer` of each, by the key of its group or its place in the list.
    """

    discretizer: Discretizer

    def fit(self, X: Any, y: Any = None, *, time: Any = None, by: Any = None) -> Self:
        return self._fit(*self.discretizer._learn(X, time, by))

    def fit_apply(self, x: Any, *, time: Any = None, by: Any = None) -> SeparateDiscretizations:
        """Fit, and label the same data."""
        columns, series = self.discretizer._learn(x, time, by)
        return self._fit(columns, series)._discretize(series)

    def apply(self, x: Any, *, time: Any = None, by: Any = None) -> SeparateDiscretizations:
        """Label new data of the same series: groups by their keys, and a list in its order."""
        self._check_fitted()
        series = next(iter(self.models_.values()))._read(x, time, by)
        if not series.groups and series.keys != list(self.models_):
            raise ValueError(
                f"the model has levels of their own for {len(self.models_)} series: pass by= or a "
                "list of as many, or take one of them from models_"
            )
        for key in series.keys:
            if key not in self.models_:
                raise ValueError(f"the model has no levels for the group {key!r}")
        result = self._discretize(series)
        warn_of_misfits(series, result._labelling)
        return result

    def _fit(self, columns: Columns, series: Series) -> Self:
        keys = series.keys

        def fit_one(i: int) -> Discretizer:
            try:
                (part := series.part(i)).check_observed()
                model = clone(self.discretizer, n_jobs=1)._fit(columns, part)
            except ValueError as error:
                raise ValueError(f"series {keys[i]!r}: {error}") from None
            model.by_ = series.groups.names if series.groups else None
            return model

        models = map_tasks(fit_one, range(len(keys)), self.discretizer.n_jobs)
        self.models_, self.columns_ = dict(zip(keys, models, strict=True)), columns
        self.n_features_in_ = columns.width
        return self

    def _discretize(self, series: Series) -> SeparateDiscretizations:
        keys = series.keys

        def label_one(i: int) -> Labelling:
            own = self.models_[keys[i]]._label(series.part(i))
            return own._replace(misfit_stretches=own.misfit_stretches + series.offsets[i])

        parts = map_tasks(label_one, range(len(keys)), self.discretizer.n_jobs)
        labelling = Labelling(*map(np.concatenate, zip(*parts, strict=True)))
        return SeparateDiscretizations(self, series, labelling)
