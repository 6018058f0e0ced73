import csv
from pathlib import Path

import pytest

from arena.agent import OptionContext, agent_type
from arena.games import find_game


@pytest.fixture
def solver():
    def build(game, **options):
        kind, rules = agent_type("solver"), find_game(game)
        agent = kind(rules, kind.options_model.read(options, OptionContext(rules, Path())))
        agent.prepare()
        agent.start(0, 1)
        return agent

    return build


@pytest.fixture
def reference():
    def read(name):
        with (Path(__file__).parent.parent / "data" / name).open(newline="") as file:
            return list(csv.DictReader(file))

    return read
