"""List the slow periods in a record of traffic speed.

    python docs/examples/slow_periods.py speed.csv

The file has a header, time stamps in its first column and speeds in its second.
"""

import argparse

import pandas as pd

import tsdisc

parser = argparse.ArgumentParser(description="List the slow periods in a record of traffic speed.")
parser.add_argument("file", help="CSV with time stamps and speeds")
parser.add_argument("--below", type=float, default=0.85, help="share of the median speed")
arguments = parser.parse_args()

speed = pd.read_csv(arguments.file, index_col=0, parse_dates=True).iloc[:, 0]
# A jam of a few samples is what we are looking for, so nothing is clipped as an outlier.
intervals = tsdisc.segment(speed, cost="mean").to_pandas()
slow = intervals[intervals["mean"] < arguments.below * speed.median()]

print(f"{len(slow)} slow of {len(intervals)} intervals; the median speed is {speed.median():g}")
for row in slow.itertuples():
    print(
        f"{row.start_time:%Y-%m-%d %H:%M} to {row.stop_time:%H:%M}  "
        f"speed {row.mean:5.1f}  unusualness {row.unusualness:4.1f}"
    )
