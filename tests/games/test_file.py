"""A game as one plain file."""

import contextlib
import json
import re
import sqlite3
import textwrap
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import arena
from arena.agent import WIN_SCORE
from arena.common.errors import warn_once
from arena.config.load import load_experiment
from arena.config.openings import usual_plies
from arena.config.shipped import template
from arena.games import find_game
from arena.games.perft import perft

NIM = """\
import numpy as np

def start():
    return np.array([[3, 4, 5]])

def legal_moves(board, player):
    return [10 * heap + n for heap in range(3) for n in range(1, board[0, heap] + 1)]

def play(board, move, player):
    board[0, move // 10] -= move % 10

def winner(board, player):
    return 3 - player if board.sum() == 0 else None
"""
INTERPRETED = "COMPILE = False\n"

# A move counts one or two off; taking two gives another turn. Whoever takes the last one loses.
AGAIN = """\
import numpy as np

def start():
    return np.array([[9, 0]])

def legal_moves(board, player):
    return [1, 65535] if board[0, 0] > 1 else [1]

def play(board, move, player):
    board[0, 0] -= 1 if move == 1 else 2
    board[0, 1] = player
    if move > 1:
        return player

def winner(board, player):
    if board[0, 0] == 0:
        return 3 - board[0, 1]
"""


@pytest.fixture
def write(tmp_path):
    def write_game(*parts, name="mygame.py"):
        (tmp_path / name).write_text("\n".join(map(textwrap.dedent, parts)), encoding="utf-8")
        return str(tmp_path / name)

    warn_once.cache_clear()
    return write_game


@pytest.mark.parametrize("how", ["", INTERPRETED])
def test_nim_is_won_by_its_known_rule(how, write, new_agent, random_game):
    game = find_game(write(NIM, how))
    agent = new_agent(game, depth="full", table="always", table_mb=1)
    for position in random_game(game, 0)[:-1]:
        a, b, c = position.board[0]
        assert agent.analyse(position, False).result == ("win" if a ^ b ^ c else "loss")


@pytest.mark.parametrize("how", ["", INTERPRETED])
def test_extra_turns_and_the_largest_move(how, write, new_agent):
    game = write(AGAIN, how)
    # From an odd number, take twos until one is left; but the turn has then to be passed on.
    position = arena.position(game, "65535 65535 65535")
    assert (position.to_move, position.board.tolist()) == (1, [[3, 1]])
    agent = new_agent(game, depth=5, killers=True, history=True, table="always", table_mb=1)
    assert agent.analyse(position, True).moves == {"1": 3 - WIN_SCORE, "65535": 2 - WIN_SCORE}


@pytest.mark.parametrize("how", ["", INTERPRETED])
@pytest.mark.parametrize(
    "options",
    [
        {"depth": 2, "heuristic": "mobility", "killers": True, "history": True},
        {"depth": 3, "heuristic": "none", "table": "always", "table_mb": 1},
        {"type": "mcts", "simulations": 4},
        {"type": "montecarlo", "playouts": 4},
    ],
)
def test_plain_othello_is_played_as_the_shipped_one(how, options, write, new_agent, example_game):
    plain = write(Path(example_game("othello")).read_text(), how)
    ours, theirs = new_agent("othello", **options), new_agent(plain, **options)
    for moves in ("", "d3 c5 f6 f5 e6 e3 c3 f3"):
        a, b = (
            agent.analyse(arena.Position.parse(agent.game, moves), False)
            for agent in (ours, theirs)
        )
        assert (a.move, a.score, a.nodes) == (b.move, b.score, b.nodes)


@pytest.mark.parametrize(("name", "depth", "leaves"), [("othello", 6, 8200)])
def test_the_examples_compile_and_count_right(name, depth, leaves, example_game, caplog):
    warn_once.cache_clear()
    assert perft(arena.position(example_game(name)), depth) == leaves
    if pytest.importorskip("pyspiel"):
        theirs = arena.position("openspiel:breakthrough:rows=6,columns=6")
        assert perft(arena.position(example_game("breakthrough")), 4) == perft(theirs, 4)
    assert not caplog.text


@pytest.mark.slow
def test_what_init_writes_plays_and_has_line_heuristics(cli, blank_plots, caplog):
    assert cli("init", "--game")[0] == 0
    with Path("mygame.py").open("a") as file:
        file.write("LINE_LENGTH = 3\n")
    agent = "minimax,depth=3,heuristic=open_lines"
    for game, out in (("mygame.py", "a"), ("mnk:rows=4,columns=4", "b")):
        assert cli("match", game, agent, "RandomAI", "--seeds", 5, "--out", out, "-j", 1)[0] == 0
    assert arena.load("a").games["moves"].tolist() == arena.load("b").games["moves"].tolist()
    assert "interpreted" not in caplog.text


@pytest.mark.parametrize(
    ("extra", "notice"),
    [
        ("TENS = {0: 0, 1: 10, 2: 20}", r"line 7, `return \[TENS\[heap\].*TENS is a dict"),
        ("TENS = [10**30 // 10**29 * n for n in range(3)]", None),
    ],
)
def test_what_cannot_be_compiled_says_where_and_why(extra, notice, write, caplog):
    game = write(NIM.replace("10 * heap", "TENS[heap]"), extra)
    assert perft(arena.position(game), 2) == 113
    assert re.search(f"runs interpreted.*{notice}", caplog.text) if notice else not caplog.text


def test_rules_that_compile_to_something_else_run_interpreted(write, caplog):
    game = write(NIM.replace("10 * heap", "(10 * heap << 62) // 2**62"))
    assert perft(arena.position(game), 2) == 113
    assert "legal_moves answers differently once compiled" in caplog.text


def test_a_users_heuristic_sees_pieces_as_its_own_and_numbers_as_they_are(
    write, new_agent, example_game
):
    mine = write(
        """
        def score(board, weights, info):
            return (board == 1).sum() + 100 * (board == 2).sum() + 10_000 * info.seat
        """,
        name="mine.py",
    )
    nim = write(NIM, "BOARD_HOLDS = 'numbers'")
    for game, moves, static in ((example_game("othello"), "d3", 20_401), (nim, "2", 20_001)):
        agent = new_agent(game, depth=1, heuristic=mine)
        assert agent.analyse(arena.position(game, moves), False).static == static


@pytest.mark.parametrize(
    ("written", "told"), [("player", "every 1 and 2 is swapped"), ("3 - 2 * player", "as it is")]
)
def test_a_heuristic_is_told_what_a_plain_board_holds(written, told, write, new_agent):
    source = template("game.py").replace("BOARD_HOLDS", "UNSAID")
    game = write(source.replace("] = player", f"] = {written}"), INTERPRETED)
    mine = write("def score(board, weights, info):\n    return 0", name="mine.py")
    assert told in str(new_agent(game, heuristic=mine).user_code.use)


@pytest.mark.parametrize("has_kings", [True, False])
def test_a_board_that_could_hold_pieces_or_counts_is_asked_about(has_kings, write, new_agent):
    kings = template("game.py").replace("BOARD_HOLDS", "UNSAID")
    kings = kings.replace("np.zeros((SIZE, SIZE), dtype=int)", "np.diag([3, 4, 0, 0])")
    game = write(kings if has_kings else NIM, INTERPRETED)
    mine = write("def score(board, weights, info):\n    return 0", name="mine.py")
    with pytest.raises(arena.InputError, match=r'(?s)HOLDS = "discs".*HOLDS = "numbers"'):
        new_agent(game, heuristic=mine)


def test_a_rare_bool_is_not_compiled_into_a_draw(write, caplog):
    rare = (
        "if board.sum() == 100: return False\n    return 3 - player if board.sum() == 0 else None"
    )
    perft(arena.position(write(replacing("winner", rare))), 1)
    assert "winner returns True or False in line 16" in caplog.text


def test_moves_may_come_in_any_order_and_only_some_with_names(write, caplog):
    many = "return list(range(60_000, 0, -7)) + [60_000] if board[0, 0] == 3 else [1]"
    source = replacing("legal_moves", many).replace("move // 10] -= move % 10", "0] -= 3")
    game = write(source.replace("3, 4, 5", "3, 0, 0"), "MOVE_NAMES = {3: 'three'}")
    assert arena.position(game).legal_moves[:2] == ["three", 10]
    assert perft(arena.position(game), 1) == len(range(60_000, 0, -7))
    assert not caplog.text


def test_a_project_that_has_moved_replays_once_its_config_has_run_there(write, cli, blank_plots):
    Path("old/games").mkdir(parents=True)
    rules = config(write(NIM, name="old/games/nim.py"))
    played = arena.run(rules, "old/run", jobs=1, progress=False).games
    Path("old").rename("new")
    status, _, error = cli("replay", "new/run")
    assert status == 2 and "run its config again" in error
    again = arena.run(rules | {"game": "new/games/nim.py"}, "new/run", jobs=1, progress=False)
    assert again.games.equals(played)  # with their very seconds
    assert cli("replay", "new/run")[0] == cli("accuracy", "new/run", "-j", 1)[0] == 0


def test_a_limit_on_plies_is_a_draw_in_the_search_too(write, new_agent):
    game = write(NIM, "MAX_PLIES = 2")
    assert (end := arena.position(game, "1 1")).is_over and end.winner is None
    assert new_agent(game, depth=5).analyse(arena.position(game), False).result == "draw"
    assert new_agent(game, type="montecarlo").analyse(arena.position(game), False).score == 0


def replacing(function, body):
    arguments = {"start": "", "play": "board, move, player"}.get(function, "board, player")
    return f"{NIM}\ndef {function}({arguments}):\n    {body}\n"


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        (replacing("play", "board[0, move] = 0"), r"play raised IndexError.*line 16.*moves '\d+"),
        (replacing("winner", "return None"), r"legal_moves \(line 6\) gives player . no move.*'\d"),
        (replacing("play", "board[0, 0] ^= 1"), r"winner \(line 12\).* 10,000 plies.*MAX_PLIES"),
        (replacing("play", "board = board - 1"), r"play \(line 15\) never changes the board"),
        (NIM.replace("3 - player", "np.random.randint(1, 3)"), "winner .* when asked again"),
        (
            NIM.replace("10 * heap + n", "10 * heap + n + ID").replace(
                "move // 10", "move % 30 // 10"
            )
            + "ID = 30 * np.random.randint(2000)",
            "legal_moves .* each time that the file is imported",
        ),
        (NIM + "LINE_LENGTH = 2", "LINE_LENGTH needs a board on which 1 and 2 are"),
        (replacing("play", "board.shape = (3, 1)"), r"play \(line 15\) changed the board's shape"),
        (replacing("play", "return board.copy()"), "play .* returned an array.*change `board`"),
        (replacing("winner", "return False"), "winner .* returned False"),
        (replacing("winner", "return 0"), "returned 0 at the start.*None while"),
        (replacing("legal_moves", "return [(0, 1)]"), "a list of ints from 0 to 65,535"),
        (replacing("legal_moves", "return [65536]"), r"returned \[65536\]"),
        (replacing("start", "return np.zeros(3)"), r"start \(line 15\) must return a 2-D array"),
        (replacing("start", "return np.random.randint(1, 10**9, (1, 3))"), "no chance"),
        (
            replacing("play", "board[0, move // 10] -= move % 10; return np.random.randint(1, 3)")
            .replace("3, 4, 5", "9, 9, 9")
            .replace("board[0, heap] + 1", "min(board[0, heap], 1) + 1"),
            "play .* answers differently when asked again",
        ),
        (NIM.replace("def winner", "def result"), r"has no function winner\(board, player\)"),
        (NIM.replace("move, player", "move"), r"play \(line 9\) must be play\(board, move, player"),
        (NIM + "MOVE_NAMES = ['a', 'A']", "'a' names two moves"),
        (NIM + "MOVE_NAMES = {1: 'take one'}", "is not one word"),
        (NIM + "DRAWN_SHAPE = (2, 2)", r"at most \(1, 3\)"),
        (NIM + "1 / 0", r"ZeroDivisionError.*line 14"),
    ],
)
def test_a_mistake_in_the_rules_names_its_function_line_and_position(source, complaint, write):
    with pytest.raises(arena.InputError, match=complaint):
        find_game(write(source))


def test_a_loop_that_never_ends_is_stopped_and_named(write, monkeypatch):
    monkeypatch.setattr("arena.games.external.calling._SECONDS_FOR_A_CALL", 1)
    with pytest.raises(arena.InputError, match=r"play does not return with the moves.* line 16"):
        find_game(write(replacing("play", "while True: board[0, 0] = 1")))


def test_the_openings_that_arena_chooses_are_long_enough(example_game, write):
    # Othello has 7,092 positions after six plies, and 42,614 after seven.
    assert usual_plies(find_game(example_game("othello"))) in (7, 8)
    # A random game of this Nim lasts five or six plies.
    assert usual_plies(find_game(write(NIM))) == 2


# Random play does not come across it, and any search does.
RARE = "def play(board, move, player):\n" + textwrap.indent(
    "board[0, move // 10] -= move % 10\n"
    "if board[0, 0] + board[0, 1] == 0 and board[0, 2] == 5 and move == 14 and player == 2:\n"
    "    board[0, 7] = 0\n",
    "    ",
)


@pytest.mark.parametrize("how", ["", INTERPRETED])
@pytest.mark.parametrize("agent", ["minimax", "mcts", "MonteCarloAI", "careful"])
def test_a_mistake_deep_in_a_search_is_blamed_on_the_rules(how, agent, write, example_game):
    if agent == "careful":
        agent = str(Path(example_game("othello")).parents[1] / "python" / "careful.py")
    with pytest.raises(arena.InputError, match=r"play raised IndexError.*line 18.*'3 14'"):
        arena.analyse(arena.position(write(NIM, RARE, how), "3"), agent)


def config(game, **more):
    agents = [{"type": "minimax", "depth": 2}, "RandomAI"]
    return {"game": game, "seeds": 5, "openings": {"plies": 1}, "agents": agents, **more}


def test_its_content_is_its_identity(write):
    def conditions(*parts, name):
        return load_experiment(config(write(*parts, name=name))).conditions

    first = conditions(NIM, name="a.py")
    assert first == conditions(NIM, name="b.py") != conditions(NIM, "# edited", name="a.py")
    reading = "from pathlib import Path\nHEAP = int((Path(__file__).parent / 'heap').read_text())"
    with_data = []
    for heap in ("5", "6"):
        write(heap, name="heap")
        with_data.append(conditions(reading, NIM.replace("4, 5", "4, HEAP"), name="c.py"))
    assert with_data[0] != with_data[1]


def replayed_on(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.read_text("utf-8"))[1])["games"]


@pytest.mark.parametrize("gone", [False, True])
def test_a_run_still_reports_when_the_file_has_changed_or_gone(gone, write, cli, blank_plots):
    game = write(NIM)
    before = arena.run(config(game), "run", jobs=1, progress=False)
    assert cli("report", "run", "--each-agent")[0] == 0
    assert len(replayed_on(Path("run/report.html"))) == 10
    pages = [Path("run/report.html"), *filter(replayed_on, Path("run/agents").iterdir())]
    Path(game).unlink() if gone else write("raise SystemExit('it must not be run')")

    assert cli("report", "run")[0] == 0
    assert arena.load("run").games.equals(before.games)
    assert len(pages) > 1
    assert all("cannot be replayed here" in page.read_text("utf-8") for page in pages)
    status, _, error = cli("replay", "run")
    assert status == 2
    assert ("is no longer there" if gone else "has changed since this run") in error


def test_an_edit_during_the_run_stops_it(write, tmp_path):
    editor = write(
        """
        def choose(position, context):
            open("mygame.py", "a").write("# edited")
            return position.legal_moves[0]
        """,
        name="editor.py",
    )
    with pytest.raises(arena.ArenaError, match="which has the rules, changed"):
        arena.run(config(write(NIM), agents=[editor, "RandomAI"]), tmp_path / "run", jobs=1)
    assert arena.load(tmp_path / "run").games.empty


def test_a_config_finds_it_beside_itself_and_grades_and_draws_it(write, cli, blank_plots):
    Path("sub").mkdir()
    write(NIM, name="sub/nim.py")
    write("game: nim.py\nseeds: 5\nagents: [{type: solver}, RandomAI]", name="sub/c.yaml")
    assert cli("run", "sub/c.yaml", "--out", "run", "-j", 1)[0] == 0
    accuracy = arena.grade("run", jobs=1, progress=False).set_index("agent")["accuracy"]
    assert accuracy["solver"] == 1 > accuracy["RandomAI"]
    assert cli("replay", "run", "--gif", "game.gif")[0] == 0


def test_it_can_be_tuned_and_the_result_run_elsewhere(write, blank_plots, tmp_path):
    agent = {"type": "minimax", "depth": 1, "heuristic": "mobility", "tune": {"weights.1": [-1, 1]}}
    settings = config(write(NIM), agents={"A": agent}, opponents=["RandomAI"])
    tuned = arena.tune(settings, tmp_path / "tuned", games=400, jobs=1, progress=False)
    assert load_experiment(tuned.folder / "tuned.yaml").game == "mygame.py"


# Eight moves, and twelve plies. `rare` runs only after six 0s in a row, which random play misses.
LATE = """\
import numpy as np

def start():
    return np.zeros((1, 3), np.int64)

def legal_moves(board, player):
    return list(range(8))

def play(board, move, player):
    board[0, 0] += 1
    board[0, 1] = board[0, 1] + 1 if move == 0 else 0

def winner(board, player):
    if board[0, 1] >= 6:
        return 1 if rare(int(board[0, 1])) else 2
    return 0 if board[0, 0] >= 12 else None

def rare(six):
"""


def after_five_zeros(game):
    return arena.analyse(arena.position(game, "0 0 0 0 0"), "minimax,depth=1", all_moves=True)


@pytest.mark.parametrize(
    "body",
    [
        "return 2 ** (11 * six) > 0 and (1 << 11 * six) > 0",
        "n = six * 2**60\nn *= 2\nreturn n > 2**62",
        "return sum([2**62, 2**62, six]) > 0 or 2**62 + six * 2**60 > 0",
    ],
)
def test_compiled_rules_that_overflow_give_pythons_answer(body, write, caplog):
    warn_once.cache_clear()
    analysis = after_five_zeros(write(LATE + textwrap.indent(body, "    ")))
    assert analysis.moves["0"] == 1 - WIN_SCORE  # the first player wins, and the second has moved
    assert "runs interpreted" not in caplog.text


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("return six < 0 or not rare(six + 1)", "winner raised RecursionError.*line 19"),
        ("while six: six = six % 7 + 1\nreturn True", "winner does not return.*line 19"),
    ],
)
def test_compiled_rules_that_never_end_are_named(body, complaint, write, monkeypatch, caplog):
    warn_once.cache_clear()
    monkeypatch.setattr("arena.games.external.calling._SECONDS_FOR_A_CALL", 1)
    with pytest.raises(arena.InputError, match=f"mygame.py: {complaint}"):
        after_five_zeros(write(LATE + textwrap.indent(body, "    ")))
    assert "runs interpreted" not in caplog.text


@pytest.mark.parametrize(
    ("function", "body", "complaint"),
    [
        ("start", "while True: pass", "start does not return"),
        ("legal_moves", "return __import__('itertools').count()", "legal_moves does not return"),
        ("legal_moves", "return (board[0] > 3).astype(int)", "legal_moves.* a mask of 0s and 1s"),
        ("legal_moves", "import ctypes; ctypes.string_at(0)", r"legal_moves \(line 16\) crashes"),
    ],
)
def test_rules_that_hang_or_crash_as_they_load_are_named(
    function, body, complaint, write, monkeypatch
):
    monkeypatch.setattr("arena.games.external.calling._SECONDS_FOR_A_CALL", 1)
    arguments = "" if function == "start" else "board, player"
    with pytest.raises(arena.InputError, match=complaint):
        find_game(write(NIM, f"def {function}({arguments}):\n    {body}"))


def test_rules_that_crash_a_worker_are_named(write, command):
    game = write(LATE + "    import ctypes; ctypes.string_at(0)")
    done = command("match", game, "StupidAI", "stupid", "--seeds", 1, "--opening-plies", 0)
    assert (done.returncode, "mygame.py:rare (line 19) crashes" in done.stderr) == (1, True)


COUNTING = """\
import numpy as np
def start(): return np.array([[0]])
def legal_moves(board, player): return [1]
def play(board, move, player): board[0, 0] += 1
def winner(board, player): return {} if board[0, 0] == {} else None
"""


@pytest.mark.parametrize(("drawn_at", "reason"), [(9, "move_cap"), (8, "")])
def test_a_game_that_is_cut_off_says_so(drawn_at, reason, write, tmp_path):
    game = write(COUNTING.format(0, drawn_at), "MAX_PLIES = 8")
    agents = ["RandomAI", "StupidAI"]
    results = arena.run(config(game, agents=agents), tmp_path / "run", jobs=1, report=False)
    assert results.games["reason"].tolist() == [reason] * 10
    assert ("10 games reached MAX_PLIES" in results.answer) == bool(reason)
    with contextlib.closing(sqlite3.connect(tmp_path / "run" / "run.sqlite")) as store:
        store.executescript("ALTER TABLE games DROP COLUMN reason; PRAGMA user_version = 1")
    assert arena.load(tmp_path / "run").games["reason"].tolist() == [reason] * 10


@pytest.mark.parametrize(("plies", "result"), [(249, "win"), (250, None)])
def test_depth_full_reaches_the_end_or_is_refused(plies, result, write):
    position = arena.position(write(COUNTING.format(1, plies), INTERPRETED))
    if result:
        assert arena.analyse(position, "minimax,depth=full").result == result
    else:
        with pytest.raises(arena.InputError, match="249 plies deep at most"):
            arena.analyse(position, "minimax,depth=full")


def test_memory_grows_with_a_games_length(write):
    tracemalloc.start()
    game = write(COUNTING.format(0, 5000), "MAX_PLIES = 6000")
    line = arena.position(game, "1 " * 5000).line()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (line[-1].history, line[-1].is_over) == ((1,) * 5000, True)
    assert peak < 50e6  # a tuple of the moves for each position would take 100 MB, three times over


def test_two_threads_load_their_own_modules(write, tmp_path):
    def first_heap(folder):
        (tmp_path / folder).mkdir()
        write(f"import time; time.sleep(0.2); HEAP = {len(folder)}", name=f"{folder}/helper.py")
        rules = (
            "import time; time.sleep(0.1); import helper",
            NIM.replace("3, 4", "helper.HEAP, 4"),
        )
        return arena.position(write(*rules, name=f"{folder}/game.py")).board[0, 0]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(first_heap, ["a", "bb"])) == [1, 2]


def test_names_of_moves_stay_text_in_a_spreadsheet(write, tmp_path):
    game = write(COUNTING.format(1, 3), "MOVE_NAMES = ['none', '=1+1']")
    arena.run(config(game, agents=["RandomAI", "StupidAI"]), tmp_path / "run", jobs=1, report=False)
    row = (tmp_path / "run" / "games.csv").read_text().splitlines()[1].split(",")
    assert row[4:6] == ["'=1+1", "'=1+1 =1+1 =1+1"]


@pytest.mark.parametrize(
    "rest",
    [
        "HEAPS = np.array([3, 4, 5], dtype=np.int)",
        "while winner(start(), 1) is None:\n    play(start(), int(input('Move? ')), 1)",
        "import pygame\nwhile True:\n    for event in pygame.event.get():\n        pass",
        "TABLE = []\nif __name__ == '__main__':\n    TABLE.append(1 / 0)",
    ],
)
def test_it_loads_as_a_heuristic_does(rest, write, command):
    """In a process of its own, since `np.int` stays once any code has used it."""
    assert command("perft", write(NIM, INTERPRETED, rest), 1).stdout.strip() == "12"


@pytest.mark.parametrize("run_as", ["auto", "interpreted"])
def test_a_heuristic_is_told_its_side_on_a_board_of_signs(run_as, write):
    rules = """
        import numpy as np
        def start(): return np.zeros((1, 6))
        def legal_moves(board, player): return [c for c in range(6) if board[0, c] == 0]
        def play(board, move, player): board[0, move] = 1 if player == 1 else -1
        def winner(board, player): return None if (board == 0).any() else 0
        def score(board, piece): return piece * (board[0] * np.arange(6)).sum()
    """
    game = write(textwrap.dedent(rules))
    agent = {"type": "minimax", "depth": 1, "heuristic": game, "run_as": run_as}
    found = [arena.analyse(arena.position(game, moves), agent) for moves in ("5", "5 1")]
    assert [(each.static, each.score) for each in found] == [(-5, 4 - 5), (5 - 1, 5 - 1 + 4)]
