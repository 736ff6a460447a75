"""`pytest -p without_extras` skips the tests that need an optional package that is not installed.

Wheels are tested this way, since some of those packages have no wheel for every platform.
"""

import re
from importlib.util import find_spec

import pytest

OPTIONAL = "bs4|dask|matplotlib|pandas|polars|pyarrow|sklearn|statsmodels|tqdm"


def pytest_ignore_collect(collection_path):
    """The command line turns a missing package into an exit status, so its tests go as a whole."""
    return (collection_path.name.startswith("test_cli") and not find_spec("polars")) or None


def skipped_if_lacking(report):
    if report.failed and (
        found := re.search(f"No module named '({OPTIONAL})", report.longreprtext)
    ):
        report.outcome, report.longrepr = "skipped", (report.nodeid, 0, f"needs {found[1]}")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return skipped_if_lacking((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return skipped_if_lacking((yield))
