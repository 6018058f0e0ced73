import pytest


@pytest.fixture
def solver(new_agent):
    return lambda game, **options: new_agent(game, type="solver", **options)
