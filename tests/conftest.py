import pytest
from hypothesis import settings

from tsdisc import _kernels

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(params=_kernels.runnable_levels())
def cpu_level(request):
    """Runs the test once on each kernel build that this machine can run."""
    before = _kernels.level
    _kernels.use(request.param)
    yield request.param
    _kernels.use(before)
