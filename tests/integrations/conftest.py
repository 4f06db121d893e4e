import pytest

from tests.support.broker import Broker, HomeAssistant
from tests.support.visit import record_visit


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as broker:
        yield broker


@pytest.fixture
def home(broker):
    with HomeAssistant(broker) as home:
        yield home


@pytest.fixture(scope="session")
def short_visit(tmp_path_factory):
    """The camera is blind for a second while the visitor stands."""
    return record_visit(tmp_path_factory.mktemp("visit") / "walk.tif", stay_s=3, blind_s=(4, 5))


@pytest.fixture(scope="session")
def long_visit(tmp_path_factory):
    return record_visit(tmp_path_factory.mktemp("visit") / "stay.tif", stay_s=60)
