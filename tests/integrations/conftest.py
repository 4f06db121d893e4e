import pytest

from tests.support.broker import Broker, HomeAssistant


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as broker:
        yield broker


@pytest.fixture
def home(broker):
    with HomeAssistant(broker) as home:
        yield home
