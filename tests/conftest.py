import os

import pytest
from hypothesis import settings

from bench.standin import StandIn
from tests.support import Writer

# Many tests start the real command, and each would otherwise compile all of it afresh.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def host():
    with StandIn() as server:
        yield server


@pytest.fixture
def writer(host, tmp_path):
    return Writer(host.environment(tmp_path / "home"))
