import pytest

from tests.database.conftest import cluster  # noqa: F401
from tests.migrations.server import Server


@pytest.fixture(scope="module")
def server(cluster):  # noqa: F811
    with Server(cluster) as running:
        yield running
