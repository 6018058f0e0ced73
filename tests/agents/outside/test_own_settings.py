"""An agent's own time limit, and its log."""

import sys

import pytest

import arena
from arena.config.load import load_experiment

pytestmark = pytest.mark.usefixtures("blank_plots")

TALKER = """
    import sys
    print("loaded")
    def choose(position, context):
        print("ply", len(position.moves), "with", round(context.time_left), "s")
        print("and on stderr", file=sys.stderr)
        print("unfinished line ", end="")
        return position.legal_moves[0]
"""
PROGRAM = """
    import sys
    for line in sys.stdin:
        word, *rest = line.split()
        if word == "game":
            print("ready")
        elif word == "legal":
            legal = rest
        elif word == "go":
            print("thinking")
            print("hard", file=sys.stderr)
            print("move", legal[0])
"""


def run(agents, **settings):
    config = {
        "game": "tictactoe",
        "seeds": 1,
        "openings": 0,
        "agents": agents,
        "opponents": ["StupidAI"],
    }
    return arena.run(config | settings, "run", jobs=1, progress=False, report=False)


def test_each_agent_has_its_own_limit_and_log(write, tmp_path):
    agent = {"file": write("talker.py", TALKER), "log": True}
    program = {
        "type": "command",
        "command": [sys.executable, write("bot.py", PROGRAM)],
        "log": True,
    }
    agents = {"a/b": agent | {"time_limit": "1 min"}, "a?b": agent, "Bot": program}
    run(agents, time_limit=30)

    logs = {file.name[:3]: file.read_text() for file in (tmp_path / "run" / "logs").iterdir()}
    texts = [file.read_text() for file in (tmp_path / "run" / "logs").glob("a_b*")]
    assert sorted(("with 60 s" in text, "with 30 s" in text) for text in texts) == [
        (False, True),
        (True, False),
    ]
    # Both sides take the first free cell, so the first player wins at its fourth move.
    first, second = texts[0].split("== seed 0, as second player against StupidAI: lost ==\n")
    assert first.startswith("== seed 0, as first player against StupidAI: won ==\n")
    for part, moves in ((first, 4), (second, 3)):
        assert (part.count("and on stderr"), part.count("unfinished line")) == (moves, moves)
    assert (logs["Bot"].count("thinking"), logs["Bot"].count("hard")) == (7, 7)
    assert "move" not in logs["Bot"]


def test_an_agent_has_its_log_though_its_twin_has_none(write, tmp_path):
    agent = {"file": write("talker.py", TALKER)}
    run({"Quiet": agent, "Twin": agent | {"log": True}})
    assert (tmp_path / "run" / "logs" / "Twin.log").read_text().count("and on stderr") == 7


def test_a_limit_is_part_of_an_agent_and_a_log_is_not(write):
    agent = {"file": write("talker.py", TALKER)}
    agents = {
        "A": agent,
        "B": agent | {"log": True},
        "C": agent | {"sweep": {"time_limit": [1, 2]}},
    }
    specs = load_experiment({"game": "tictactoe", "agents": agents}).agents
    assert [spec.key == specs[0].key for spec in specs] == [True, True, False, False]
    assert [spec.time_limit for spec in specs] == [None, None, 1, 2]


def test_a_built_in_agent_loses_on_its_own_limit_alone(write):
    games = run({"Hurried": {"type": "random", "time_limit": 1e-9}}).games
    assert games[["ending", "plies", "result"]].to_numpy().tolist() == [
        ["timeout", 0, "second"],
        ["timeout", 1, "first"],
    ]


def test_a_users_file_is_not_taken_for_a_log(write):
    write("run/logs/A.log", "my notes")
    with pytest.raises(arena.InputError, match=r"did not write.*logs/A\.log"):
        run({"A": {"file": write("talker.py", TALKER), "log": True}})
