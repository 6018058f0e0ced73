"""An agent that saves what it learns loses none of it, however many workers are asked for."""

import sys
from pathlib import Path

import pytest

import arena

COUNTING = """
    import atexit, os, time

    def load():
        return int(open("games.txt").read()) if os.path.exists("games.txt") else 0

    def save(games):
        time.sleep(0.05)  # for another copy to read the same count
        with open("games.txt", "w") as count:
            count.write(str(games))

    def begin():
        with open("all.log", "a+") as log:
            log.write("x")
"""
PLAYING = """
    def choose(position, context):
        global games
        if len(position.moves) < 2:
            begin()
            {}
        return position.legal_moves[0]
"""
AT_EXIT = "games = load()\natexit.register(lambda: save(games))"
LEARNERS = {
    "as_it_loads": ("games = load()", PLAYING.format("save(games + 1)")),
    "lazily": (PLAYING.format("save(load() + 1)"),),
    "at_exit": (AT_EXIT, PLAYING.format("games += 1")),
}
PROGRAM = """
    import sys
    games = load()
    for word, *rest in map(str.split, sys.stdin):
        if word == "game":
            print("ready reusable", flush=True)
        elif word == "start":
            begin()
            games += 1
        elif word == "legal":
            move = rest[0]
        elif word == "go":
            print("move", move, flush=True)
    save(games)
"""


def play(agent):
    config = {
        "game": "connect4",
        "seeds": 4,
        "openings": {"plies": 0},
        "agents": [agent, "RandomAI"],
    }
    return arena.run(config, "run", jobs=2, report=False, progress=False)


def counts():
    return int(Path("games.txt").read_text()), len(Path("all.log").read_text())


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("start", [None, 100])
def test_every_game_is_learnt_from(name, start, write, caplog):
    if start:
        write("games.txt", str(start))
    assert len(play(write(f"{name}_{start}.py", COUNTING, *LEARNERS[name])).games) == 8
    saved, played = counts()
    assert saved - (start or 0) == played >= 8
    assert f"{name}_{start} both reads and writes games.txt, so the run plays one" in caplog.text


def test_one_that_is_loaded_once_saves_as_the_run_ends(write):
    second = PLAYING.replace("< 2", "== 1").format("games += 1")  # its warm-up move is a first one
    play({"file": write("once.py", COUNTING, AT_EXIT, second), "load_once": True})
    saved, played = counts()
    assert saved == played >= 4


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a program's files are unseen")
def test_a_reusable_program_may_save_as_it_exits(write):
    play({"type": "command", "command": [sys.executable, write("program.py", COUNTING, PROGRAM)]})
    saved, played = counts()
    assert saved == played >= 8


def test_a_log_makes_no_learner(write, caplog):
    play(write("logs.py", COUNTING, PLAYING.format("pass")))
    assert len(Path("all.log").read_text()) >= 8 and "one game at a time" not in caplog.text


def test_a_ladder_remembers_that_a_version_learns(write, caplog):
    write("games.txt", "0")
    how = {"game": "connect4", "elo": 300, "jobs": 2, "report": False, "progress": False}
    how["set"] = ["openings.plies=1"]
    arena.ladder("ladder", write("kept.py", COUNTING, *LEARNERS["lazily"]) + ",name=old", **how)
    results = arena.ladder("ladder", "RandomAI", **how)
    assert "old both reads and writes games.txt" in caplog.text
    assert set(results.games["ending"]) == {"normal"}
