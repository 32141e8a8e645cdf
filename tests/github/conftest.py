import sys

import pytest

from tests.support.actions import Origin
from tests.support.hub import Hub


@pytest.fixture
def origin(tmp_path, env):
    if sys.platform != "linux":
        pytest.skip("GitHub runs a container action only on Linux")
    return Origin.start(tmp_path, env)


@pytest.fixture
def hub(tmp_path, env):
    hub = Hub(tmp_path / "server", env)
    yield hub
    hub.close()
