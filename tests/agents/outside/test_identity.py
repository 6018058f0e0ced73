"""A game is stored under all that decided it: data files, and how the generators were seeded."""

import os
import random
import sqlite3
import sys
import zipfile
from pathlib import Path
from unittest import mock

import pytest

import arena
from arena.config.load import load_experiment
from arena.config.roster import one_agent
from arena.games import find_game
from arena.model.store import open_store
from arena.running.dispatch import Schedule
from arena.running.dry_run import describe_run
from arena.running.session import RunOptions
from arena.running.workers.pool import LocalPool, _Process
from arena.usercode import variables
from arena.usercode.watching import _SYSTEM_FOLDERS, FileWatch
from playing import play_missing

pytestmark = pytest.mark.usefixtures("blank_plots")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a whole folder counts")


COLUMN = "int(open('column.txt').read())"
PLAYS = """
    def choose(position, context):
        return min(position.legal_moves, key=lambda move: abs(move - ({})))
"""
READERS = {
    "as it loads": (f"COLUMN = {COLUMN}", PLAYS.format("COLUMN")),
    "in mid-game": ("", PLAYS.format(f"{COLUMN} if position.moves[3:] else 3")),
    "through NumPy": ("import numpy", PLAYS.format("numpy.loadtxt('column.txt')")),
    "through another program": (
        "import subprocess",
        PLAYS.format("int(subprocess.check_output(['cat', 'column.txt']))"),
    ),
}


def config_of(*agents, seeds=2):
    config = {"game": "connect4", "seeds": seeds, "openings": 0}
    return config | {"agents": list(agents), "opponents": ["StupidAI"]}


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


@pytest.fixture
def unseen(monkeypatch, tmp_path_factory):
    """The workers are as on Windows, where no guard sees what its program opens."""
    site = tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text("import os; del os.pread")
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setattr("arena.running.workers.pool._Process", _Process)  # started, and not forked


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


@pytest.mark.parametrize("path", ["{}/.cache/column.txt", "../.cache/column.txt"])
def test_a_file_that_it_names_counts_even_in_a_hidden_folder(path, write, run, tmp_path):
    write("bot/mine.py", PLAYS.format(f"int(open({path.format(tmp_path)!r}).read())"))
    for column in "56":
        write(".cache/column.txt", column)
        assert fifth_moves(run(config_of("bot/mine.py"))[1], "mine") == {column}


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
    assert (plain.key, len(book.seen.data)) == (plain.base_key, 12)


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
    assert "mine plays its games again: column.txt is not as it last wrote it" in caplog.text


def test_an_edit_to_a_file_that_it_always_opens_for_writing_replays_its_games(write, run):
    write("mine.py", PLAYS.format("int(open('column.txt', 'r+').read())"))
    runs = []
    for column in "5566":
        write("column.txt", column)
        runs.append(run(config_of("mine.py", seeds=1))[1])
        assert fifth_moves(runs[-1], "mine") == {column}
    assert runs[0].equals(runs[1]) and runs[2].equals(runs[3])


@pytest.mark.parametrize("in_between", [[], ["RandomAI"]])
def test_a_copy_that_has_learnt_otherwise_gets_no_games_of_an_earlier_run(in_between, write, run):
    for column in "56":
        write(f"{column}/mine.py", PLAYS.format("int(open('column.txt', 'r+').read())"))
        write(f"{column}/column.txt", column)
        assert fifth_moves(run(config_of(f"{column}/mine.py"))[1], "mine") == {column}
        for other in in_between:
            run(config_of(other))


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


def test_a_file_that_something_else_rewrites_stops_the_run_unless_it_is_declared(
    write, run, monkeypatch
):
    write("mine.py", "open('count').read()", PLAYS.format(3))
    file, settle = Path(write("count", "")), Schedule.settle

    def rewrite_and_settle(*arguments):
        file.write_text(file.read_text() + "1")
        return settle(*arguments)

    monkeypatch.setattr(Schedule, "settle", rewrite_and_settle)
    with pytest.raises(arena.ArenaError, match=r"count changed during the run.*`writes`"):
        run(config_of("mine.py", seeds=1))
    assert len(run(config_of({"file": "mine.py", "writes": "count"}, seeds=1))[1]) == 2


@on_linux
def test_a_database_that_it_writes_needs_no_declaring(write, run):
    keeps = "with sqlite3.connect('seen.db') as db: db.execute('insert into seen values (1)')"
    write("mine.py", "import sqlite3", keeps, PLAYS.format(3))
    sqlite3.connect("seen.db").executescript("create table seen (one)").connection.close()
    _, games = run(config_of("mine.py"))
    assert (len(games), set(games.ending)) == (4, {"normal"})
    assert run(config_of("mine.py"))[1].equals(games)


def test_games_stored_without_their_data_are_replayed(write, run, caplog, monkeypatch):
    """As in a folder of release 0.1, which knew of no data files."""
    write("mine.py", PLAYS.format(COLUMN))
    write("column.txt", "5")
    with monkeypatch.context() as release:
        release.setattr("arena.running.identity.Identities.learn", lambda *_: False)
        release.setattr("arena.running.checks._load_in_workers", lambda *_: {})
        release.setattr("arena.running.session.VERSION", "0.1.0")
        old, _ = run(config_of("mine.py"))
    write("column.txt", "6")
    sizes, start = set(), LocalPool.start
    monkeypatch.setattr(LocalPool, "start", lambda pool: sizes.add(pool.workers) or start(pool))
    new, games = run(config_of("mine.py"), jobs=2)
    assert max(sizes) == 2, "though at first there seemed to be nothing to play"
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


PROGRAM = """
    import os, sys
    for line in sys.stdin:
        word, *legal = line.split()
        if word == "game": print("ready reusable")
        if word == "legal": move = min(map(int, legal), key=lambda move: abs(move - int({})))
        if word == "go": print("move", move)
"""
WRAPPED = {"type": "command", "command": "sh run.sh", "folder": "class/*"}


def wrapped(write, student, column):
    write(f"class/{student}/run.sh", f"exec {sys.executable} src/player.py")
    write(f"class/{student}/src/player.py", PROGRAM.format(column))


@pytest.mark.parametrize("is_seen", [True, False])
def test_programs_behind_one_wrapper_are_told_apart(is_seen, write, run, request):
    if not is_seen:
        request.getfixturevalue("unseen")
    for student, column in {"a": "5", "b": "6", "c": ":", "d": "5"}.items():
        wrapped(write, student, column)
    experiment, games = run(config_of(WRAPPED), skip_broken=True)
    a, b, c, d = experiment.agents
    assert (fifth_moves(games, "a"), fifth_moves(games, "b"), c.checked.status) == (
        {"5"},
        {"6"},
        "broken",
    )
    assert a.key == d.key != b.key


@on_linux
def test_what_a_program_opens_in_the_temporary_folder_does_not_count(write, run, tmp_path_factory):
    """Java goes there to look at other processes' files."""
    (scratch := tmp_path_factory.mktemp("hsperfdata") / "123").write_text("")
    write(
        "bot.py", f"import os; os.chdir({str(scratch.parent)!r}); open(str(123))", PROGRAM.format(3)
    )
    program = {"type": "command", "command": [sys.executable, "bot.py"]}
    with mock.patch(
        "arena.usercode.watching._SYSTEM_FOLDERS", [*_SYSTEM_FOLDERS, scratch.parents[1]]
    ):
        agent = one_agent(program, find_game("connect4")).prepared(find_game("connect4"))
        agent.close()
    assert agent.user_code.observed().read == set()


@on_linux
def test_only_what_a_program_reads_counts(write, run):
    wrapped(
        write, "a", "open('weights').read() if print(1, file=open('trace', 'a')) is None else 0"
    )
    write("class/a/weights", "5")
    _, games = run(config_of(WRAPPED))
    write("class/a/notes.txt", "unread")
    assert run(config_of(WRAPPED))[1].equals(games)
    write("class/a/weights", "6")
    assert fifth_moves(run(config_of(WRAPPED))[1], "a") == {"6"}


@pytest.mark.usefixtures("unseen")
def test_where_nothing_is_seen_a_programs_folder_counts_but_for_runs_and_configs(write, run):
    write("bot.py", PROGRAM.format("5"))
    config = config_of({"type": "command", "command": [sys.executable, "bot.py"]}, seeds=1)
    before, games = run(config)
    write("experiment.yaml", "game: connect4\nagents: [RandomAI]")
    assert run(config)[1].equals(games)
    write("weights.bin", "1")
    assert run(config)[0].agents[0].key != before.agents[0].key


SQL = "sqlite3.connect({!r}, uri=True).execute('select * from model').fetchone()[0]"
SCORES = "def score(board, weights, info): return (board[:, {}] == 1).sum()"
HEURISTIC = {"type": "minimax", "depth": 1, "heuristic": "mine.py:score", "name": "mine"}


@pytest.mark.parametrize("name", ["model.db", "file:model.db?mode=ro"])
@pytest.mark.parametrize(("code", "agent"), [(PLAYS, "mine.py"), (SCORES, HEURISTIC)])
def test_a_database_counts(name, code, agent, write, run):
    write("mine.py", "import sqlite3", f"COLUMN = {SQL.format(name)}", code.format("COLUMN"))
    for column in "56":
        script = f"drop table if exists model; create table model as select {column}"
        sqlite3.connect("model.db").executescript(script).connection.close()
        assert fifth_moves(run(config_of(agent))[1], "mine") == {column}


@pytest.mark.parametrize("run_as", ["auto", "interpreted"])
def test_a_file_that_a_heuristic_reads_late_counts(run_as, write, run):
    write(
        "mine.py",
        "import functools",
        f"column = functools.cache(lambda: {COLUMN})",
        SCORES.format("column()"),
    )
    for column in "56":
        write("column.txt", column)
        assert fifth_moves(run(config_of(HEURISTIC | {"run_as": run_as}))[1], "mine") == {column}


def test_a_variable_is_found_in_a_jar(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "bot.jar", "w", zipfile.ZIP_DEFLATED) as jar:
        jar.writestr("Bot.class", "FAVOURITE_COLUMN " * 50)
    monkeypatch.setenv("FAVOURITE_COLUMN", "5")
    assert variables.named_in_file(tmp_path / "bot.jar") == {"FAVOURITE_COLUMN"}


VARIABLE = "int(os.environ.get('FAVOURITE_COLUMN', '4')[-1])"


@pytest.mark.parametrize(
    ("code", "agent"),
    [
        (PLAYS, "mine.py"),
        (SCORES, HEURISTIC | {"run_as": "compiled"}),
        (PROGRAM, {"type": "command", "command": [sys.executable, "mine.py"], "name": "mine"}),
    ],
)
def test_a_variable_that_it_reads_counts_and_its_value_is_not_stored(
    code, agent, write, run, monkeypatch, caplog
):
    write("mine.py", "import os", code.format(VARIABLE))
    monkeypatch.setenv("PYTHON", "a word in the interpreter")
    unset, _ = run(config_of(agent))
    assert unset.agents[0].key == unset.agents[0].base_key
    for column in "56":
        monkeypatch.setenv("FAVOURITE_COLUMN", f"secret{column}")
        assert fifth_moves(games := run(config_of(agent))[1], "mine") == {column}
    assert "it reads the variable FAVOURITE_COLUMN" in caplog.text
    assert b"secret" not in Path("run/run.sqlite").read_bytes()
    monkeypatch.setenv("UNREAD_SETTING", "1")
    assert run(config_of(agent))[1].equals(games)


@pytest.mark.parametrize(
    ("column", "files"),
    [
        ("int(open(__file__[:-2] + 'txt').read())", {"a.txt": "5", "b.txt": "6"}),
        ("5 + (__file__.split('/')[-1] == 'b.py')", {"a.md": "", "b.md": ""}),
        ("int(open('column.txt', 'r+').read())", {"a/column.txt": "5", "b/column.txt": "6"}),
        (
            "6 if position.moves[3:] and glob.glob('*.flag') else 5",
            {"a/.keep": "", "b/on.flag": ""},
        ),
    ],
    ids=["named after it", "its own name", "that it writes too", "that it only looks for"],
)
def test_equal_code_is_told_apart_by_a_file(column, files, write, run):
    pattern = "class/*/mine.py" if "/" in min(files) else "class/*.py"
    for student, (name, text) in zip("ab", files.items(), strict=True):
        write(pattern.replace("*", student), "import glob", PLAYS.format(column))
        write(f"class/{name}", text)
    _, games = run(config_of(pattern))
    assert (fifth_moves(games, "a"), fifth_moves(games, "b")) == ({"5"}, {"6"})


@pytest.mark.parametrize(
    "generator",
    ["random.Random(42)", "numpy.random.default_rng(42)", "numpy.random.RandomState(42)"],
)
def test_its_own_seeded_generator_gives_other_luck_in_each_game(generator, write, ready, ask):
    draws = "def choose(position, context): return int(7 * rng.random())"
    write("mine.py", "import random, numpy", f"rng = {generator}", draws)
    agent = ready("mine.py")
    moves = [ask(agent, seed=seed) for seed in range(40)]
    assert set(moves) == set(range(7))
    assert [ask(agent, seed=seed) for seed in range(5)] == moves[:5]


def test_a_generator_that_follows_the_games_seed_is_left_alone(write, run):
    draws = PLAYS.format("rng.randrange(7)")
    write("mine.py", "import random", "rng = random.Random(random.random())", draws)
    spec = run(config_of("mine.py"))[0].agents[0]
    assert spec.key == spec.base_key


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
    assert agent.user_code.observed().seeded == {"torch"}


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


def test_an_agent_with_nothing_to_play_is_seen_to_open_a_new_file(write, run):
    first = "int(open(saved[0]).read()) if (saved := glob.glob('../models/*')) else 6"
    write("bots/learner.py", "import glob", f"COLUMN = {first}", PLAYS.format("COLUMN"))
    config = config_of("bots/learner.py", seeds=1)
    assert fifth_moves(run(config)[1], "learner") == {"6"}
    write("models/column.txt", "5")
    assert fifth_moves(run(config)[1], "learner") == {"5"}
