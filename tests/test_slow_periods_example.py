import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd

SCRIPT = Path(__file__).parents[1] / "docs" / "examples" / "slow_periods.py"


def test_the_example_lists_the_jams(tmp_path, monkeypatch, capsys):
    time = pd.date_range("2024-05-06", periods=900, freq="5min")
    speed = pd.Series(np.random.default_rng(0).normal(65, 3, 900).round(), time)
    speed["2024-05-06 08:00":"2024-05-06 08:55"] -= 40
    speed["2024-05-08 17:30":"2024-05-08 17:45"] -= 30
    speed.drop(time[300:500]).to_csv(tmp_path / "speed.csv")
    monkeypatch.setattr(sys, "argv", [str(SCRIPT), str(tmp_path / "speed.csv")])
    runpy.run_path(str(SCRIPT))
    heading, *periods = capsys.readouterr().out.splitlines()
    assert heading.startswith("2 slow of 6 intervals")
    assert [line[:25] for line in periods] == [
        "2024-05-06 08:00 to 09:00",
        "2024-05-08 17:30 to 17:50",
    ]
