"""A fifth game and a new agent type, installed the way docs/extending.md says."""

import dataclasses
import re
import sys
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd
import pytest

import arena
from arena.agent import Options
from arena.games import Game, Position, find_game
from arena.games.perft import perft

GUIDE = Path(__file__).parents[1] / "docs" / "extending.md"

MATCH = ("match", "takeaway", "greedy", "StupidAI", "--no-report")
CONFIG = """
game: Take Away
openings: {plies: 0}
seeds: 10
agents:
  Exact: {type: minimax, depth: full, table: always, table_mb: 1, killers: true}
  Greedy: {type: greedy}
  Tree: {type: mcts, simulations: 50}
  Flat: {type: montecarlo, playouts: 50}
opponents: [RandomAI, StupidAI]
"""


@pytest.fixture
def site(tmp_path):
    """What `pip install` would leave of the guide's package."""
    folder = tmp_path / "site"
    (folder / "takeaway-1.0.dist-info").mkdir(parents=True)
    (source,) = re.findall(r"```python\n(# file: takeaway.py\n.*?)```", GUIDE.read_text(), re.S)
    (folder / "takeaway.py").write_text(source)
    (folder / "takeaway-1.0.dist-info" / "METADATA").write_text("Name: takeaway\nVersion: 1.0\n")
    (folder / "takeaway-1.0.dist-info" / "entry_points.txt").write_text(
        "[arena.games]\ntakeaway = takeaway:TAKEAWAY\nbroken = nowhere:GAME\n"
        "[arena.agents]\ngreedy = takeaway:Greedy\n"
    )
    return folder


def test_a_tournament_on_a_game_from_outside(site, command, tmp_path):
    (tmp_path / "fifth.yaml").write_text(CONFIG)
    done = command("run", "fifth.yaml", env={"PYTHONPATH": str(site)})
    assert done.returncode == 0, done.stderr
    assert "nowhere:GAME cannot be used" in done.stderr
    pairings = pd.read_csv(tmp_path / "results/fifth/pairings.csv")
    assert list(pairings.games) == [20] * 8
    # 10 is no multiple of 4, so whoever starts wins by force.
    assert list(pairings[pairings.agent == "Exact"].score_as_first) == [1, 1]


def test_edited_rules_are_compiled_again(site, command):
    def count():
        env = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
        return int(command("perft", "takeaway", 2, env=env).stdout)

    assert (count(), count()) == (9, 9)  # the second from the cache
    rules = site / "takeaway.py"
    rules.write_text(rules.read_text().replace("MOST = 3", "MOST = 2"))
    assert count() == 4


@pytest.mark.slow
def test_rules_follow_a_helper_in_another_module(site, command):
    rules = site / "takeaway.py"
    source = rules.read_text().replace("min(self.left, MOST)", "helper.most(self.left)")
    rules.write_text(source.replace("STONES = 10", "import helper\nSTONES = 10"))
    counts = []
    for most in (3, 2):
        helper = f"from arena.games import portable\nmost = portable(lambda n: min(n, {most}))"
        (site / "helper.py").write_text(helper)
        env = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
        counts.append(int(command("perft", "takeaway", 2, env=env).stdout))
    assert counts == [9, 4]


def take_away(most, **fields):
    class Row(NamedTuple):
        left: int

        def legal(self):
            return (1 << min(self.left, most)) - 1, 0

        def play(self, move):
            return Row(self.left - move - 1)

        def lost(self):
            return self.left == 0

        def cell(self, row, column):
            return 0

    usual = {"moves": tuple(range(most)), "max_plies": 10, "move_at": lambda row, column: None}
    return Game(name="t", title="Take", start=Row(10), shape=(1, 1), **usual | fields)


def test_games_from_one_factory_keep_their_own_rules():
    assert [perft(Position.parse(take_away(most)), 2) for most in (2, 3)] == [4, 9]


def test_a_move_may_have_a_comma():
    game = take_away(2, moves=("0,0", "0,1"))
    assert Position.parse(game, "0,1 0,0, 0,1").history == (1, 0, 1)


def test_a_wrong_max_plies_is_named(new_agent):
    game = dataclasses.replace(find_game("tictactoe"), max_plies=3)
    with pytest.raises(arena.InputError, match="goes on past its max_plies, which is 3"):
        perft(Position.parse(game), 6)
    with pytest.raises(arena.InputError, match="max_plies"):
        new_agent(game).choose(Position.parse(game, "1 2 3"), None)


def test_choices_may_be_numbers():
    class Levels(Options):
        level: Literal[-1, 1, 2] = 1

    assert [Levels(level=given).level for given in (2, "2", -1, 1)] == [2, 2, -1, 1]
    with pytest.raises(ValueError, match="unknown choice"):
        Levels(level="-2")


@pytest.mark.skipif(sys.platform == "win32", reason="has no fork")
def test_a_plug_in_that_forks_plays_each_game_once(site, command, tmp_path):
    rules = site / "takeaway.py"
    forking = "return Decision(position.legal[-1 if __import__('os').fork() else 0])  #"
    rules.write_text(rules.read_text().replace("return Decision(", forking))
    match = [*MATCH, "--seeds", 3, "--opening-plies", 0, "--out", "run", "--jobs", 1]
    assert command(*match, env={"PYTHONPATH": str(site)}).returncode == 0
    games = pd.read_csv(tmp_path / "run/games.csv")
    assert list(games.moves) == 3 * ["3 1 3 1 2", "1 3 1 3 1 1"]


def test_a_plug_in_may_have_attributes_of_its_own(site, command):
    rules = site / "takeaway.py"
    own = """
    def __init__(self, game, options):
        super().__init__(game, options)
        self.home = self.observed = self.progress = 3
    """
    rules.write_text(rules.read_text() + own)
    match = [*MATCH, "--seeds", 1, "--time-limit", 60]
    done = command(*match, env={"PYTHONPATH": str(site)})
    assert done.returncode == 0, done.stderr
    assert "crash" not in done.stdout


def test_a_plug_in_may_compile_the_rules_for_itself(site, command):
    rules = site / "takeaway.py"
    source = rules.read_text().replace("STONES = 10", "import numba\nSTONES = 10")
    compiled = "return Decision(numba.njit(lambda row: row.play(2).left - 6)(position.state))  #"
    rules.write_text(source.replace("return Decision(", compiled))
    done = command("analyse", "takeaway", "--agent", "greedy", env={"PYTHONPATH": str(site)})
    assert "move      2" in done.stdout, done.stderr


@pytest.mark.parametrize("name", ["othello", "Reversi"])
def test_a_plug_in_with_a_shipped_games_name_is_refused(name, site, command):
    rules = site / "takeaway.py"
    rules.write_text(rules.read_text().replace('name="takeaway"', f'name="{name}"'))
    match = ("match", name, "StupidAI", "greedy", "--opening-plies", 0, "--dry-run")
    done = command(*match, env={"PYTHONPATH": str(site)})
    assert done.stdout.startswith("Othello, ")
    assert f"takeaway:TAKEAWAY cannot be used: '{name}' names a shipped game" in done.stderr


def test_a_plug_ins_option_is_not_silently_taken_for_the_time_limit(site, command):
    rules = site / "takeaway.py"
    rules.write_text(rules.read_text().replace("modest: bool", "time_limit: bool"))
    done = command(
        "analyse", "ttt", "--agent", "greedy,time_limit=1", env={"PYTHONPATH": str(site)}
    )
    assert "time_limit: is a key of every agent" in done.stderr


def test_rules_that_numba_cannot_compile_still_get_openings(site, command, tmp_path):
    rules = site / "takeaway.py"
    unfit = "    def legal(self):\n        __import__('os')\n"
    rules.write_text(rules.read_text().replace("    def legal(self):\n", unfit))
    match = (
        "match",
        "takeaway",
        "RandomAI",
        "StupidAI",
        "--seeds",
        2,
        "--no-report",
        "--out",
        "run",
    )
    assert command(*match, env={"PYTHONPATH": str(site)}).returncode == 0
    assert pd.read_csv(tmp_path / "run/games.csv").opening.notna().all()
