"""An accident costs its own game, and no process outlives a run."""

import contextlib
import re
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import arena

ACCIDENTS = {
    "moves[0] = 7": ("illegal_move", "'7' is not a move"),
    "moves[0] = None": ("illegal_move", "'None' is not a move"),
    "raise KeyError('oops')": ("crash", "KeyError: 'oops'"),
    "sys.exit(4)": ("crash", "SystemExit: 4"),
    "(again := lambda f: f(f))(again)": ("crash", "RecursionError"),
    "print('last words'); os._exit(5)": ("crash", "last words\nits process exited with status 5"),
    "ctypes.string_at(0)": ("crash", "in choose"),
    "print('stuck'); sum(range(10**15))": ("timeout", "stuck\nno move within the limit of 1 s"),
}


def _sometimes(accident):
    return f"""
        import ctypes, os, sys, time
        def choose(position, context):
            moves = position.legal_moves
            if position.moves == (6,):
                {accident}
            return moves[0]
        """


def test_an_accident_ends_only_its_game(write, ready, play):
    write("mine.py", _sometimes("exec(open('accident').read())"))
    ours, theirs = ready("mine.py"), ready("StupidAI")
    for accident, (ending, words) in ACCIDENTS.items():
        write("accident", accident)
        record, (detail,) = play(theirs, ours, opening="6", time_limit=1)
        assert (record.ending, record.result) == (ending, "first")
        assert words in detail
        assert not re.search(r"host.main\.py\", line \d+, in", detail)  # no frame of ours
        assert play(theirs, ours)[0].ending == "normal"


def test_with_random_move_a_dead_agent_plays_on(write, ready, play):
    ours = ready(write("mine.py", _sometimes("os._exit(1)")))
    record, details = play(ready("StupidAI"), ours, opening="6", on_fault="random_move")
    assert (record.ending, len(details)) == ("normal", 1)
    assert record.moves.split()[3] == "0"


def test_memory_is_capped(write, ready, play):
    write("mine.py", _sometimes("hoard = b'x' * 400 * 2**20; time.sleep(5)"))
    ours, theirs = ready("mine.py", memory_limit=150 * 2**20), ready("StupidAI")
    record, (detail,) = play(theirs, ours, opening="6")
    assert record.ending == "crash"
    assert "more memory than the limit of 150 MB" in detail
    assert play(theirs, ours)[0].ending == "normal"


def test_a_failure_to_start_one_game_is_that_games_fault(write, ready, play):
    write("mine.py", "open('needed').close()", _sometimes("pass"))
    write("needed", "")
    ours = ready("mine.py")
    Path("needed").unlink()
    record, (detail,) = play(ours, ready("StupidAI"))
    assert (record.ending, record.result) == ("crash", "second")
    assert "FileNotFoundError" in detail


BREEDER = """
    import os, subprocess, sys
    NAP = "import time; time.sleep(120)"
    ORPHAN = f'''import subprocess as s, sys
    print(s.Popen([sys.executable, "-c", {NAP!r}], start_new_session=True, stdout=-3).pid)'''

    def choose(position, context):
        child = subprocess.Popen([sys.executable, "-c", NAP])
        pids = [os.getpid(), os.getppid(), child.pid]
        if sys.platform == "linux":
            pids.append(int(subprocess.check_output([sys.executable, "-c", ORPHAN])))
        with open("pids.new", "w") as file:
            print(*pids, file=file)
        os.replace("pids.new", "pids")
        return STUCK and sum(range(10**15))
    """


def _eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def _living(pids):
    living = []
    for pid in pids:
        with contextlib.suppress(psutil.NoSuchProcess):
            living += [pid] * (psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    return living


def _noted():
    assert _eventually(Path("pids").exists)
    return [int(pid) for pid in Path("pids").read_text().split()]


def test_what_an_agent_starts_ends_with_its_game(write, ready, ask):
    agent = ready(write("mine.py", "STUCK = 0", BREEDER))
    ask(agent)
    pids = _noted()
    assert _living(pids) == pids
    agent.finish(arena.position("connect4"), None)
    assert _eventually(lambda: not _living(pids))


@pytest.mark.parametrize("victims", [["main"], ["main", "worker"]])
def test_nothing_outlives_a_killed_run(victims, write):
    write("mine.py", "STUCK = 1", BREEDER)
    match = "match connect4 mine.py StupidAI --seeds 1 --jobs 1 --time-limit 120".split()  # noqa: SIM905
    with subprocess.Popen([sys.executable, "-m", "arena", *match]) as run:
        try:
            pids = _noted()
            worker = psutil.Process(pids[1]).parent()
            assert _living(pids) == pids
            if "worker" in victims:
                psutil.Process(run.pid).suspend()  # so that it starts no other worker
                worker.kill()
        finally:
            run.kill()
    assert _eventually(lambda: not _living([*pids, worker.pid]))


def test_a_full_column_names_on_fault(write, ready, play):
    ours = ready(write("mine.py", "def choose(position, context): return 0"))
    _, (detail,) = play(ours, ready("StupidAI"), opening="0 0 0 0 0 0")
    assert "`on_fault: random_move`" in detail


@pytest.mark.skipif(sys.platform == "win32", reason="has no fork")
def test_a_fork_that_comes_back_does_not_answer(write, ready, play):
    source = "import os\ndef choose(p, context): return p.legal_moves[0 if os.fork() else -1]"
    record, details = play(ready(write("mine.py", source)), ready("StupidAI"))
    assert (details, record.moves.split()[::2]) == ([], ["0"] * 4)


def test_a_slow_first_move_names_load_once_which_cures_it(write, ready, play):
    source = """
        import functools, time
        model = functools.cache(lambda: time.sleep(1.5))
        def choose(position, context): return model() or position.legal_moves[0]
    """
    _, (detail,) = play(ready(write("mine.py", source)), ready("StupidAI"), time_limit=1)
    assert "`load_once: true`" in detail
    ours = ready("mine.py,load_once=true")
    assert [play(ours, ready("StupidAI"), time_limit=1)[1] for _ in range(2)] == [[], []]


@pytest.mark.skipif(sys.platform == "win32", reason="cannot pause a process")
def test_a_resting_agent_is_paused_and_plays_again(write, ready, ask):
    source = (
        "import os\ndef choose(p, context): print(os.getpid(), file=open('pids', 'w')); return 3"
    )
    agent = ready(write("mine.py", source), memory_limit=2**30)
    ask(agent)
    agent.finish(arena.position("connect4"), None)
    agent.rest()
    (pid,) = _noted()
    assert _eventually(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
    assert (ask(agent), _noted()) == (3, [pid])


def test_an_agent_cannot_think_on_its_opponents_clock(write, ready, ask):
    ponders = """
        import subprocess, threading
        def think():
            while True: pass
        def choose(position, context):
            threading.Thread(target=think, daemon=True).start()
            subprocess.Popen(["sleep", "60"], start_new_session=True)
            return 3
    """
    agent = ready(write("mine.py", ponders))
    ask(agent)
    host, helper = psutil.Process(agent.program._guard.pid).children(recursive=True)
    deadline = time.monotonic() + 10
    while {host.status(), helper.status()} != {psutil.STATUS_STOPPED}:
        assert time.monotonic() < deadline
    assert agent.choose(arena.position("connect4", "3 3"), None).move == 3
