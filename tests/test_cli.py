"""The commands, their outputs and their exit codes."""

import io
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tsdisc
from tsdisc.cli import _terminal, main

TRUTH = np.repeat([0, 1, 0, 1, 0], 40)
VALUES = np.round(5 * TRUTH + np.random.default_rng(0).normal(0, 0.2, 200), 3)
TIMES = pd.date_range("2024-01-01", periods=200, freq="10min")
FRAME = pd.DataFrame({"time": TIMES, "power": VALUES})
PACKAGE = Path(tsdisc.__file__).parent


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command beside in.csv, and gives what it wrote to standard output and error."""
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("in.csv", index=False)

    def run(line, code=0, stdin=None):
        if stdin is not None:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            found = main(line.split())
        except SystemExit as exit:
            found = exit.code
        written = capsys.readouterr()
        assert found == code, written.err
        return written

    return run


def table(written):
    return pd.read_csv(io.StringIO(written.out))


def start(*arguments, **pipes):
    env = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}
    return subprocess.Popen([sys.executable, "-m", "tsdisc", *arguments], env=env, **pipes)


def test_prints_levels_and_intervals_and_says_what_it_took(run):
    out, err = run("in.csv")
    assert out.startswith("2 levels and 5 intervals")
    assert "2024-01-01 06:40  2024-01-01 13:20" in out
    assert err == "tsdisc: 200 rows; axis 'time'; data 'power'\n"


def test_labels_on_standard_output_keep_the_order_of_the_file(run):
    labels = table(run("- --labels -", stdin=FRAME[:160][::-1].to_csv(index=False)))
    assert list(labels) == ["time", "power", "label", "confidence", "outlier"]
    assert labels["label"].tolist() == TRUTH[:160][::-1].tolist()
    assert labels["power"].tolist() == VALUES[:160][::-1].tolist()


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json"])
def test_formats(run, suffix):
    run(f"in.csv --labels l.{suffix} --intervals i.{suffix} --levels 2 --names off,on")
    labels, intervals = (getattr(pd, f"read_{suffix}")(f"{name}.{suffix}") for name in "li")
    assert labels["name"].tolist() == np.array(["off", "on"])[TRUTH].tolist()
    assert pd.to_datetime(intervals["start_time"]).tolist() == TIMES[::40].tolist()
    assert {*intervals["duration"]} == {pd.Timedelta("400min") if suffix == "parquet" else 24000}


def test_the_offset_comes_back(run):
    FRAME.assign(time=TIMES.tz_localize("Asia/Tokyo")).to_csv("in.csv", index=False)
    assert table(run("in.csv --intervals -"))["start_time"][0] == "2024-01-01 00:00:00+09:00"


def test_groups(run):
    both = pd.concat([FRAME.assign(unit="007"), FRAME.assign(unit="008", power=VALUES + 50)])
    both.sort_values("time", kind="stable").to_csv("in.csv", index=False)
    labels = table(run("in.csv --by unit --levels 4 --labels -"))["label"]
    assert labels.tolist() == np.column_stack([TRUTH, TRUTH + 2]).ravel().tolist()
    assert "007" in run("in.csv --by unit --separate --save-model m.json").out
    assert table(run("apply m.json in.csv --by unit --labels -"))["label"].tolist() == [
        *TRUTH.repeat(2)
    ]
    assert "--by" in run("apply m.json in.csv", 1).err
    assert "--separate" in run("stream m.json", 1).err


def test_text_stays_text(run):
    texts = np.array(["=1+1", "@a\x1b[2J"])[TRUTH]
    pd.DataFrame({"+seen": texts, "label": "-x"}).to_csv("in.csv", index=False)
    options = "in.csv --column +seen --by label --levels 2"
    labels = table(run(f"{options} --labels -"))
    assert list(labels)[:3] == ["label_input", "'+seen", "label"]
    assert labels.iloc[0, :2].tolist() == ["'-x", "'=1+1"]
    assert table(run(f"{options} --intervals -"))["name"][0] == "'=1+1"
    assert "\x1b" not in run(options).out


def test_apply_finds_the_models_column(run):
    run("in.csv --save-model m.json")
    FRAME.assign(other=1.5)[["other", "power"]].to_csv("wide.csv", index=False)
    FRAME.set_axis(["a", "b"], axis=1).assign(c=1.5).to_csv("renamed.csv", index=False)
    np.save("bare.npy", VALUES)
    for source in ("wide.csv", "renamed.csv --column b", "bare.npy"):
        assert table(run(f"apply m.json {source} --labels -"))["label"].tolist() == [*TRUTH]
    assert "pass --column" in run("apply m.json renamed.csv", 1).err
    FRAME.assign(power=VALUES + 1000).to_csv("far.csv", index=False)
    assert "warning: 200 of 200 samples are far" in run("apply m.json far.csv").err


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ("", "0.1\n5\n\n5.1\r\n0\n"),
        ("--lag 2", "power\n0.1\n5\nNA\n5.1\n0"),
        ("", "a;power\n1;0.1\n2;5\n3;\n4;5.1\n5;0\n"),
        ("", "".join(f"2024-01-01 10:00,{v}\n" for v in (0.1, 5, "nan", 5.1, 0))),
        ("--column 2", "1 0.1\n2  5\n3 nan\n4 5.1\n5 0\n"),
        ("--decimal ,", "0,1\n5\n\n5,1\n0\n"),
    ],
)
def test_stream(run, options, lines):
    run("in.csv --method hmm --levels 2 --save-model m.json")
    assert run(f"stream m.json {options}", stdin=lines).out.split() == list("01110")


def test_stream_of_a_table_and_of_categories(run):
    FRAME.assign(sky=np.array(["light rain", "sun"])[TRUTH]).to_csv("in.csv", index=False)
    run("in.csv --column power --column sky --levels 2 --save-model m.json")
    assert run("stream m.json", stdin="sky,power\nsun,5\nlight rain,0\n").out == "1\n0\n"
    assert "'sky' holds text" in run("in.csv --column sky --method kmeans", 1).err
    run("in.csv --column sky --levels 2 --save-model m.json")
    assert run("stream m.json", stdin="light rain\n").out == "0\n"


def test_stream_names_a_bad_line(run):
    run("in.csv --save-model m.json")
    out, err = run("stream m.json --lag 1", 1, stdin="0.1\n5\noops\n")
    assert (out, err) == ("0\n1\n", "tsdisc: error: line 3: 'oops' is not a number\n")
    assert "--decimal" in run("stream m.json", 1, stdin="0,1\n").err


def test_stream_answers_each_line_and_leaves_quietly_when_the_pipe_closes(run):
    run("in.csv --save-model m.json")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with start("stream", "m.json", bufsize=0, **pipes) as process:
        process.stdin.write(b"5\n")
        assert process.stdout.readline().strip() == b"1"
        process.stdout.close()
        process.stdin.write(b"5\n")
        assert (process.wait(), process.stderr.read()) == (141, b"")


def test_segment(run):
    assert run("segment in.csv").out.startswith("5 segments from 200 samples of power")
    assert table(run("segment in.csv --intervals -"))["start"].tolist() == [0, 40, 80, 120, 160]
    labels = table(run("segment in.csv --segments 5 --method tree --labels - --plot s.png"))
    assert list(labels) == ["time", "power", "label"]
    assert labels["label"].tolist() == np.arange(5).repeat(40).tolist()


def test_compare(run):
    rows = run("compare in.csv --methods auto,kmeans,equal_frequency").out.splitlines()
    assert rows[3].split()[:5] == ["kmeans", "2", "5", "40", "1"]
    assert float(rows[4].split()[4]) < 0.8
    FRAME.assign(twice=VALUES[::-1]).to_csv("in.csv", index=False)
    written = run("compare in.csv --methods hmm,kmeans --levels 2 --labels -")
    assert "left out kmeans" in written.err
    assert table(written)["hmm"].tolist() == [*TRUTH]


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("", 2, "required: FILE"),
        ("in.csv --levels 0", 2, "at least 1"),
        ("in.csv --encoding rot13", 2, "not an encoding"),
        ("gone.csv", 1, "gone.csv: No such file"),
        ("in.csv --column watts", 1, "no column 'watts', only 'time', 'power'"),
        ("in.csv --method magic", 1, "kmeans"),
        ("in.csv --min-duration soon", 1, "--min-duration must be"),
        ("in.csv --method kmeans --min-duration 3", 1, "does not take --min-duration"),
        ("in.csv --labels out.xlsx", 1, "must end in .csv"),
        ("in.csv --labels gone/out.csv", 1, "does not exist"),
        ("in.csv --labels ./in.csv", 1, "overwrite the input"),
        ("in.csv --save-model in.csv", 1, "overwrite the input"),
        ("in.csv --labels - --intervals -", 1, "the output of --labels"),
        ("in.csv --labels a.csv --intervals ./a.csv", 1, "the output of --labels"),
        ("in.csv --plot -", 1, "name of a file"),
        ("apply in.csv in.csv", 1, "not a tsdisc model"),
    ],
)
def test_mistakes(run, line, code, message):
    out, err = run(line, code)
    assert message in err
    assert (out, os.listdir()) == ("", ["in.csv"])


def test_no_other_name_of_the_input_is_written(run):
    os.link("in.csv", "same.csv")
    assert "overwrite the input" in run("in.csv --labels same.csv", 1).err


def test_a_failure_leaves_every_output_as_it_was(run):
    Path("labels.csv").write_text("old")
    Path("folder.csv").mkdir()
    run("in.csv --labels labels.csv --intervals folder.csv", 1)
    assert Path("labels.csv").read_text() == "old"
    assert sorted(os.listdir()) == ["folder.csv", "in.csv", "labels.csv"]


def test_progress_shows_on_a_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    monkeypatch.setattr(_terminal, "SECONDS_BEFORE_A_BAR", 0)
    screen.isatty = lambda: True
    with _terminal.progress("comparing", 3) as advance:
        advance()
        for _ in range(1000):
            time.sleep(0.01 * ("1/3" not in screen.getvalue()))
    assert "1/3" in screen.getvalue()
