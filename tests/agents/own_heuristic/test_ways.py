"""Tables, compiled code and the interpreter all play the games of the function itself."""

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
@settings(max_examples=15)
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
        way = "compiled" if flaw is not None else "tables"
        assert agent.user_code.use.way == (way if run_as == "auto" else run_as)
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
    ("game", "moves", "way"),
    [
        ("connect4:rows=7,columns=8,connect=5", "2 0 3 0", "tables"),
        ("gomoku", "c3 a1 d3 a2", "compiled"),
    ],
)
def test_lines_of_more_than_eight_cells_compile(game, moves, way, write, new_agent):
    source = "def score(board):\n    return ((board[:, 1:] == 1) & (board[:, :-1] == 1)).sum()"
    agent = new_agent(game, depth=1, heuristic=write(source))
    assert agent.user_code.use.way == way
    assert agent.analyse(arena.position(game, moves), False).score == 2


NO_SUM = "(board[5, 3] == 1) * (board[4, 5] == 2)"


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (
            f"POINTS = {{0: 0, 1: 5}}\ndef score(board):\n    return POINTS[{NO_SUM}]",
            r"line 3, `return POINTS\[.*`: POINTS is a dict outside any function; use a list",
        ),
        (
            f"class Bot:\n    def score(self, board):\n        return {NO_SUM}",
            "line 2 is a method.*make it a plain function",
        ),
        (
            f"def score(board):\n    return 2 ** (70 * int({NO_SUM})) + 1",
            "once compiled.*64 bits",
        ),
    ],
)
def test_an_interpreted_function_is_told_why(source, reason, write, static):
    for _ in ("compiling", "from the disk"):
        agent = static(write(source), board={"row_0": "top"})[1]
        assert agent.user_code.use.way == "interpreted"
        assert re.search(f"runs interpreted.*{reason}", agent.user_code.notices[-1])


def test_global_lists_are_frozen(write, static):
    source = f"WORTH = [[1, 0.5], [2, 4]]\ndef score(board):\n    return WORTH[1][int({NO_SUM})]"
    score, agent = static(write(source), board={"row_0": "top"})
    assert (score, agent.user_code.use.way) == (2, "compiled")


@pytest.mark.parametrize("arguments", ["board", "board, weights, info"])
def test_fractions_that_numba_adds_in_another_order(arguments, write, static):
    source = f"import numpy as np\ndef score({arguments}):\n    return np.sum(0.1 * (board == 1))"
    agent = static(write(source))[1]
    assert agent.user_code.use.way == "interpreted"
    assert "last digits differ" in agent.user_code.notices[-1]


@pytest.mark.parametrize("more", ["", "import json"])
def test_a_jitted_helper_cannot_read_past_the_board(more, write, static):
    source = f"""
        from numba import njit
        @njit
        def at(board, row, column):
            return board[row, column]
        def score(board, weights, info):
            {more}
            return at(board, 6, 2)
    """
    with pytest.raises(arena.InputError, match=r"index 6 is out of bounds for axis 0.*line 5"):
        static(write(source))


def test_a_jitted_helper_keeps_its_signature(write, static):
    source = f"""
        from numba import njit
        @njit("int8(int64)")
        def wrapped(number):
            return number
        def score(board, weights, info):
            return wrapped(200 + {NO_SUM})
    """
    score, agent = static(write(source))
    assert (score, agent.user_code.use.way) == (200 - 256, "compiled")


@pytest.mark.parametrize("trouble", ["raise ValueError", "while True: pass"])
def test_a_function_may_fail_on_floating_discs(trouble, write, static, monkeypatch):
    monkeypatch.setattr("arena_agents.own_heuristic.tables._SECONDS_FOR_A_PROBE", 0.3)
    source = f"""
        def score(board):
            if ((board[:-1] != 0) & (board[1:] == 0)).any():
                {trouble}
            return (board[:, 3] == 1).sum()
    """
    score, agent = static(write(source), board={"row_0": "top", "symbols": [0, 1, 2]})
    assert (score, agent.user_code.use.way) == (2, "compiled")


def test_tables_are_made_once_and_follow_their_data(write, static, tmp_path):
    source = """
        from pathlib import Path
        CALLS = []
        WORTH = int(Path(__file__).with_name("worth.txt").read_text())
        def score(board):
            CALLS.append(0)
            return WORTH * (board[:, 3] == 1).sum()
    """
    file, scores, calls = write(source), [], []
    for worth in ("1", "1", "5"):
        (tmp_path / "worth.txt").write_text(worth)
        score, agent = static(file)
        made = agent.user_code._heuristic._call.function.__globals__["CALLS"]
        scores.append(score)
        calls.append(len(made))
        made.clear()
    assert scores == [2, 2, 10]
    assert calls[1] < calls[0] / 5 and calls[2] == calls[0]


# No random game has this corner, and every game of the book does.
OPENING = "0 0 0 0 0 0 1 1 6 1 1 6 6 6"
SPECIAL_CASE = """
    import numpy as np
    def plain(board, piece):
        return (board[:, 3] == piece).sum() - (board[:, 3] == 3 - piece).sum()
    def special(board, piece):
        is_corner = board[:, 0].all() and board[2:, 1].all() and board[2:, 6].all()
        if is_corner and np.count_nonzero(board) < 24 and board[5, 0] == board[5, 6]:
            return 10 * (board[:, 5] == piece).sum()
        return plain(board, piece)
"""


@pytest.mark.usefixtures("blank_plots")
def test_games_of_wrong_tables_are_played_again(write, tmp_path, caplog):
    file = write(SPECIAL_CASE)
    (tmp_path / "book.txt").write_text("\n".join(["3 3"] * 20 + [OPENING] * 4))

    def run(folder, seeds=24, **options):
        agent = {"type": "minimax", "board": {"row_0": "top"}, **options}
        agents = {
            "Special": agent | {"heuristic": f"{file}:special", "sweep": {"depth": [1, 2]}},
            "Plain": agent | {"heuristic": f"{file}:plain", "depth": 1},
        }
        config = {"game": "connect4", "seeds": seeds, "openings": {"file": "book.txt"}}
        config |= {"agents": agents, "opponents": ["RandomAI"]}
        return arena.run(config, tmp_path / folder, jobs=2, progress=False)

    def ways(results):
        return results.standings.sort_values("agent")["heuristic_ran_as"].dropna().tolist()

    columns = ["first", "second", "seed", "moves", "first_nodes", "second_nodes"]
    exact = run("exact", run_as="interpreted").games[columns]
    early = run("early", seeds=5)
    assert ways(early) == ["tables"] * 3

    results = run("late")
    assert "dropped for good" in caplog.text
    assert results.games[columns].equals(exact)
    assert ways(results) == ["tables", "compiled", "compiled"]
    assert "no tables: in play, it gives" in (tmp_path / "late" / "report.html").read_text()

    # Another folder's games with those tables go too, and no others.
    again = run("early", seeds=5)
    is_plain = (early.games["first"] == "Plain") | (early.games["second"] == "Plain")
    assert (again.games["id"] == early.games["id"]).equals(is_plain)
    assert ways(again) == ways(results)


def test_an_analysis_by_wrong_tables_is_done_again(write, new_agent):
    agent = new_agent("connect4", depth=2, heuristic=f"{write(SPECIAL_CASE)}:special")
    assert agent.user_code.use.way == "tables"
    function = runpy.run_path("mine.py")["special"]
    score = as_ours(lambda board, weights, info: function(board, 1), [])
    assert_scores_agree(agent, score, arena.position("connect4", OPENING))
    assert agent.user_code.use.way == "compiled"
