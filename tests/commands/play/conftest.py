import contextlib
import io
import subprocess
import sys

import pytest

import arena
from arena.commands.play.game import LiveGame
from arena.commands.play.players import Starts, read_sides, ready_players
from arena.commands.play.terminal import Console


class Terminal(io.StringIO):
    encoding = "utf-8"

    def isatty(self):
        return True


@pytest.fixture
def tty():
    return Terminal


@pytest.fixture
def live_game():
    """Seats two sides, given as on the command line; the first moves first."""
    with contextlib.ExitStack() as stack:

        def seat(game, first, second, moves="", *, seed=0, plies=0, analysts=False):
            openings = Starts(arena.position(game, moves), plies)
            sides = read_sides(openings.given.game, first, second)
            players = ready_players(sides, openings.of(seed), analysts=analysts)
            return stack.enter_context(LiveGame(stack.enter_context(players), openings, seed))

        yield seat


@pytest.fixture
def console():
    return Console(io.StringIO(), io.StringIO(), io.StringIO())


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs a command in this process, and returns its stdout and stderr."""
    from arena.commands.cli.app import app

    def run(*arguments, typed=""):
        capsys.readouterr()
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        app([str(argument) for argument in arguments], standalone_mode=False)
        return capsys.readouterr()

    return run


@pytest.fixture
def process():
    with contextlib.ExitStack() as stack:

        def start(*arguments, **options):
            line = [sys.executable, "-m", "arena", *arguments]
            started = stack.enter_context(subprocess.Popen(line, text=True, **options))
            stack.callback(started.kill)
            return started

        yield start


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    """Both baselines take the first free cell, so whoever starts wins with 1 2 3 4 5 6 7."""
    folder = tmp_path_factory.mktemp("run")
    config = {
        "game": "tictactoe",
        "openings": 0,
        "seeds": 4,
        "agents": {
            "Ours": {"type": "stupid", "sweep": {"order": ["left_to_right", "centre_first"]}}
        },
        "opponents": ["StupidAI", "RandomAI"],
    }
    arena.run(config, folder, jobs=1, progress=False)
    return folder
