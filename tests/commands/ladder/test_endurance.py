"""A kill, two commands at once or a full disk loses no version and no game."""

import contextlib
import random
import sqlite3
import subprocess
import sys
import time

import pytest

import arena

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")

BOT = """
def choose(position, context, skill):
    legal = position.legal_moves
    central = min(legal, key=lambda move: abs(move - 3))
    return central if context.rng.random() < skill else context.rng.choice(legal)
"""
AGENTS = [f"bot.py,options.skill={skill},name=s{skill}" for skill in (0.1, 0.3, 0.5)]
SAME = ["first", "second", "seed", "moves", "result"]


@pytest.fixture
def start(folder, write):
    write({"bot.py": BOT})
    started = []

    def launch(*agents, **keywords):
        line = [sys.executable, "-m", "arena", "ladder", folder, *agents, "--game", "connect4"]
        line += ["--elo", "40", "--no-report"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(line, **pipes, **keywords))
        return started[-1]

    yield launch
    for process in started:
        process.kill()
        process.communicate()


def stored_games(folder):
    address = f"file:{folder}/run.sqlite?mode=rw"
    with (
        contextlib.suppress(sqlite3.OperationalError),
        contextlib.closing(sqlite3.connect(address, uri=True)) as store,
    ):
        return store.execute("SELECT count(*) FROM games").fetchone()[0]
    return 0


@pytest.mark.slow
def test_killed_again_and_again_it_ends_with_the_same_games(start, add, folder, tmp_path):
    chance, counts = random.Random(1), [0]
    for moment in (0.9, 1.5, *(None for _ in range(4))):
        run = start(*AGENTS)
        while not moment and stored_games(folder) == counts[-1] and run.poll() is None:
            time.sleep(0.01)
        time.sleep(moment or chance.uniform(0, 0.3))
        run.kill()
        run.wait()
        counts.append(stored_games(folder))
    assert counts == sorted(counts) and counts[-1]
    time.sleep(1)  # after which the dead commands' scratch folders count as abandoned
    resumed, unbroken = add(elo=None), add(*AGENTS, elo=40, folder=tmp_path / "unbroken")
    assert resumed.games[SAME].equals(unbroken.games[SAME])
    assert stored_games(folder) == len(resumed.games) and not list(folder.glob(".scratch*"))


def test_commands_at_once_each_add_their_version_once(start, folder):
    runs = [start(agent) for agent in (*AGENTS[:2], AGENTS[0])]
    assert [run.wait() for run in runs] == [0, 0, 0], [run.stderr.read() for run in runs]
    results = arena.load(folder)
    assert sorted(results.ladder["agent"]) == ["s0.1", "s0.3"] and results.outcome != "unfinished"


def test_a_ladder_can_be_read_while_another_command_has_it(add, folder):
    from arena.model.store import locked

    before = add("RandomAI", "StupidAI")
    with locked(folder):
        assert add(elo=None).ladder.equals(before.ladder)


def test_a_full_disk_is_explained_and_damages_nothing(start, add, folder, write):
    import resource

    def with_room(size):
        run = start(
            *AGENTS, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        )
        errors = run.communicate()[1]
        assert (run.returncode, "disk is full" in errors, "Traceback" in errors) == (
            1,
            True,
            False,
        ), errors

    add("RandomAI")
    write({"bot.py": BOT + "#" * 600_000})
    with_room(500_000)  # for its file
    assert len(arena.load(folder).ladder) == 1
    write({"bot.py": BOT})
    with_room((folder / "run.sqlite").stat().st_size + 60_000)  # for its games
    assert stored_games(folder) and arena.load(folder).outcome == "unfinished"
    assert list(add(elo=None).steps["agent"]) == ["s0.1", "s0.3", "s0.5"]
