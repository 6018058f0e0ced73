"""A fifth game and a new agent type, installed the way docs/extending.md says."""

import re
from pathlib import Path

import pandas as pd
import pytest

GUIDE = Path(__file__).parents[2] / "docs" / "extending.md"

CONFIG = """
game: Take Away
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
