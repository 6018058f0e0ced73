"""A game is stored under all that decided it: data files, and how the generators were seeded."""

import os
import random
import sys
from pathlib import Path

import pytest

import arena
from arena.config.load import load_experiment
from arena.filewatch import FileWatch
from arena.running.dispatch import Schedule
from arena.running.dry_run import describe_run
from arena.running.options import RunOptions
from arena.running.run import play_missing
from arena.store import open_store
from arena.workers.pool import LocalPool
from arena_agents.outside.hosted import Hosted

pytestmark = pytest.mark.usefixtures("blank_plots")


COLUMN = "int(open('column.txt').read())"
PLAYS = """
    def choose(position, context):
        return min(position.legal_moves, key=lambda move: abs(move - ({})))
"""
READERS = {
    "as it loads": (f"COLUMN = {COLUMN}", PLAYS.format("COLUMN")),
    "in mid-game": ("", PLAYS.format(f"{COLUMN} if position.moves[3:] else 3")),
    "through NumPy": ("import numpy", PLAYS.format("numpy.loadtxt('column.txt')")),
}


def config_of(*agents, seeds=2):
    return {"game": "connect4", "seeds": seeds, "agents": list(agents), "opponents": ["StupidAI"]}


@pytest.fixture
def run(tmp_path):
    """The experiment as stored, and its games."""

    def run(config, **how):
        (tmp_path / "run").mkdir(exist_ok=True)
        with open_store(tmp_path / "run", create=True) as store:
            how = RunOptions(**{"jobs": 1, "progress": False, **how})
            experiment = play_missing(load_experiment(config), store, how)
            return experiment, store.games(experiment)

    return run


def fifth_moves(games, name):
    """Of the games that this agent began."""
    return {moves.split()[4] for moves in games[games["first"] == name].moves}


@pytest.mark.parametrize("when", READERS)
def test_equal_code_with_other_data_is_another_agent(when, write, run, caplog, tmp_path):
    for folder, column in (("new", "5"), ("old", "6")):
        write(f"{folder}/agent.py", *READERS[when])
        write(f"{folder}/column.txt", column)
    config = config_of("new/agent.py", "old/agent.py")
    before, games = run(config)
    assert (fifth_moves(games, "new/agent"), fifth_moves(games, "old/agent")) == ({"5"}, {"6"})
    assert "To play:        0" in describe_run(
        load_experiment(config), tmp_path / "run", RunOptions()
    )

    write("new/column.txt", "1")
    assert "To play:        4" in describe_run(
        load_experiment(config), tmp_path / "run", RunOptions()
    )
    after, games = run(config)
    assert (fifth_moves(games, "new/agent"), len(games)) == ({"1"}, 8)
    assert after.agents[1].key == before.agents[1].key
    assert "new/agent plays its games again: column.txt changed" in caplog.text


def test_a_file_named_in_the_options_counts_though_nobody_sees_it_opened(write, run):
    write("mine.py", "def choose(position, context, model): return position.legal_moves[0]")
    config, keys = config_of({"file": "mine.py", "options": {"model": "a.onnx"}}, seeds=1), set()
    for content in ("one", "two"):
        write("a.onnx", content)
        keys.add(run(config)[0].agents[0].key)
    assert len(keys) == 2


def test_many_files_of_a_kind_stand_for_all_of_it_but_modules_are_no_data(write, run):
    for n in range(12):
        write(f"part{n}.py", "")
        write(f"book/{n}.txt", "")
    write("unrelated.py", "")
    write("plain.py", *(f"import part{n}" for n in range(11)), PLAYS.format(3))
    write("book.py", "[open(f'book/{n}.txt') for n in range(9)]", PLAYS.format(3))
    plain, book = run(config_of("plain.py", "book.py", seeds=1))[0].agents
    assert (plain.key, len(book.data)) == (plain.base_key, 12)


def test_a_heuristics_data_counts(write, run):
    write(
        "mine.py",
        "import pathlib",
        "COLUMN = int(pathlib.Path(__file__).with_name('column.txt').read_text())",
        "def score(board, weights, info): return (board[:, COLUMN] == 1).sum()",
    )
    write("column.txt", "5")
    config = config_of({"type": "minimax", "depth": 1, "heuristic": "mine.py:score", "name": "H"})
    assert fifth_moves(run(config)[1], "H") == {"5"}
    write("column.txt", "6")
    assert fifth_moves(run(config)[1], "H") == {"6"}


def test_what_an_agent_writes_itself_does_not_count(write, run):
    write(
        "mine.py",
        """
        import json, time
        open('memory.json').close()
        def choose(position, context, variant):
            seen = json.load(open('memory.json'))
            if position.moves[3:]:
                with open('memory.json', 'w') as file: json.dump(time.time(), file)
            print(seen, file=open('log.txt', 'a'))
            return position.legal_moves[-1]
        """,
    )
    write("memory.json", "0")
    config = config_of({"file": "mine.py", "sweep": {"options.variant": [1, 2]}})
    experiment, games = run(config)
    assert [spec.key for spec in experiment.agents] == [
        s.key for s in load_experiment(config).agents
    ]
    assert (len(games), set(games.ending)) == (8, {"normal"})
    assert run(config)[1].equals(games)  # with their seconds, so nothing was played again


def test_a_file_that_it_made_once_counts_when_the_user_replaces_it(write, run, caplog):
    make = "if not os.path.exists('column.txt'): print(5, file=open('column.txt', 'w'))"
    write("mine.py", "import os", make, PLAYS.format(COLUMN))
    assert fifth_moves(run(config_of("mine.py"))[1], "mine") == {"5"}
    write("column.txt", "6")
    assert fifth_moves(run(config_of("mine.py"))[1], "mine") == {"6"}
    assert "mine plays its games again: column.txt changed" in caplog.text


def test_an_edit_to_a_file_that_it_always_opens_for_writing_is_pointed_out(write, run, caplog):
    write("mine.py", PLAYS.format("int(open('column.txt', 'r+').read())"))
    for column in "556":
        assert "--redo" not in caplog.text
        write("column.txt", column)
        run(config_of("mine.py", seeds=1))
    assert "mine opens column.txt for writing" in caplog.text


def test_a_later_checkpoint_is_noticed(write, run):
    latest = "int(open(max(glob.glob('saved/*'))).read()) if position.moves[3:] else 3"
    write("mine.py", "import glob", PLAYS.format(latest))
    for column in "56":
        write(f"saved/{column}.txt", column)
        assert fifth_moves(run(config_of("mine.py"))[1], "mine") == {column}


@pytest.mark.skipif(sys.platform == "win32", reason="these are POSIX paths")
@pytest.mark.parametrize(
    ("home", "file", "counts"),
    [
        ("/home/u/bot", "/data/models/w.npy", True),
        ("/home/u/bot", "/home/u/bot/Library/w.npy", True),
        ("/app/agents", "/app/models/w.npy", True),
        ("/usr/src/app/agents", "/usr/src/app/w.npy", True),
        ("/usr/src/app/agents", "/usr/share/zoneinfo/UTC", False),
        ("/home/u/bot", "/proc/cpuinfo", False),
        ("/home/u/bot", "/home/u/.cache/torch/w.pt", False),
        ("/home/u/bot", "/home/u/bot/venv/lib/site-packages/a/b.dat", False),
    ],
)
def test_whose_file_it_is(home, file, counts):
    heard = []
    FileWatch(Path(home), (), lambda *notice: heard.append(notice)).opened(file)
    assert bool(heard) == counts


def test_a_file_that_something_else_rewrites_stops_the_run_unless_it_is_declared(write, run):
    rewrite = (
        f"subprocess.run([{sys.executable!r}, '-S', '-c', 'open(\"count\", \"a\").write(\"1\")'])"
    )
    write("mine.py", "import subprocess", "open('count').read()", rewrite, PLAYS.format(3))
    write("count", "")
    with pytest.raises(arena.ArenaError, match=r"count changed during the run.*`writes`"):
        run(config_of("mine.py", seeds=1))
    assert len(run(config_of({"file": "mine.py", "writes": "count"}, seeds=1))[1]) == 2


def test_games_stored_without_their_data_are_replayed(write, run, caplog, monkeypatch):
    """As in a folder of release 0.1, which knew of no data files."""
    write("mine.py", PLAYS.format(COLUMN))
    write("column.txt", "5")
    with monkeypatch.context() as release:
        release.setattr("arena_agents.outside.hosted.Hosted.observed_home", None)
        release.setattr("arena_agents.outside.hosted.Hosted.prepare", lambda self: None)
        old, _ = run(config_of("mine.py"))
    write("column.txt", "6")
    sizes, start = set(), LocalPool.start
    monkeypatch.setattr(LocalPool, "start", lambda pool: sizes.add(pool.workers) or start(pool))
    new, games = run(config_of("mine.py"), jobs=2)
    assert sizes == {2}, "though at first there seemed to be nothing to play"
    assert (old.agents[0].key, fifth_moves(games, "mine")) == (new.agents[0].base_key, {"6"})
    assert "mine plays its games again: it reads column.txt" in caplog.text


def test_a_file_that_vanishes_stops_the_run_and_no_crash_is_stored(write, run, monkeypatch):
    write("mine.py", PLAYS.format(COLUMN))
    file, settle, batches = Path(write("column.txt", "5")), Schedule.settle, []

    def settle_and_move(*arguments):
        batches.append(arguments)
        if len(batches) == 5:
            file.rename("elsewhere.txt")
        return settle(*arguments)

    monkeypatch.setattr(Schedule, "settle", settle_and_move)
    with pytest.raises(arena.ArenaError, match=r"column\.txt vanished during the run"):
        run(config_of("mine.py", seeds=200))
    Path("elsewhere.txt").rename(file)
    _, games = run(config_of("mine.py", seeds=200))
    assert (len(games), set(games.ending)) == (400, {"normal"})


def test_programs_that_look_alike_are_told_of_depends(write, capsys):
    bot = """
        for line in open(0):
            if line.startswith(("game", "go")): print("ready" * ("game" in line) or "move 3")
    """
    agents = {n: {"type": "command", "command": ["python3", write(f"{n}/b.py", bot)]} for n in "AB"}
    config = {"game": "connect4", "seeds": 1, "agents": agents}
    assert "only if they are listed under `depends`" in arena.run(config, jobs=1).verdicts[0]
    arena.run(config, jobs=1)
    assert "Nothing to play: every game is stored. Data files of A and B" in capsys.readouterr().err


def test_an_agent_that_seeds_itself_gets_each_games_luck_and_a_key_of_its_own(write, run):
    draws = """
        def choose(position, context):
            return position.legal_moves[int(random.random() * len(position.legal_moves))]
    """
    write("plain.py", "import random", draws)
    write("fixed.py", "import random", "random.seed(0)", draws)
    write("clock.py", "import random, time", "random.seed(time.time_ns())", draws)
    write("numpy_.py", "from numpy import random", "random.seed(0)", draws)
    config = config_of("plain.py", "fixed.py", "clock.py", "numpy_.py", seeds=5)
    experiment, games = run(config)
    assert [spec.key == spec.base_key for spec in experiment.agents] == [True, False, False, False]
    played = [list(own.moves) for _, own in games.groupby("pairing")]
    assert played[0] == played[1] == played[2]
    assert len(set(played[1])) == len(set(played[3])) == 10


def test_torch_is_seeded_for_each_game_even_if_it_is_imported_late(write, ready, ask, monkeypatch):
    write("site-packages/torch/__init__.py", "def manual_seed(seed): globals()['SEED'] = seed")
    monkeypatch.syspath_prepend("site-packages")
    write("mine.py", "def choose(position, context): import torch; return torch.SEED % 7")
    agent = ready("mine.py")
    for seed in random.Random(1).sample(range(1000), 5):
        assert ask(agent, seed=seed) == agent.seed % 7
    assert agent.observed_so_far().seeded == {"torch"}


def test_sets_have_one_order_whatever_the_environment_says(write, ready, ask, monkeypatch):
    write("mine.py", "def choose(position, context): return hash('order') % 7")
    moves = set()
    for hash_seed in ("0", "1", "6640"):
        monkeypatch.setitem(os.environ, "PYTHONHASHSEED", hash_seed)
        moves.add(ask(ready("mine.py")))
    assert len(moves) == 1


@pytest.mark.slow
def test_tuning_follows_its_agents_data(write):
    pytest.importorskip("optuna")
    write(
        "mine.py",
        f"def choose(position, context, shift=0): return ({COLUMN} + shift) % 7",
    )
    agent = {"file": "mine.py", "options": {"shift": 0}, "tune": {"options.shift": [0, 1]}}
    config = {**config_of(agent), "openings": 2}
    for column in ("2", "5"):
        write("column.txt", column)
        games = arena.tune(config, "out", games=200, jobs=1).results.games
        start = games[games["first"] == games["first"].iloc[0]]
        assert {moves.split()[2] for moves in start.moves} == {column}


def test_an_agent_with_nothing_to_play_is_loaded_only_if_it_might_open_another_file(
    write, run, monkeypatch
):
    first = "int(open(saved[0]).read()) if (saved := glob.glob('../models/*')) else 6"
    write("bots/learner.py", "import glob", f"COLUMN = {first}", PLAYS.format("COLUMN"))
    write("bots/plain.py", PLAYS.format(3))
    config, loaded, prepare = config_of("bots/*.py", seeds=1), [], Hosted.prepare
    monkeypatch.setattr(Hosted, "prepare", lambda a: loaded.append(a.files()[0].stem) or prepare(a))
    assert (fifth_moves(run(config)[1], "learner"), loaded) == ({"6"}, ["learner", "plain"])
    write("models/column.txt", "5")
    assert (fifth_moves(run(config)[1], "learner"), loaded[2:]) == ({"5"}, ["learner"])
