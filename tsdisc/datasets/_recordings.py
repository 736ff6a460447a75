"""The recordings that ship with the package. CREDITS.txt gives their sources and licences."""

from importlib.resources import files
from typing import NamedTuple

import numpy as np

from tsdisc._checks import check_count
from tsdisc._typing import Array, Floats

SEATTLE_VARIABLES = ("precipitation", "temp_max", "temp_min", "wind")


class Recording(NamedTuple):
    time: Array
    values: Floats


def load_ventilation(unit: int = 0) -> Recording:
    """A month of vibration, every 10 minutes. Unit 0 runs at three levels and unit 1 at two.

    Recorded by Soundsensing and published in the package skchange, under the BSD 3-Clause licence.
    """
    name = ("ventilation.csv", "ventilation_unit1.csv")[check_count("unit", unit, least=0, most=1)]
    return _load(name, "datetime64[s]")


def load_nile() -> Recording:
    """The Nile's yearly flow from 1871 to 1970, which drops once. `time` holds the years."""
    return _load("nile.csv", "int64")


def load_seattle() -> Recording:
    """NOAA's daily weather for Seattle, 2012 to 2015, with the columns `SEATTLE_VARIABLES`."""
    return _load("seattle.csv", "datetime64[D]", (len(SEATTLE_VARIABLES),))


def _load(name: str, time_type: str, shape: tuple[int, ...] = ()) -> Recording:
    row = np.dtype([("time", time_type), ("values", np.float64, shape)])
    with (files("tsdisc.datasets") / name).open(encoding="utf-8") as file:
        columns = range(1 + max(shape, default=1))
        table = np.loadtxt(file, row, delimiter=",", skiprows=1, usecols=columns)
    return Recording(table["time"].copy(), table["values"].copy())
