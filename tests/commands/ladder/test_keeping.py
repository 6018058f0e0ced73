"""A version plays as it did when it was added, whatever becomes of the user's files."""

import hashlib
import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import arena
from arena.running.workers.pool import _Process as ORDINARY_PROCESS  # it sees new variables

EXAMPLES = Path(__file__).parents[3] / "examples"
START = {"set": {"openings": 2}}  # no column is full by an agent's first turn

# It always plays one column, while it can. So a game shows which version was played.
BOT = """
from helper import pick
COLUMN = int(open("data/column.txt").read())
def choose(position, context):
    open("logs/moves.log", "a").close()
    return pick(COLUMN, position.legal_moves)
"""
HELPER = "def pick(column, legal): return column if column in legal else legal[0]\n"
PROJECT = {"bot.py": BOT, "helper.py": HELPER, "data/column.txt": "1", "logs/old.log": ""}
WITH_AN_OPTION = """
def choose(position, context, model):
    column, legal = int(open(model).read()), position.legal_moves
    return column if column in legal else legal[0]
"""


def test_each_version_plays_its_own_files_after_they_have_gone(add, write, first_moves, project):
    write(PROJECT)
    add("bot.py", **START)
    write({"data/column.txt": "2"})
    add("bot.py")
    write({"helper.py": HELPER.replace("column if column in", "column + 2 if column + 2 in")})
    add("bot.py")
    for name in ("data", "logs"):
        shutil.rmtree(name)
    for file in project.glob("*.py"):
        file.unlink()
    results = add("RandomAI")
    assert [first_moves(results, name) for name in ("v1", "v2", "v3")] == [{"1"}, {"2"}, {"4"}]
    against_random = results.games[results.games[["first", "second"]].eq("v4").any(axis=1)]
    assert set(against_random["first"]) == {"v1", "v2", "v3", "v4"}
    assert set(results.games["ending"]) == {"normal"}


def test_only_what_it_needs_is_kept_and_each_content_once(add, write, folder, caplog):
    write(PROJECT | {".env": "KEY=hunter2", ".git/HEAD": "hunter2", "train.py": "# hunter2"})
    add("bot.py")
    write({"data/column.txt": "2"})
    kept = add("bot.py", report=True).kept
    assert set(kept["file"]) == {"bot.py", "helper.py", "data/column.txt"}
    contents = [file.read_bytes() for file in folder.rglob("*") if file.is_file()]
    assert not any(b"hunter2" in content for content in contents)
    assert contents.count(BOT.encode()) == 1
    stored = folder / "kept" / hashlib.sha256(BOT.encode()).hexdigest()
    assert stored.read_text() == BOT and stored.name in set(kept["sha256"])
    size = len(BOT + HELPER) + 1
    said = (
        f"Added v2: kept bot.py, helper.py and data/column.txt ({size} bytes, of which 1 byte new)"
    )
    assert said in caplog.messages


def test_the_same_agent_is_not_added_twice_even_from_another_folder(add, write, project, folder):
    write(PROJECT)
    before = add("bot.py", "RandomAI")
    shutil.copytree(project, project.parent / "copy")
    after = add("bot.py", "../copy/bot.py", "RandomAI", f"{folder}@v1")
    assert after.ladder.equals(before.ladder)


def test_a_newer_checkpoint_that_the_same_code_finds_is_a_new_version(add, write, first_moves):
    newest = "import glob\nCOLUMN = int(open(max(glob.glob('*.pt'))).read())\n"
    write(
        {
            "bot.py": newest
            + "def choose(p, c): return COLUMN if COLUMN in p.legal_moves else p.legal_moves[0]"
        }
    )
    write({"a.pt": "1"})
    add("bot.py", **START)
    write({"b.pt": "5"})
    results = add("bot.py")
    assert [first_moves(results, name) for name in ("v1", "v2")] == [{"1"}, {"5"}]


@pytest.mark.parametrize("path", ["runs/step_*.txt", "{project}/runs/step_*.txt"])
def test_checkpoints_go_by_their_numbers_and_only_new_ones_are_added(
    path, add, write, first_moves, project
):
    write({"bot.py": WITH_AN_OPTION, "runs/step_10.txt": "2", "runs/step_9.txt": "1"})
    agent = "bot.py,options.model=" + path.format(project=project)
    add(agent, **START)
    Path("runs/step_9.txt").unlink()
    write({"runs/step_100.txt": "3"})
    results = add(agent)
    assert list(results.ladder["agent"]) == ["step_9", "step_10", "step_100"]
    assert [first_moves(results, name) for name in results.ladder["agent"]] == [{"1"}, {"2"}, {"3"}]
    assert list(results.kept.query("agent == 'step_10'")["file"]) == ["bot.py", "runs/step_10.txt"]


def test_a_moved_ladder_goes_on_and_its_versions_are_agents(add, write, folder, first_moves):
    write(PROJECT)
    add("bot.py", **START)
    write({"data/column.txt": "5"})
    moved = folder.rename(folder.with_name("else@where"))
    assert first_moves(add("bot.py", folder=moved), "v1") == {"1"}
    position = arena.position("connect4")
    assert [arena.analyse(position, f"{moved}@{name}").move for name in ("v1", "v2")] == ["1", "5"]
    config = {"game": "connect4", "seeds": 3, "openings": 2, "agents": [f"{moved}@*"]}
    run = arena.run(config, "run", progress=False, report=False)
    assert [first_moves(run, name) for name in ("v1", "v2")] == [{"1"}, {"5"}]
    again = arena.run(config, "run", progress=False, report=False)
    assert again.games.equals(run.games)  # their times too, so none was played again


LATE = """
import os
BOOK = "%s.txt" % "book"  # so that its code does not name it
def choose(position, context):
    legal = position.legal_moves
    if position.moves[0] == {first} and os.path.exists(BOOK):
        return int(open(BOOK).read()) if len(position.moves) < 4 else legal[0]
    return legal[0]
"""


def rarely_reading(folder):
    """Its book is for a first move that the trial's opening does not have."""
    opening = arena.load(folder).experiment.openings[0]
    return LATE.format(first=(int(opening[0]) + 1) % 7)


def test_a_file_that_is_first_read_in_a_later_game_is_kept_then(add, write, folder, first_moves):
    add("RandomAI", **START)
    write({"bot.py": rarely_reading(folder), "book.txt": "6"})
    results = add("bot.py")
    assert "book.txt" in set(results.kept["file"]) and first_moves(results, "v2") == {"0", "6"}
    first = (int(results.experiment.openings[0][0]) + 1) % 7
    from_the_book = results.games[results.games["opening"].str.startswith(str(first))]
    assert first_moves(type("Some", (), {"games": from_the_book}), "v2") == {"6"}


def test_a_version_never_plays_on_without_a_file_that_it_had(
    add, write, folder, tmp_path, monkeypatch
):
    monkeypatch.setattr("arena.commands.ladder.trials._SECONDS_TO_EXPLORE", 0)
    add("RandomAI", folder=tmp_path / "other", **START)
    write({"bot.py": rarely_reading(tmp_path / "other"), "book.txt": "6"})
    add("bot.py", **START)
    Path("book.txt").unlink()
    with pytest.raises(arena.InputError, match=r"v1 cannot play: it now asks for book\.txt"):
        add("RandomAI")
    with pytest.raises(arena.InputError, match=r"v1 asks for book\.txt, which its ladder has not"):
        arena.run({"game": "connect4", "agents": [f"{folder}@v1", "RandomAI"]}, "run")
    write({"book.txt": "6"})
    assert "book.txt" in set(add().kept["file"])


def test_a_small_file_that_its_code_names_is_kept_before_it_is_read(add, write):
    rare = "def choose(p, c): return p.legal_moves[0] if p.legal_moves else open('a/end.json')"
    write({"bot.py": rare + "  # not end.txt", "a/end.json": "", "b/end.json": "", "end.txt": ""})
    assert list(add("bot.py").kept["file"]) == ["bot.py", "a/end.json"]


def playing(column):
    return (
        f"import glob, os\nN = {column}\n"
        + "def choose(p, c): return p.legal_moves[N % len(p.legal_moves)]"
    )


def test_a_copy_has_the_times_of_its_files(add, write, first_moves):
    newest = "[int(open(f).read()) for f in sorted(glob.glob('*.pt'), key=os.path.getmtime)][-1]"
    write({"bot.py": playing(newest), "a.pt": "2", "z.pt": "5"})
    os.utime("z.pt", (0, 0))
    assert first_moves(add("bot.py", "RandomAI", **START), "v1") == {"2"}


def test_a_copy_that_plays_other_moves_is_refused(add, write):
    write({"bot.py": playing("len(os.listdir('models'))"), "models/big.pt": ""})
    with pytest.raises(arena.InputError, match="does not play the same from a copy"):
        add("bot.py")
    write({"bot.py": playing("len(glob.glob('models/*'))")})
    with pytest.raises(arena.InputError, match="it plays other moves"):
        add("bot.py")
    assert len(add("bot.py,depends=models").ladder) == 1


def test_secrets_that_it_reads_are_kept_only_on_request(add, write, folder):
    settings = "dict(l.split('=') for l in open('.env')) if os.path.exists('.env') else {}"
    write({"bot.py": playing(f"int(({settings}).get('N', 0))"), ".env": "KEY=hunter2"})
    assert list(add("bot.py", "RandomAI").kept["file"]) == ["bot.py"]
    write({".env": "KEY=hunter2\nN=3"})
    Path(".env").chmod(0o600)
    with pytest.raises(arena.InputError, match=r"may hold secrets(?s:.*)depends=\.env"):
        add("bot.py")
    assert not any(b"hunter2" in file.read_bytes() for file in folder.rglob("*") if file.is_file())
    digest = add("bot.py,depends=.env").kept["sha256"].iloc[-1]
    assert os.name == "nt" or (folder / "kept" / digest).stat().st_mode & 0o777 == 0o600


def test_a_package_on_the_python_path_is_kept(add, write, project, first_moves, monkeypatch):
    monkeypatch.syspath_prepend(project / "src")
    monkeypatch.setattr("arena.running.workers.pool._Process", ORDINARY_PROCESS)
    write({"run/bot.py": "from my_package.plan import COLUMN\n" + playing("COLUMN")})
    for column in (1, 4):
        write({"src/my_package/__init__.py": "", "src/my_package/plan.py": f"COLUMN = {column}"})
        importlib.invalidate_caches()
        results = add("run/bot.py", **START)
    assert [first_moves(results, name) for name in ("v1", "v2")] == [{"1"}, {"4"}]


@pytest.mark.parametrize("language", ["python", "sh"])
def test_a_file_that_is_read_by_its_full_path_is_refused(language, add, write, project, folder):
    if language == "sh" and sys.platform != "linux":
        pytest.skip("only Linux shows what a program opens")
    write(PROJECT | {"bot.py": BOT.replace("data/", f"{project}/data/")})
    script = (
        f"read column < {project}/data/column.txt\n"
        "while read word first rest; do case $word in\n"
        'game) echo ready;; legal) move=$first;; go) echo "move $move";; esac; done'
    )
    write({"bot.sh": script})
    with pytest.raises(arena.InputError, match=r"cannot be kept: its copy still reads .*column"):
        add("bot.py" if language == "python" else "command,command=sh bot.sh")
    assert not folder.exists()


def test_a_version_past_the_limit_is_refused(add, write, folder, monkeypatch):
    write(PROJECT | {"data/column.txt": "1" + " " * 5000})
    monkeypatch.setattr("arena.commands.ladder.copies.MAX_VERSION_BYTES", 4096)
    with pytest.raises(
        arena.InputError, match=r"at most 4 kB a version\. .*column.txt takes 4.9 kB"
    ):
        add("bot.py")
    assert not folder.exists()


def test_a_learner_changes_neither_the_users_file_nor_the_kept_one(add, write):
    learner = (
        "def choose(position, context):\n"
        "    seen = open('seen.txt').read()\n"
        "    open('seen.txt', 'a').write('.')\n"
        "    return position.legal_moves[0]\n"
    )
    write({"bot.py": learner, "seen.txt": "known"})
    kept = add("bot.py").kept
    results = add("bot.py", "RandomAI")
    assert results.kept.equals(kept) and Path("seen.txt").read_text() == "known"
    stored = results.folder / "kept" / kept.set_index("file")["sha256"]["seen.txt"]
    assert stored.read_text() == "known"


def test_a_damaged_copy_is_never_played(add, write, folder):
    write(PROJECT)
    digest = add("bot.py").kept.set_index("file")["sha256"]["data/column.txt"]
    (folder / "kept" / digest).write_text("6")
    with pytest.raises(arena.InputError, match=r"copy of column\.txt, kept/.* is gone or damaged"):
        add("RandomAI")
    (folder / "kept" / digest).write_text("1")
    assert add().outcome != "unfinished"


def test_a_variable_is_part_of_a_version_but_its_value_is_not_kept(add, write, folder, monkeypatch):
    choose = "def choose(p, c): return p.legal_moves[N % len(p.legal_moves)]"
    write({"bot.py": f"import os\nN = len(os.environ['WORD'])\n{choose}"})
    monkeypatch.setattr("arena.running.workers.pool._Process", ORDINARY_PROCESS)
    monkeypatch.setenv("WORD", "hunter2")
    add("bot.py")
    assert b"hunter2" not in (folder / "run.sqlite").read_bytes()
    monkeypatch.setenv("WORD", "other")
    with pytest.raises(arena.InputError, match="reads the variable WORD, and v1 read another"):
        add("bot.py")
    with pytest.raises(arena.InputError, match="v1 cannot play: it reads the variable WORD"):
        add("RandomAI")
    monkeypatch.setenv("WORD", "hunter2")
    assert list(add().ladder["agent"]) == ["v1", "v2"]


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize("command", ["./bot", "nice mybot"])
def test_a_program_is_kept_wherever_it_is(command, add, write, project, first_moves, monkeypatch):
    if command != "./bot" and sys.platform != "linux":
        pytest.skip("only Linux shows what a program starts")
    (installed := project.parent / "bin").mkdir()
    monkeypatch.setenv("PATH", str(installed), prepend=os.pathsep)
    monkeypatch.setattr("arena.running.workers.pool._Process", ORDINARY_PROCESS)
    program = project / "bot" if command == "./bot" else installed / "mybot"
    for choice in ("0", "count - 1"):
        write({"bot.c": (EXAMPLES / "command/bot.c").read_text().replace("rand() % count", choice)})
        subprocess.run(["cc", "-o", program, "bot.c"], check=True)
        results = add(f"command,command={command}", **START)
    assert [first_moves(results, name) for name in ("v1", "v2")] == [{"0"}, {"6"}]
    assert {Path(file).name for file in results.kept["file"]} == {program.name}


PROTOCOL = """
import sys
from bots.choice import INDEX
for line in sys.stdin:
    word, *rest = line.split()
    legal = rest if word == "legal" else globals().get("legal")
    replies = {"game": "ready reusable", "go": f"move {legal and legal[INDEX]}"}
    print(replies.get(word, ""), flush=True)
"""


def test_a_python_program_keeps_its_modules_and_not_its_interpreter(add, write, first_moves):
    write({"bots/__init__.py": "", "bots/main.py": PROTOCOL})
    for index in ("0", "-1"):
        write({"bots/choice.py": f"INDEX = {index}"})
        subprocess.run([sys.executable, "-m", "compileall", "-q", "bots"], check=True)
        results = add({"type": "command", "command": [sys.executable, "-m", "bots.main"]}, **START)
    assert [first_moves(results, name) for name in ("v1", "v2")] == [{"0"}, {"6"}]
    assert all(file.startswith("bots/") for file in results.kept["file"])


def test_an_installed_engine_is_kept(add, installed):
    agents = [f"uci,command={installed('glaurung')},depth={depth}" for depth in (1, 2)]
    results = add(*agents, game="chess", elo=400, set={"adjudicate": True})
    assert list(results.kept["file"]) == ["glaurung"] * 2 and results.kept["sha256"].nunique() == 1
    assert (results.folder / "games.pgn").read_text().count("[White ") == len(results.games)


def test_functions_from_python_are_kept(add, first_moves):
    add(lambda position, context: position.legal_moves[0], **START)
    results = add({"last": lambda position, context: position.legal_moves[-1]})
    assert [first_moves(results, name) for name in ("v1", "last")] == [{"0"}, {"6"}]


HEURISTIC = """
from weights import COLUMN
def score(board, piece):
    return sum(board[row][COLUMN] == piece for row in range(6))
"""


def test_a_heuristic_keeps_its_modules(add, write, first_moves):
    for column in (2, 4):
        write({"mine.py": HEURISTIC, "weights.py": f"COLUMN = {column}", "notes.py": ""})
        results = add("minimax,depth=1,heuristic=mine.py:score", **START)
    assert [first_moves(results, name) for name in ("v1", "v2")] == [{"2"}, {"4"}]
    assert set(results.kept["file"]) == {"mine.py", "weights.py"}
    assert set(add(f"{results.folder}@v1,depth=2").kept["file"]) == {"mine.py", "weights.py"}


PROGRAM = """
from mine import score
EMPTY, PLAYER, AI = ".", "X", "O"
def create_board(): return [[EMPTY] * 7 for _ in range(6)]
def drop_piece(board, row, col, piece): board[row][col] = piece
def minimax(board, depth): return score(board, AI)
"""


def test_a_heuristic_keeps_the_program_that_shows_how_to_call_it(add, write, first_moves):
    mine = "def score(board, piece): return sum(row[2] == piece for row in board)"
    write({"mine.py": mine, "main.py": PROGRAM, "notes.py": ""})
    results = add("minimax,depth=1,heuristic=mine.py:score", "RandomAI", **START)
    assert first_moves(results, "v1") == {"2"}
    assert set(results.kept["file"]) == {"mine.py", "main.py"}


PILE = """
import enum
class Side(enum.Enum):
    FIRST = 1
    SECOND = 2
class Pile:
    initial = (41, Side.FIRST)
    def to_move(self, state): return state[1]
    def actions(self, state): return [n for n in (1, 2, 3) if n <= state[0]]
    def result(self, state, n): return state[0] - n, Side(3 - state[1].value)
    def terminal_test(self, state): return state[0] == 0
    def utility(self, state, player): return -1 if state[1] is player else 1
"""
# Whoever leaves a multiple of four wins. It fails if `Side` is not the class that the game has.
OF_THE_PILE = """
from pile import Side
def score(state, player):
    assert state[1] in (Side.FIRST, Side.SECOND)
    return (state[0] % 4 == 0) * (-1 if state[1] is player else 1)
"""


def test_a_users_game_is_kept_and_shares_its_classes_with_each_version(add, write, folder, cli):
    write({"pile.py": PILE, "mine.py": OF_THE_PILE})
    add("minimax,depth=1,heuristic=mine.py:score", game="pile.py", **START)
    write({"pile.py": PILE.replace("41", "42")})
    with pytest.raises(arena.InputError, match=r"pile\.py, as it was then, and that has changed"):
        add("RandomAI", game="pile.py")
    with pytest.raises(arena.InputError, match=r"uses pile\.py, which no longer has the ladder's"):
        add("minimax,depth=1,heuristic=mine.py:score", game=None)
    Path("pile.py").unlink()
    moved = folder.rename(folder.with_name("moved"))
    results = add("RandomAI", folder=moved, game=None)
    assert results.steps["wins"][0] <= 1 < results.steps["losses"][0]
    assert cli("replay", moved, "--number", 1)[0] == 0
