# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def contrast(values: NDArray[Any] | None, labels: NDArray[Any] | None, starts: NDArray[Any] | None, first: Any, second: Any, floor: float, work: NDArray[Any] | None, marks: NDArray[Any] | None) -> Any: ...
