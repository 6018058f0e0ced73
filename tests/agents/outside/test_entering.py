"""From what a user writes to named agents, and which edits make them other agents."""

import logging
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import arena
from arena.config.load import load_experiment
from arena.config.match import match_experiment
from arena.config.roster import one_agent
from arena.games import find_game
from arena.model.store import open_store
from arena.report.results import Results
from arena.running.session import RunOptions
from playing import play_missing

pytestmark = pytest.mark.usefixtures("blank_plots")


CHOOSE = "def choose(position, context): return position.legal_moves[0]"
PLAYER = "class {}(connect4Player):\n def play(self, env, move): move[0] = env.randMove()[0]"


def _spec(agent):
    return one_agent(agent, find_game("connect4"))


def _run(config, **how):
    """`arena.run` without its plots, which take longer than the games."""
    Path("out").mkdir(exist_ok=True)
    with open_store(Path("out"), create=True) as store:
        experiment = play_missing(load_experiment(config), store, RunOptions(jobs=1, **how))
        return Results(Path("out"), experiment, store.games(experiment))


def _agents(agents):
    return load_experiment({"game": "connect4", "agents": agents, "opponents": ["RandomAI"]}).agents


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        (CHOOSE, "python"),
        ("class Mine:\n def choose(self, p, c): pass", "python"),
        ("def best(position, context): pass", "python"),
        (CHOOSE + "\ndef count(obstacles): pass", "python"),
        ("from elsewhere import choose", "python"),
        ("def score(board, weights, info): pass", "python"),
        ("# Not for kaggle\ndef best(board): return board[0][0]", "python"),
        ("def cell(b): return b[0]\ndef best(board, player): return cell(board)", "python"),
        ("def agent(obs, config): pass", "kaggle"),
        ("def evaluate(board): return sum(map(sum, board))", "python"),
        ("def choose(legal_moves): pass\ndef act(observation): pass", "kaggle"),
        ("def agent(obs, config): pass\ndef drop(grid, column, mark): pass", "kaggle"),
        (PLAYER.format("minimaxAI"), "course"),
        (PLAYER.format("minimaxAI") + "(((", "course"),
    ],
)
def test_the_type_is_detected_and_announced(source, kind, write, caplog):
    with caplog.at_level(logging.INFO):
        spec = _spec(write("mine.py", source))
    assert (spec.name, spec.type) == ("mine", kind)
    assert f"type {kind} for mine" in caplog.text


@pytest.mark.parametrize("entry", ["mine.py", "mine.py:agent"])
def test_an_agent_of_no_plain_kind_is_asked_for_its_type(entry, write, cli):
    write("mine.py", "def agent(o, c): return o['board'].index(0) % 7")
    match = ["RandomAI", "--jobs", 1, "--seeds", 1, "--no-report"]
    status, _, error = cli("match", "connect4", entry, *match)
    assert status == 2 and re.search("type.* kaggle", error)
    assert cli("match", "connect4", f"kaggle,file={entry}", *match)[0] == 0


@pytest.mark.parametrize("entry", ["mine.py", "mine.py:score"])
def test_a_heuristic_is_not_played_as_an_agent(entry, write, cli):
    write("mine.py", "def score(board, piece): return [row[3] for row in board].count(piece)")
    status, _, error = cli("match", "connect4", entry, "RandomAI", "--jobs", 1)
    assert status == 2
    assert "write minimax,heuristic=mine.py:score" in error


def test_agents_are_named_after_their_files_or_classes(write):
    for file in ("ann/bot.py", "bo/bot.py", "mine.py"):
        write(file, CHOOSE)
    swept = {"file": "mine.py:Deep", "sweep": {"options.depth": [1, 2]}}
    listed = ["ann/bot.py", Path("bo/bot.py"), swept, {"Own": "mine.py"}, "mine.py:choose"]
    names = ["ann/bot", "bo/bot", "Deep[options.depth=1]", "Deep[options.depth=2]", "Own", "mine"]
    assert [spec.name for spec in _agents(listed)] == names
    folders = {
        match_experiment("c4", [f"{s}/bot.py", "RandomAI"], {}, []).name for s in ("ann", "bo")
    }
    assert len(folders) == 2


def test_a_glob_enters_a_class(write, caplog):
    for student in ("ann", "bo [late]"):
        write(f"subs/{student}/players.py", PLAYER.format("minimaxAI"))
        write(f"subs/{student}/weights.txt", student)
    write("subs/cy/Players.txt", "")
    entry = {"file": "subs/*/players.py:minimaxAI", "depends": "subs/*/weights.txt"}
    ann, bo = _agents({"Class": entry})
    assert (ann.name, bo.name, bo.type) == ("ann", "bo [late]", "course")
    assert {Path(file).parent.name for file in bo.files} == {"bo [late]"}
    assert ann.key != bo.key
    assert "left out for lack of players.py: subs/cy" in caplog.text
    assert [spec.name for spec in _agents({"* v2": entry})] == ["ann v2", "bo [late] v2"]
    with pytest.raises(arena.InputError, match="two agents are named ann"):
        _agents({"One": entry, "Two": entry})
    with pytest.raises(arena.InputError, match="nothing matches"):
        _agents(["subs/*/absent.py"])
    match = match_experiment("c4", ["subs/*/players.py:A", "subs/*/players.py:B"], {}, [])
    assert [spec.name for spec in match.opponents] == ["ann/B", "bo [late]/B"]


def test_a_class_plays_on_without_its_broken_files_and_an_edit_replays_one_agent(write):
    for student in ("ann", "bo"):
        write(f"subs/{student}/bot.py", "import helper", CHOOSE)
        write(f"subs/{student}/helper.py", f"NAME = {student!r}")
    write("subs/cy/bot.py", "def choose(:")
    config = {"game": "tictactoe", "seeds": 1, "agents": "subs/*/bot.py", "opponents": "RandomAI"}
    with pytest.raises(arena.InputError, match=r"(?s)cy cannot be loaded.*SyntaxError"):
        _run(config)
    before = _run(config, skip_broken=True)
    assert before.standings.set_index("agent").status["cy"] == "broken"
    write("subs/bo/helper.py", "NAME = 'edited'")
    after = _run(config, skip_broken=True).games
    replayed = after[~after.id.isin(before.games.id)]
    assert (len(after), len(replayed)) == (4, 2)
    assert {*replayed["first"], *replayed["second"]} == {"bo", "RandomAI"}


def test_identity_goes_by_content_and_not_by_path(write):
    for folder in ("a", "b"):
        write(f"{folder}/bot.py", "import helper", CHOOSE)
        write(f"{folder}/helper.py", "")

    def keys(folder):
        command = {"type": "command", "command": "python3 bot.py", "folder": folder}
        return _spec(f"{folder}/bot.py").key, _spec(command).key

    assert keys("a") == keys("b")
    write("b/helper.py", "EDITED = True")
    assert not set(keys("a")) & set(keys("b"))


CELL = """
import dataclasses, functools
import numpy as np
TABLE, NAMES = np.arange(7) * {scale}, {{"a", "b", "c"}}

@functools.cache
def value(move):
    return TABLE[move] if move else value(1) - 2 + len(NAMES) * 0

@dataclasses.dataclass
class Greedy:
    sign: int = 1
    made = []

    def choose(self, position, context):
        self.made.append(0)
        assert len(self.made) == len(position.moves) // 2 + 1
        return max(position.legal_moves, key=lambda move: self.sign * value(move))
"""


def _notebook(scale=1, padding=""):
    namespace = {"__name__": "__main__"}
    cell = padding + CELL.format(scale=scale)
    exec(compile(cell, f"<cell {len(padding)}>", "exec"), namespace)
    return namespace["Greedy"]


def test_a_notebooks_class_keeps_its_identity_until_it_changes():
    assert _spec(_notebook()).key == _spec(_notebook(padding="\n# run again\n")).key
    assert _spec(_notebook()).key != _spec(_notebook(scale=2)).key


def test_functions_and_classes_play_directly(write, monkeypatch):
    write("lib/direct_helper.py", "def middle(moves): return moves[len(moves) // 2]")
    monkeypatch.syspath_prepend("lib")
    monkeypatch.delitem(sys.modules, "direct_helper", raising=False)
    helper = __import__("direct_helper")
    agents = [{"type": _notebook(), "sweep": {"options.sign": [1, -1]}}]
    opponents = {"Middle": lambda position, context: helper.middle(position.legal_moves)}
    config = {"game": "connect4", "seeds": 1, "agents": agents, "opponents": opponents}
    games = _run(config | {"openings": 0}).games
    assert set(games.ending) == {"normal"}
    assert dict(zip(games["first"], games.moves.str[:3], strict=True)).items() >= {
        ("Greedy[options.sign=1]", "6 3"),
        ("Greedy[options.sign=-1]", "0 3"),
    }
    assert [Path(file).name for file in _spec(opponents).files] == ["direct_helper.py"]


def test_what_cannot_be_pickled_is_refused():
    lock = threading.Lock()
    with pytest.raises(arena.InputError, match="cannot be sent to another process"):
        _spec(lambda position, context: lock)


def test_an_archive_is_told_what_to_do(write):
    with pytest.raises(arena.InputError, match=r"submission\.tar\.gz is an archive: unpack it"):
        _spec(write("submission.tar.gz", ""))


def test_options_follow_commas_and_need_no_quotes(write):
    write("mine.py", CHOOSE)
    for short, long in {
        "minimax,depth=4,weights=1/2/4": "{type: minimax, depth: 4, weights: [1, 2, 4]}",
        "OurAgent,weights=1,2,4,depth=3": "{type: OurAgent, weights: [1, 2, 4], depth: 3}",
        "mine.py,options.column=3": "{file: mine.py, options: {column: 3}}",
        "command,command=./bot -d 4": "{type: command, command: ./bot -d 4}",
    }.items():
        assert _spec(short).key == _spec(long).key
    assert _spec("minimax,name=Mine").name == "Mine"
    assert _spec(write("mine,depth=4.py", CHOOSE)).type == "python"


SETTINGS = """
class Settings(dict):
    def __getattr__(self, key):
        return self[key]
args = Settings(favourite=5)
"""
CELLS = {
    "kaggle": "def agent(obs, config): return 5 if obs.board[5] == 0 else 0",
    "python": SETTINGS + "def agent(position, context): return args.favourite",
    "python with attributes": SETTINGS
    + "args.__dict__ = args\ndef agent(position, context): return args.favourite",
    "course": """
class agent:
    def __init__(self, position, seed): pass
    def play(self, env, move): move[:] = [5]
""",
}


@pytest.mark.parametrize("kind", CELLS)
def test_a_notebooks_agent_plays_as_it_would_from_a_file(kind, ready, ask):
    exec(CELLS[kind], cells := {"__name__": "__main__"})
    agent = ready(cells["agent"])
    assert (type(agent).__name__.lower(), ask(agent)) == (kind.split()[0], 5)


@pytest.mark.parametrize("agent", ["choose(position, context)", "agent(obs, config)"])
def test_what_an_agent_pickled_as_a_script_loads(agent, write, ready, ask):
    script = f"""
        import pickle
        class Table:
            column = 5
        def {agent}:
            return pickle.load(open("table.pkl", "rb")).column
        if globals().get("__name__") == "__main__":
            pickle.dump(Table(), open("table.pkl", "wb"))
    """
    subprocess.run([sys.executable, write("mine.py", script)], check=True)
    assert ask(ready("mine.py")) == 5


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, Python has never forked by default")
def test_a_process_can_run_a_nested_function(write, ready, ask):
    nested = """
        def agent(obs, config):
            import multiprocessing
            best = multiprocessing.Value("i", 0)
            def think(): best.value = 5
            (worker := multiprocessing.Process(target=think)).start()
            worker.join()
            return best.value
    """
    assert ask(ready(write("mine.py", nested))) == 5
