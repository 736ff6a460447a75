# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def partition(values: NDArray[Any] | None, weights: NDArray[Any] | None, work: NDArray[Any] | None, choice: NDArray[Any] | None, edges: NDArray[Any] | None, cuts: NDArray[Any] | None, errors: NDArray[Any] | None) -> Any: ...
