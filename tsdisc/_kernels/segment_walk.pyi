# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def walk(band: NDArray[Any] | None, firsts: NDArray[Any] | None, shares: NDArray[Any] | None, following: NDArray[Any] | None, n_steps: int) -> Any: ...
