"""Example recordings, and generators that return their truth."""

from tsdisc.datasets._generators import Generated, enduring_states, random_walk, white_noise
from tsdisc.datasets._recordings import (
    SEATTLE_VARIABLES,
    Recording,
    load_nile,
    load_seattle,
    load_ventilation,
)

__all__ = [
    "SEATTLE_VARIABLES",
    "Generated",
    "Recording",
    "enduring_states",
    "load_nile",
    "load_seattle",
    "load_ventilation",
    "random_walk",
    "white_noise",
]
