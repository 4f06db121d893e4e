import numpy as np
import pytest


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture(params=[(24, 32), (37, 64), (30, 131), (144, 192)], ids=str)
def shape(request):
    """Rows of less than a word of bits, of whole words, and of words and a rest."""
    return request.param
