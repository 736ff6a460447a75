"""Draw the picture on the first page: `python ventilation_picture.py docs/ventilation.png`."""

import sys

import matplotlib.pyplot as plt
import numpy as np

import tsdisc

time, vibration = tsdisc.datasets.load_ventilation()
result = tsdisc.discretize(vibration, 3, time=time, names=["off", "low", "high"])

figure, ax = plt.subplots(figsize=(9, 2.6), layout="constrained")
result.plot(ax=ax)
ax.set(xlim=np.array(["2023-03-21", "2023-03-28"], "datetime64[s]"), ylabel="vibration")
ax.spines[["top", "right"]].set_visible(False)
figure.savefig(sys.argv[1], dpi=100)
