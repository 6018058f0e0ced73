"""Tables, compiled code and the interpreter all play the games of the function itself."""

import math
import random
import re
import runpy
import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.games import find_game
from random_functions import GAME, random_function

WAYS = ("auto", "compiled", "interpreted")

# A sum over cells and lines, until one of the last four weights makes it only nearly one.
NEARLY_A_SUM = """
    DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]
    def score(board, weights, info):
        rows, columns = board.shape
        total, pairs = weights[0], 0
        for r in range(rows):
            for c in range(columns):
                side = 1 if board[r, c] == 1 else -1 if board[r, c] == 2 else 0
                total += weights[1] * side * ((3 * r + c * c) % 5) + (board[r, c] == 3) * c
                for down, right in DIRECTIONS:
                    if side and r + down < rows and 0 <= c + right < columns:
                        pairs += side * (board[r + down, c + right] == board[r, c])
        total += weights[2] * pairs + weights[3] * pairs * (info.to_move == 1)
        total += weights[4] * (board[-1, 0] == 1 and board[-2, 2] == 2)
        total += weights[5] * max(pairs - 1, 0)
        return total + weights[6] * (info.last_move == 1) + weights[7] * pairs / 10
"""


def minimax(function, position, searcher, depth):
    """Plain minimax, by the public interface and the function alone."""
    if position.is_over:
        return {None: 0, searcher: np.inf}.get(position.winner, -np.inf)
    if depth == 0:
        return function(position, searcher)
    scores = [
        minimax(function, position.play(m), searcher, depth - 1) for m in position.legal_moves
    ]
    return max(scores) if position.to_move == searcher else min(scores)


def as_ours(function, weights):
    def score(position, searcher):
        info = type("Info", (), {"last_move": position.moves[-1]})
        info.to_move = 1 if position.to_move == searcher else 2
        board = np.array(position.cells(searcher)).reshape(position.game.shape)
        return function(board, np.array(weights, float), info)

    return score


def assert_scores_agree(agent, score, position):
    shown = agent.analyse(position, True).moves
    for move in position.legal_moves:
        expected = minimax(score, position.play(move), position.to_move, agent.options.depth - 1)
        assert shown[str(move)] == expected or (np.isinf(expected) and abs(shown[str(move)]) > 1e14)


@pytest.fixture(scope="module")
def nearly_a_sum(tmp_path_factory):
    file = tmp_path_factory.mktemp("nearly") / "nearly.py"
    file.write_text(f"{textwrap.dedent(NEARLY_A_SUM)}# {file}")
    return str(file), runpy.run_path(str(file))["score"]


@pytest.mark.slow
@settings(max_examples=8)
@given(
    sums=st.lists(st.integers(-40, 40).map(lambda n: n / 4), min_size=4, max_size=4),
    flaw=st.sampled_from([None, None, 0, 1, 2, 3]),
    seed=st.integers(0, 1000),
)
def test_all_three_ways_agree_with_the_function(
    sums, flaw, seed, nearly_a_sum, new_agent, random_game
):
    (file, function), game = nearly_a_sum, find_game("connect4:rows=4,columns=5")
    weights = [*sums, *(float(n == flaw) for n in range(4))]
    positions = random.Random(seed).sample(random_game(game, seed)[:-1], 3)
    for run_as in WAYS:
        agent = new_agent(game, depth=2, heuristic=file, weights=weights, run_as=run_as)
        assert agent.user_code.use.way == ("tables" if run_as == "auto" else run_as)
        for position in positions:
            assert_scores_agree(agent, as_ours(function, weights), position)


SQUARES = """
    import numpy as np
    def score(board, weights, info):
        worth = np.arange(board.size).reshape(board.shape) ** 2 % 17
        return (worth * np.array([0, 1, -3, 5] * 30)[board]).sum()
"""


def test_a_square_table_becomes_tables_in_every_game(game, write, new_agent, random_game):
    agent = new_agent(game, depth=1, heuristic=write(SQUARES))
    score = as_ours(runpy.run_path("mine.py")["score"], [])
    line = random_game(game, 1)[:-1]
    for position in line[:: len(line) // 3]:
        assert_scores_agree(agent, score, position)
    assert agent.user_code.use.way == "tables"


@pytest.mark.parametrize(
    ("game", "moves"),
    [("connect4:rows=7,columns=8,connect=5", "2 0 3 0"), ("gomoku", "c3 a1 d3 a2")],
)
def test_long_lines_become_tables(game, moves, write, new_agent):
    source = "def score(board):\n    return ((board[:, 1:] == 1) & (board[:, :-1] == 1)).sum()"
    agent = new_agent(game, depth=1, heuristic=write(source))
    assert agent.user_code.use.way == "tables"
    assert agent.analyse(arena.position(game, moves), False).score == 2


def of_a_side(function):
    def score(position, searcher):
        with np.errstate(all="ignore"):
            return min(max(float(function(position.board.copy(), searcher)), -1e300), 1e300)

    return score


def assert_it_scores_as_written(file, run_as, seed, new_agent, random_game):
    """Give the way. Where the function raises, so must the agent."""
    game, score = find_game(GAME), of_a_side(runpy.run_path(file)["score"])
    board = {"type": "array", "index": "row_column", "row_0": "top", "symbols": [0, 1, 2]}
    options = {"board": board, "sides": [1, 2], "arguments": ["board", "side"]}
    try:
        agent = new_agent(game, depth=1, heuristic=file, run_as=run_as, **options)
    except arena.InputError as error:
        assert re.search("raised|returned NaN", str(error))
        return "refused"
    for position in (each for key in range(3) for each in random_game(game, seed + key)[1:-1]):
        agent.start(0, position.to_move)
        try:
            expected = score(position, position.to_move)
        except (ArithmeticError, LookupError, ValueError):
            expected = math.nan
        found = agent._searcher.static(position)
        assert found == expected or (math.isnan(found) and math.isnan(expected)), str(position)
    return agent.user_code.use.way


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 40, 10))
def test_random_functions_score_as_written_when_traced(first, write, new_agent, random_game):
    ways = [
        assert_it_scores_as_written(write(random_function(n)), "auto", n, new_agent, random_game)
        for n in range(first, first + 10)
    ]
    assert ways.count("tables") >= 4


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_random_functions_score_alike_in_all_three_ways(seed, write, new_agent, random_game):
    file = write(random_function(seed, for_numba=True))
    ways = [assert_it_scores_as_written(file, way, seed, new_agent, random_game) for way in WAYS]
    assert ways == ["tables", "compiled", "interpreted"]


# No random game has this corner.
OPENING = "0 0 0 0 0 0 1 1 6 1 1 6 6 6"
RARE_RULE = """
    import numpy as np
    def score(board, piece):
        is_corner = board[:, 0].all() and board[2:, 1].all() and board[2:, 6].all()
        if is_corner and np.count_nonzero(board) < 24 and board[5, 0] == board[5, 6]:
            return 10 * (board[:, 5] == piece).sum() + 1000
        return (board[:, 3] == piece).sum() - (board[:, 3] == 3 - piece).sum()
"""
LETTERS = """
    def score(board, piece):
        centre = [row[3] for row in board]
        return centre.count(piece) - centre.count("O" if piece == "X" else "X")
"""
UPRIGHT = {"board": {"row_0": "top"}}


def test_tables_keep_a_rare_rule(write, new_agent):
    agent = new_agent("connect4", depth=2, heuristic=write(RARE_RULE), **UPRIGHT)
    position = arena.position("connect4", OPENING)
    assert_scores_agree(agent, of_a_side(runpy.run_path("mine.py")["score"]), position)
    assert (agent.analyse(position, False).static, agent.user_code.use.way) == (1000, "tables")


CENTRE = "(board[:, 3] == piece).sum()"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (f"CALLS.append(0); return {CENTRE} + 0 * len(CALLS)", "an earlier call has left behind"),
        (f"return {CENTRE} + 0 * random.random()", r"line 4.*calls `random`, which is not known"),
        (f"return KNOWN.setdefault((board.tobytes(), piece), {CENTRE})", "take its cache out"),
    ],
)
def test_what_has_no_tables_is_told_why(body, reason, write, static):
    source = f"import random\nCALLS, KNOWN = [], {{}}\ndef score(board, piece):\n    {body}"
    for _ in ("tracing", "from the disk"):
        score, agent = static(write(source))
        assert (score, agent.user_code.use.way != "tables") == (2, True)
        assert re.search(reason, str(agent.user_code.use))


SCANS = {
    "a call that is made for both sides": """
        def count(board, piece):
            return sum(row.count(piece) for row in board[3:])
        def score(board, piece):
            before = count(board, piece) - count(board, 3 - piece)
            board[5][0] = piece
            return 100 * before + count(board, piece)
    """,
    "a call that reads a global": """
        def count(board):
            return board[5].count(wanted)
        def score(board, piece):
            global wanted
            wanted = piece
            own, wanted = count(board), 3 - piece
            return 10 * own - count(board)
    """,
    "sets": """
        def score(board, piece):
            pairs = [set(row[2:4]) for row in board]
            seen = {(r, c) for r in range(6) for c in range(7) if board[r][c] == piece}
            seen.discard((5, 3))
            own = sum(3 * (pair == {piece}) + (pair <= {0, piece}) for pair in pairs)
            return own + 50 * ((5, 3) in seen) + 100 * ((5, 2) in seen)
    """,
    "lists that come and go": """
        def score(board, piece):
            own = [9]
            for column in range(7):
                if board[5][column] == piece:
                    own.insert(0, column)
            return 10 * own[0] + len(own) + 100 * (own == [3, 9]) + 1e-320 * (own[-1] == 9)
    """,
    "a dataclass that works something out": """
        from dataclasses import dataclass
        @dataclass
        class Tally:
            cells: list
            piece: int
            def __post_init__(self):
                self.count = self.cells.count(self.piece)
        def score(board, piece):
            return Tally(board[5], piece).count
    """,
}


@pytest.mark.parametrize("habit", SCANS)
def test_a_habit_is_traced_as_python_runs_it(habit, write, new_agent, random_game):
    board = {"type": "list", "index": "row_column", "row_0": "top", "symbols": [0, 1, 2]}
    options = {"board": board, "arguments": ["board", "side"], "sides": [1, 2]}
    agent = new_agent("connect4", depth=1, heuristic=write(SCANS[habit]), **options)
    assert agent.user_code.use.way == "tables", agent.user_code.use
    score = runpy.run_path("mine.py")["score"]
    for position in (p for seed in range(4) for p in random_game(find_game("connect4"), seed)[:-1]):
        expected = score(position.board.tolist(), position.to_move)
        assert agent.analyse(position, False).static == expected


def test_a_table_of_scores_that_others_fill_too_is_kept(write, static, position):
    source = f"""
        BOOK = {{}}
        BOOK[{str(position.board.tolist())!r}, 1] = 99
        def score(board, piece):
            key = str(board.tolist()), piece
            if key in BOOK:
                return BOOK[key]
            worth = {CENTRE}
            BOOK[key] = worth
            return worth
    """
    assert static(write(source), **UPRIGHT)[0] == 99


def test_state_that_does_not_reach_the_score_is_harmless(write, static):
    source = f"CALLS = 0\ndef score(board, piece):\n    global CALLS; CALLS += 1; return {CENTRE}"
    score, agent = static(write(source))
    assert (score, agent.user_code.use.way) == (2, "tables")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (
            f"POINTS = {{0: 1}}\ndef score(board, piece):\n    return POINTS[0] * {CENTRE}",
            r"line 3, `return POINTS\[.*`: POINTS is a dict outside any function; use a list",
        ),
        (f"class Bot:\n    def score(self, board, piece):\n        return {CENTRE}", "no objects"),
        (
            "def score(board, piece):\n    return (0.1 * (board == piece)).sum()",
            "last digits differ",
        ),
    ],
)
def test_what_does_not_compile_is_told_why(source, reason, write, static):
    agent = static(write(source), run_as="compiled")[1]
    assert agent.user_code.use.way == "interpreted"
    assert re.search(f"runs interpreted.*{reason}", agent.user_code.notices[-1])


@pytest.mark.parametrize("run_as", ["auto", "compiled"])
def test_a_whole_number_that_overflows_is_left_to_python(run_as, write, static):
    source = f"def score(board, piece):\n    return 100 ** (6 * int({CENTRE}))"
    assert static(write(source), run_as=run_as)[0] == 1e24


def test_a_recursion_that_never_ends_is_named(write):
    source = f"""
        def deeper(n):
            return deeper(n + 1) + 1
        def score(board, piece):
            return deeper(0) if board[0, 0] and board[5, 6] == board[5, 1] == 0 else {CENTRE}
    """
    agent = {"type": "minimax", "depth": 1, "heuristic": write(source), **UPRIGHT}
    with pytest.raises(arena.InputError, match=r"score raised RecursionError.*\(line 3\)"):
        arena.analyse(arena.position("connect4", "0 0 0 0 0"), agent)


@pytest.mark.parametrize("run_as", WAYS)
def test_a_jitted_helper_cannot_read_past_the_board(run_as, write, static):
    source = """
        from numba import njit
        @njit
        def at(board, row, column):
            return board[row, column]
        def score(board, weights, info):
            return at(board, 6, 2)
    """
    with pytest.raises(arena.InputError, match=r"index 6 is out of bounds for axis 0.*line 5"):
        static(write(source), run_as=run_as)


@pytest.mark.parametrize("run_as", ["auto", "compiled"])
def test_a_jitted_helper_keeps_its_signature(run_as, write, static):
    source = """
        from numba import njit
        @njit("int8(int64)")
        def wrapped(number):
            return number
        def score(board, weights, info):
            return wrapped(200 + board[5, 3])
    """
    assert static(write(source), run_as=run_as)[0] == 201 - 256


def test_a_function_may_fail_on_floating_discs(write, static):
    source = f"""
        def score(board, piece):
            assert not ((board[:-1] != 0) & (board[1:] == 0)).any()
            return {CENTRE}
    """
    score, agent = static(write(source))
    assert (score, agent.user_code.use.way) == (2, "tables")


def test_tables_follow_their_data(write, static, tmp_path):
    source = f"""
        from pathlib import Path
        WORTH = int(Path(__file__).with_name("worth.txt").read_text())
        def score(board, piece):
            return WORTH * {CENTRE}
    """
    file, scores = write(source), []
    for worth in ("1", "5", "1"):
        (tmp_path / "worth.txt").write_text(worth)
        scores.append(static(file)[0])
    assert scores == [2, 10, 2]


def test_tables_in_the_compiled_referee_play_the_functions_own_games(write, play, tmp_path):
    (tmp_path / "book.txt").write_text("\n".join(["3 3", "2 4", OPENING]))

    def games(run_as):
        agent = {"type": "minimax", "heuristic": write(RARE_RULE), "run_as": run_as, **UPRIGHT}
        config = {"game": "connect4", "seeds": 3, "openings": {"file": "book.txt"}}
        config |= {"agents": {"A": agent | {"depth": 2}}, "opponents": ["RandomAI"]}
        return play(config, tmp_path / run_as, jobs=1)[["first", "seed", "moves"]]

    assert games("auto").equals(games("interpreted"))


def test_an_edit_to_a_file_that_it_does_not_use_replays_nothing(write, play, tmp_path):
    agent = {"type": "minimax", "depth": 1, "heuristic": write(RARE_RULE), **UPRIGHT}
    config = {"game": "connect4", "seeds": 1, "agents": {"A": agent}, "opponents": ["RandomAI"]}
    ids = []
    for text in ("BEFORE = 1", "AFTER = 1"):
        write(text, name="other.py")
        ids.append(play(config, tmp_path / "run", jobs=1)["id"].tolist())
    assert ids[0] == ids[1]


def test_global_lists_are_frozen_for_numba(write, static):
    source = f"WORTH = [[1, 0.5]]\ndef score(board, piece):\n    return WORTH[0][1] * {CENTRE}"
    score, agent = static(write(source), run_as="compiled")
    assert (score, agent.user_code.use.way) == (1, "compiled")


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (RARE_RULE, "sped up in a way that was not proven"),
        ("def score(board, piece): return [row[3] for row in board].count(piece)", None),
        (LETTERS, "now called in another way"),
    ],
    ids=["rare rule", "sum", "letters"],
)
def test_what_earlier_releases_got_wrong_gives_an_agent_another_key(source, why, write, static):
    changes = static(write(source), **UPRIGHT)[1].user_code._seen().changes
    assert [why in change for change in changes] == ([True] if why else [])
