# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def fill_columns(d: NDArray[Any] | None, sim: NDArray[Any] | None, split: NDArray[Any] | None, column: NDArray[Any] | None, right: NDArray[Any] | None, first: int, stop: int) -> Any: ...
