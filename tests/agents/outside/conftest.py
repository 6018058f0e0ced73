import json
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

import arena
from arena.config.roster import one_agent
from arena.games import find_game
from arena.model.experiment import Limits
from playing import play_one


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="session")
def c_bot(examples, tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    program = tmp_path_factory.mktemp("c") / "bot"
    subprocess.run(["cc", "-o", program, examples / "command" / "bot.c"], check=True)
    return program


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a user's file into the current folder, which is empty at first."""
    monkeypatch.chdir(tmp_path)

    def write(name, *texts):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(map(textwrap.dedent, texts)), encoding="utf-8")
        return name

    return write


@pytest.fixture
def ready():
    """Prepare an agent, and close it after the test."""
    agents = []

    def ready(agent, game="connect4", **limits):
        game = find_game(game)
        agents.append(one_agent(agent, game).prepared(game, Limits(**limits)))
        return agents[-1]

    yield ready
    for agent in agents:
        agent.close()


@pytest.fixture
def ask():
    """An agent's move in a position of a new game."""

    def ask(agent, moves="", seed=0, time_limit=None):
        position = arena.position(agent.game.name, moves)
        agent.start(seed, position.to_move)
        return agent.game.moves[agent.choose(position, time_limit).move]

    return ask


@pytest.fixture
def play():
    """One game's record, and the details of its faults."""

    def play(first, second, seed=0, opening="", **limits):
        position = arena.position(first.game.name, opening)
        record = play_one(position, [first, second], seed, **limits)
        return record, [fault["detail"] for fault in json.loads(record.fault_log or "[]")]

    return play
