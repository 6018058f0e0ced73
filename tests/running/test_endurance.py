"""However a run is broken off, the same command finishes it with the same games."""

import contextlib
import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")

GAMES = 8000
CONFIG = {"game": "connect4", "seeds": GAMES // 2, "agents": ["RandomAI", "StupidAI"]}


@pytest.fixture(scope="module")
def unbroken(play, tmp_path_factory):
    return play(CONFIG, tmp_path_factory.mktemp("unbroken"))


@pytest.fixture
def start(tmp_path):
    started = []

    def launch(config=CONFIG, **keywords):
        (tmp_path / "c.yaml").write_text(json.dumps(config))
        line = [sys.executable, "-m", "arena", "run", "c.yaml", "--out", "run", "--jobs", "2"]
        line += ["--no-report"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(psutil.Popen(line, cwd=tmp_path, **pipes, **keywords))
        return started[-1]

    yield launch
    for process in started:
        with contextlib.suppress(psutil.Error):
            process.kill()


def count(folder):
    try:
        with contextlib.closing(
            sqlite3.connect(f"file:{folder}/run.sqlite?mode=rw", uri=True)
        ) as db:
            return db.execute("SELECT count(*) FROM games").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def wait_until_gone(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(gone, processes)))


@pytest.mark.slow
def test_killed_again_and_again(start, stored, play, tmp_path):
    # Slow enough that a fast machine does not finish before its first games are stored.
    config = CONFIG | {"agents": ["RandomAI", {"M": {"type": "montecarlo", "playouts": 5000}}]}
    chance, folder, partial = random.Random(8), tmp_path / "run", 0
    for round_number in range(5):
        before, run = count(folder), start(config)
        wait_until(lambda run=run: run.poll() is not None or run.children())
        if round_number % 2:  # during play; otherwise while the run is still starting
            wait_until(
                lambda run=run, before=before: run.poll() is not None or count(folder) > before
            )
        time.sleep(chance.uniform(0, 0.15))
        if run.poll() is not None:
            break
        workers = run.children()
        run.send_signal(
            chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
        )
        run.communicate()
        wait_until_gone(workers)
        assert count(folder) >= before
        partial += 0 < count(folder) < GAMES
    assert partial >= 1
    assert start(config).wait() == 0
    pd.testing.assert_frame_equal(stored(folder), play(config, tmp_path / "unbroken"))


def test_a_dead_worker_is_replaced(start, stored, unbroken, tmp_path):
    run = start()
    wait_until(run.children)
    run.children()[0].kill()
    _, errors = run.communicate()
    assert (run.returncode, "a worker died" in errors) == (0, True)
    pd.testing.assert_frame_equal(stored(tmp_path / "run"), unbroken)


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_an_endless_search_ends_with_the_run(signal_name, start, tmp_path):
    agents = {"Endless": {"type": "minimax", "depth": "full"}, "RandomAI": None}
    run = start({"game": "connect4", "openings": 0, "agents": agents})
    assert "unlikely to finish" in run.stderr.readline()
    workers = run.children()
    wait_until(lambda: sum(workers[0].cpu_times()[:2]) > 1.2)
    run.send_signal(getattr(signal, signal_name))
    _, errors = run.communicate(timeout=60)
    wait_until_gone(workers)
    assert "Traceback" not in errors
    if signal_name == "SIGINT":
        assert (run.returncode, "The same command" in errors) == (130, True)


@pytest.mark.slow
def test_a_full_disk_is_explained_and_damages_nothing(start, stored, unbroken, tmp_path):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    assert start(CONFIG | {"seeds": 100}).wait() == 0
    run = start(preexec_fn=small_disk)
    _, errors = run.communicate()
    assert (run.returncode, "the disk is full" in errors, "Traceback" in errors) == (1, True, False)
    assert 200 <= count(tmp_path / "run") < GAMES
    assert start().wait() == 0
    pd.testing.assert_frame_equal(stored(tmp_path / "run"), unbroken)


NEVER_RETURNS = {
    "compiled": "def score(board, weights, info):\n    while board[0, 0] < 9: pass\n    return 0",
    "holding the GIL": "import itertools\ndef score(board, weights, info):\n"
    "    open(__file__ + '.called', 'w').close()\n    return sum(itertools.repeat(1))",
}


def _with_heuristic(source, folder):
    (folder / "mine.py").write_text(source)
    agent = {"type": "minimax", "heuristic": "mine.py:score", "move_order": "best_first"}
    return {"game": "connect4", "seeds": 1, "agents": {"Mine": agent, "RandomAI": None}}


@pytest.mark.parametrize("how", NEVER_RETURNS)
def test_a_heuristic_that_never_returns_is_named(how, start, tmp_path):
    impatient = "import arena.running.workers.watchdog as w; w.SECONDS_FOR_A_CALL = 1"
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(impatient)
    config = _with_heuristic(NEVER_RETURNS[how], tmp_path) | {"time_limit": 0.2}
    run = start(config, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    wait_until(run.children)
    workers = run.children()
    _, errors = run.communicate(timeout=120)
    assert run.returncode == 1
    assert re.search(r"error: .*mine\.py:score.* does not return", errors)
    wait_until_gone(workers)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, it lasts out its minute")
def test_a_stuck_worker_dies_with_its_run(start, tmp_path):
    run = start(_with_heuristic(NEVER_RETURNS["holding the GIL"], tmp_path))
    wait_until((tmp_path / "mine.py.called").exists)
    workers = run.children()
    run.kill()
    run.communicate(timeout=30)  # the workers hold its stderr open
    wait_until_gone(workers)
