"""A row of named numbers for each series."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tsdisc._optional import require
from tsdisc._typing import Array, Floats


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """NumPy and scikit-learn see `values`; `table["mean"]` is one column."""

    values: Floats  # (series, features)
    names: list[str]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, name: str) -> Floats:
        if name not in self.names:
            raise KeyError(f"no feature {name!r}; see .names, or .values for the array")
        return self.values[:, self.names.index(name)]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def to_pandas(self) -> Any:
        return require("pandas", "cli").DataFrame(self.values, columns=self.names)
