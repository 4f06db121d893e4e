import pytest

from tests.scenarios.scenes import SCENES
from tests.support.physics import impossibilities


@pytest.mark.parametrize("name", SCENES)
def test_a_scenario_could_happen(name):
    assert list(impossibilities(SCENES[name]())) == []
