"""The bytes of a file. Mapping one costs far less than copying it into memory."""

import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np

from tsdisc._typing import Array

MOST_BYTES = 2 << 30
FEWEST_BYTES_MAPPED = 1 << 20
BYTES_SCANNED_AT_ONCE = 1 << 18


class Mapped(mmap.mmap):
    path: str


Content = bytes | Mapped


def content_of(path: str) -> Content:
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        size = 0 if path == "-" else os.fstat(file.fileno()).st_size  # a pipe has none
        if FEWEST_BYTES_MAPPED <= size <= MOST_BYTES:
            mapped = Mapped(file.fileno(), 0, access=mmap.ACCESS_READ)
            mapped.path = os.path.abspath(path)
            return mapped
        if size <= MOST_BYTES and len(content := file.read(size or MOST_BYTES + 1)) <= MOST_BYTES:
            return content
    raise ValueError(f"it is above the limit of {MOST_BYTES >> 30} GiB")


def for_polars(content: Content) -> bytes | str:
    return content.path if isinstance(content, Mapped) else content


def count(content: Content, character: str) -> int:
    return int(sum(np.count_nonzero(block == ord(character)) for block in _blocks(content)))


def is_ascii(content: Content) -> bool:
    return all(block.max() < 128 for block in _blocks(content))


def _blocks(content: Content) -> Iterator[Array]:
    codes, step = np.frombuffer(content, np.uint8), BYTES_SCANNED_AT_ONCE
    return (codes[start : start + step] for start in range(0, len(codes), step))
