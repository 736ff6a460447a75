# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def swap(distances: NDArray[Any] | None, medoids: NDArray[Any] | None, least_gain: float) -> Any: ...
