"""`pytest -p without_extras` skips the tests that need an optional package that is not installed.

Wheels are tested this way, since some of those packages have no wheel for every platform.
"""

import re

import pytest

OPTIONAL = "bs4|matplotlib|pandas|polars|pyarrow|sklearn|statsmodels|tqdm"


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
