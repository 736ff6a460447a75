"""The shell examples of docs/cli.md run as they are written."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tsdisc

PACKAGE = Path(tsdisc.__file__).parent


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
def test_examples(tmp_path):
    manual = (Path(__file__).parents[1] / "docs" / "cli.md").read_text(encoding="utf-8")
    for name in ("ventilation.csv", "seattle.csv", "nile.csv"):
        shutil.copy(PACKAGE / "datasets" / name, tmp_path)
    command = f'tsdisc() {{ {shlex.quote(sys.executable)} -m tsdisc "$@"; }}\n'
    done = subprocess.run(
        ["sh", "-ec", command + "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL))],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    assert done.stderr.count("error:") == 1  # the ambiguous dates
    assert (tmp_path / "methods.png").exists()
