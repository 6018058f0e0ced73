import os
import py_compile
import threading
from pathlib import Path

import pytest

import arena
from arena.agent import Fault


def test_the_example_plays_every_game(game, examples, ready, play, random_game):
    ours = ready(str(examples / "python" / "careful.py"), game.name)
    # It tries every reply to every move, which takes long on an empty Gomoku board.
    opening = str(random_game(game, 0)[-4]) if game.name == "gomoku" else ""
    record, _ = play(ours, ready("RandomAI", game.name), opening=opening)
    assert record.ending == "normal"
    assert arena.position(game.name, record.moves).is_over


def test_a_class_is_built_for_each_game_with_its_options(write, ready, ask):
    write(
        "mine.py",
        """
        from dataclasses import dataclass

        @dataclass
        class Counter:
            columns: list

            def choose(self, position, context):
                return self.columns.pop()

        def other(position, context, column=0):
            return column
        """,
    )
    agent = ready({"file": "mine.py", "options": {"columns": [2, 5]}})
    assert ask(agent) == 5
    assert agent.choose(arena.position("connect4", "5 0"), None).move == 2
    assert ask(agent) == 5
    assert ask(ready({"file": "mine.py:other", "options": {"column": 6}})) == 6


def test_nothing_leaks_between_games_in_one_process(write, ready, play):
    write("helper.py", "calls = []")
    write("tools/deep.py", "calls = []")
    write(
        "mine.py",
        """
        import os, random, sys
        import numpy as np
        import helper
        from tools import deep

        SALT, calls = random.randrange(7), []

        def choose(position, context):
            with open("pids", "a") as file:
                print(os.getpid(), len(sys.path), file=file)
            for seen in (calls, helper.calls, deep.calls):
                seen.append(0)
                assert len(seen) == len(position.moves) // 2 + 1
            luck = SALT + random.randrange(7) + np.random.randint(7) + context.rng.integers(7)
            return position.legal_moves[luck % len(position.legal_moves)]

        sys.path.append("somewhere")
        """,
    )
    ours, theirs = ready("mine.py"), ready("StupidAI")
    records = [play(ours, theirs, seed)[0] for seed in (0, 1, 2, 0)]
    assert {record.ending for record in records} == {"normal"}
    assert records[0].moves == records[3].moves
    assert len({record.moves for record in records}) == 3
    assert len(set(Path("pids").read_text().splitlines())) == 1
    assert play(ready("mine.py"), theirs, 2)[0].moves == records[2].moves


def test_files_beside_the_agent_do_not_break_the_host(write, ready, ask):
    for name in ("random", "agents", "thread", "arena", "numpy", "json", "traceback", "ast"):
        write(f"{name}.py", "raise SystemExit('shadowed')")
    write(
        "queue.py",
        """
        import random, sys
        def choose(position, context):
            assert not {"numba", "pydantic", "pandas"} & set(sys.modules)
            return random.choice([4]) // (not position.moves)
        """,
    )
    agent = ready("queue.py")
    assert ask(agent) == 4
    with pytest.raises(Fault, match="ZeroDivisionError"):
        ask(agent, "3")


def test_an_edit_that_keeps_size_and_time_is_seen(write, ready, ask):
    write("mine.py", "from helper import COLUMN\ndef choose(position, context): return COLUMN")
    write("helper.py", "COLUMN = 1")
    os.utime("helper.py", (0, 0))
    py_compile.compile("helper.py")
    write("helper.py", "COLUMN = 2")
    os.utime("helper.py", (0, 0))
    assert ask(ready("mine.py")) == 2


def test_a_module_may_be_in_a_package(write, ready, ask):
    write("bots/__init__.py", "")
    write("bots/tables.py", "COLUMN = 5")
    write("bots/mine.py", "from .tables import COLUMN\ndef best(position, context): return COLUMN")
    agent = ready({"type": "python", "module": "bots.mine:best"})
    assert ask(agent) == 5
    assert [file.name for file in agent.user_code.files] == ["__init__.py", "mine.py", "tables.py"]


def test_printing_reading_and_changing_the_position_harm_nobody(write, ready, play):
    write(
        "noisy.py",
        """
        import os, sys
        print('{"answer": "6"}')
        def choose(position, context):
            print("x" * 300_000, "\\udc80 é")
            os.write(1, b'{"answer": "6"}\\n\\xff' * 5000)
            print("y" * 300_000, file=sys.stderr)
            assert sys.stdin.read() == "" and 4 < context.time_left <= 5
            move = position.legal_moves[0]
            position.board[:] = 1
            position._history = ()
            return move
        """,
    )
    record, _ = play(ready("noisy.py"), ready({"type": "stupid"}), time_limit=5)
    assert record.moves == "0 3 0 3 0 3 0"


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("def choose(position, context:", r"(?s)line 1.*SyntaxError"),
        ("import no_such_thing", "No module named 'no_such_thing'"),
        ("import os; os._exit(3)", "exited with status 3"),
        ("x = 1", r"holds no agent: write a function choose\("),
        ("def choose(position): pass", r"cannot be called as choose\(position, context\)"),
        ("class A:\n def choose(s, p, c): pass\nclass B(A): pass", "mine.py:A, mine.py:B"),
    ],
)
def test_a_broken_agent_says_why(source, complaint, write, ready):
    with pytest.raises(arena.InputError, match=complaint):
        ready(write("mine.py", source))


def test_start_up_has_its_own_allowance(write, ready, ask):
    write("slow.py", "import time; time.sleep(0.6)\ndef choose(position, context): return 1")
    assert ask(ready("slow.py"), time_limit=0.4) == 1
    with pytest.raises(arena.InputError, match=r"not ready within 0\.3 s"):
        ready({"file": "slow.py", "startup_time": 0.3})


def test_an_interrupted_agent_returns_and_can_go_on(write, ready, ask):
    write("mine.py", "def choose(position, context):\n while not position.moves: pass\n return 2")
    agent = ready("mine.py")
    agent.start(0, 1)
    threading.Timer(0.2, agent.interrupt).start()
    agent.choose(arena.position("connect4"), 600)
    agent.interrupt()  # with nothing to interrupt, it is forgotten
    assert ask(agent, "3") == 2


def test_old_numpy_names_work(write, ready, ask):
    source = (
        "import numpy as np\ndef choose(p, c): return np.int(np.product([2, 2])) + (np.Inf > 9)"
    )
    assert ask(ready(write("mine.py", source))) == 5


def test_a_library_with_an_import_hook_of_its_own_loads(write, ready, ask):
    """dateutil, which pandas needs, imports `six.moves`."""
    source = "import dateutil.tz\ndef choose(position, context): return 2"
    assert ask(ready(write("mine.py", source))) == 2


def test_an_agent_imports_from_its_project(write, ready, ask):
    write("project/settings.py", "FIRST = 1")
    write("project/bots/helper.py", "SECOND = 4")
    imports = "from settings import FIRST\nfrom .helper import SECOND"
    file = write("project/bots/mine.py", imports, "def choose(p, context): return FIRST + SECOND")
    assert ask(ready(file)) == 5
