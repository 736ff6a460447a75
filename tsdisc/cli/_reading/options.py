"""What the user may say about a file. Whatever is left out is worked out from the file."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    column: Sequence[str] = ()
    expected: Sequence[str] = ()  # the data of a model, taken if the file has them all
    time: str | None = None
    no_time: bool = False
    by: str | None = None
    sort: bool = False
    separator: str | None = None
    decimal: str | None = None
    date_format: str | None = None
    missing: Sequence[str] = ()
    skip: int | None = None
    header: bool | None = None
    encoding: str | None = None
