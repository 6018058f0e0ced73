import csv
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import arena
from arena.config.roster import one_agent
from arena.games import all_games, find_game

settings.register_profile("arena", derandomize=True, deadline=None, database=None)
settings.load_profile("arena")


@pytest.fixture(params=list(all_games()))
def game(request):
    """Each registered game in turn."""
    return find_game(request.param)


@pytest.fixture(scope="session")
def reference_rows():
    def read(name):
        with (Path(__file__).parent / "data" / name).open(newline="") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture(scope="session")
def new_agent():
    def make(game, seed=0, **options):
        game = find_game(game) if isinstance(game, str) else game
        agent = one_agent({"type": "minimax", **options}, game).prepared(game)
        agent.start(seed, 1)
        return agent

    return make


@pytest.fixture(scope="session")
def random_game():
    def play(game, seed):
        """Every position of a random game, the last included."""
        chance, line = random.Random(seed), [arena.position(game.name)]
        while not line[-1].is_over:
            line.append(line[-1].play(chance.choice(line[-1].legal_moves)))
        return line

    return play


@pytest.fixture
def command(tmp_path):
    """Run `arena ...` as a process of its own, in an empty folder."""

    def run(*arguments, env=None, **keywords):
        return subprocess.run(
            [sys.executable, "-P", "-m", "arena", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            **keywords,
        )

    return run
