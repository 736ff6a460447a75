# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def lagged_products(x: NDArray[Any] | None, y: NDArray[Any] | None, out: NDArray[Any] | None) -> Any: ...
