"""What scikit-learn's Pipeline expects of a transformer, without importing scikit-learn."""

import sys
from importlib import import_module
from typing import Any, Self

import numpy as np

from tsdisc._checks import check_choice
from tsdisc._estimator import Estimator
from tsdisc._series import Series, as_series
from tsdisc._typing import Array


class Transformer(Estimator):
    """Feature names and output containers, for any shape of input."""

    n_features_in_: int

    def fit(self, X: Any, y: Any = None) -> Self:
        raise NotImplementedError

    def transform(self, X: Any) -> Any:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X, y).transform(X)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        self._check_fitted()
        seen = getattr(self, "feature_names_in_", None)
        names = seen if input_features is None else input_features
        if names is None:
            names = [f"x{i}" for i in range(self.n_features_in_)]
        if seen is not None and list(names) != list(seen):
            raise ValueError("input_features is not equal to feature_names_in_")
        if len(names) != self.n_features_in_:
            raise ValueError(
                "input_features should have length equal to number of features "
                f"({self.n_features_in_}), got {len(names)}"
            )
        return np.array(self._names_out(list(names)), dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make `transform` return "pandas" or "polars" frames, or arrays ("default")."""
        if transform is not None:
            check_choice("transform", transform, ("default", "pandas", "polars"))
            # scikit-learn's clone carries an attribute of this name over.
            self._sklearn_output_config = {"transform": transform}
        return self

    def _names_out(self, names: list[str]) -> list[str]:
        return names

    def _in_container(self, output: Array, index: Any) -> Any:
        library = getattr(self, "_sklearn_output_config", {}).get("transform")
        if library is None and "sklearn" in sys.modules:
            library = sys.modules["sklearn"].get_config()["transform_output"]
        if library in (None, "default"):
            return output
        table, names = output.reshape(len(output), -1), list(self.get_feature_names_out())
        if library == "pandas":
            return import_module(library).DataFrame(table, index=index, columns=names)
        return import_module(library).DataFrame(table, schema=names, orient="row")


class SeriesTransformer(Transformer):
    """Takes (time,), (time, variables) or a list of those, and gives a row for each sample."""

    def fit(self, X: Any, y: Any = None) -> Self:
        series = as_series(X, name="X")
        self._fit(series)
        self._note_columns(series)
        return self

    def transform(self, X: Any) -> Any:
        series = self._like_training(X)
        return self._output(series, self._transform(series))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return super().fit_transform(as_series(X, name="X"))

    def _fit(self, series: Series) -> None:
        """Check the options and learn from the data."""

    def _transform(self, series: Series) -> Array:
        """An array of (time, outputs), in the order of `series.values`."""
        raise NotImplementedError

    def _note_columns(self, series: Series) -> None:
        self.n_features_in_ = series.n_variables
        vars(self).pop("feature_names_in_", None)
        if _has_column_names(series):
            self.feature_names_in_ = np.array(series.names, dtype=object)

    def _like_training(self, X: Any) -> Series:
        self._check_fitted()
        series = as_series(X, name="X")
        self._check_width(series.n_variables)
        seen = getattr(self, "feature_names_in_", None)
        if seen is not None and _has_column_names(series) and series.names != list(seen):
            raise ValueError(f"X has the columns {series.names}, but fit saw {list(seen)}")
        return series

    def _output(self, series: Series, table: Array) -> Any:
        output = in_user_shape(series, table)
        if series.is_list:
            return list(map(self._in_container, output, series.indexes))
        return self._in_container(output, series.indexes[0])


def in_user_shape(series: Series, table: Array) -> Any:
    """(time, outputs) in the user's order and sequences; 1-D if the input was and it can be."""
    return series.to_user(table if series.is_table or table.shape[1] > 1 else table[:, 0])


def _has_column_names(series: Series) -> bool:
    return series.is_table and all(isinstance(name, str) for name in series.names or [None])
