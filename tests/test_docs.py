"""Every ```python block of the manual runs, page by page, in an empty folder."""

import re
import runpy
import sys
import textwrap
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page):
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        above = "\n" * text.count("\n", 0, block.start(2))  # so that errors name the page's line
        exec(compile(above + textwrap.dedent(block[2]), page, "exec"), namespace)


def test_the_first_picture_can_be_drawn(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", "picture.png"])
    runpy.run_path(str(ROOT / "docs/examples/ventilation_picture.py"))
    assert plt.imread("picture.png").shape == plt.imread(ROOT / "docs/ventilation.png").shape
