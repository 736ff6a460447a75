# Written by `python3 dev.py stubs`.
from typing import Any
from numpy.typing import NDArray
def cell_stops(elapsed: NDArray[Any] | None, step: float, lead: float, stops: NDArray[Any] | None) -> Any: ...
