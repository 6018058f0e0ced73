"""The scores here are read off this board, on which the first player, 1, is to move:

. . . . . . .
. . . . . . .
. . . 2 . . .
. . 2 1 . . .
1 . 1 2 . . .
2 1 2 1 1 . 2
"""

import re
import time

import numpy as np
import pytest

import arena
from arena_agents.own_heuristic.finding import trial

CENTRE_AND_CORNER = 10 * 2 - 1  # two discs in the centre, and the opponent's in the corner

FORMS = {
    "score": """
        def score(board):
            return 10 * (board[:, 3] == 1).sum() - (board[5, 0] == 2)
    """,
    "with_piece": """
        def with_piece(board, piece):
            return 10 * (board[:, 3] == piece).sum() - (board[5][0] == 3 - piece)
    """,
    "decorated": """
        import time
        SECONDS = []
        def timed(function):
            def wrapper(*arguments, **named):
                started = time.time()
                answer = function(*arguments, **named)
                SECONDS.append(time.time() - started)
                return answer
            return wrapper
        @timed
        def decorated(piece, board, is_game_over):
            score = 10 * (board[:, 3] == piece).sum() - (board[5][0] == 3 - piece)
            return 0 if is_game_over else score
    """,
    "on_lists": """
        def on_lists(board, piece, verbose=False):
            return 10 * [row[3] for row in board].count(piece) - board[5][:1].count(3 - piece)
    """,
    "kaggle": """
        def middle(settings):
            return settings["columns"] // 2
        def kaggle(board, weights, info):
            return 10 * (board[:, middle(info)] == weights).sum() - (board[-1, 0] == 2)
    """,
    "ours": """
        def ours(grid, mark, config):
            return 10 * (grid[:, 3] == config.to_move).sum() - (grid[5, 0] == 2) + len(mark)
    """,
    "ours_with_a_default": """
        def ours_with_a_default(board, weights, info):
            last = getattr(info, "rows", 6) - 1
            return 10 * (board[:, 3] == 1).sum() - (board[last, 0] == 2) + weights.sum()
    """,
    "keeps_its_default": """
        def keeps_its_default(board, centre_weight=10):
            return centre_weight * (board[:, 3] == 1).sum() - (board[5, 0] == 2)
    """,
    "copies_its_lists": """
        def copies_its_lists(board, piece):
            trial = [row[:] for row in board]
            trial[0][3] = piece
            return 10 * sum(row[3] == piece for row in board) - (board[5][0] == 3 - piece)
    """,
    "ignores_its_config": """
        def ignores_its_config(grid, mark, config):
            return 10 * list(grid[:, 3]).count(mark) - (grid[5, 0] == 2)
    """,
    "signed": """
        import numpy as np
        WORTH = np.zeros((6, 7))
        WORTH[5, 3], WORTH[5, 0] = 20, 1
        def signed(board):
            return np.sum(board * WORTH)
    """,
    "Bot.rate": """
        class Bot:
            def __init__(self, player_number, depth, board_width, verbose=False):
                self.own, self.other = player_number, 3 - player_number
            def rate(self, board):
                return 10 * (board[:, 3] == self.own).sum() - (board[5, 0] == self.other)
    """,
    "only_method": """
        class Bot:
            @staticmethod
            def only_method(board, piece):
                return 10 * (board[:, 3] == piece).sum() - (board[5, 0] == 3 - piece)
    """,
    "bot.rate": """
        class Bot:
            def __init__(self, alpha, beta):
                self.alpha, self.beta = alpha, beta
            def rate(self, board):
                return self.alpha * (board[:, 3] == 1).sum() - self.beta * (board[5, 0] == 2)
        bot = Bot(10, 1)
    """,
    "nested": """
        def agent(obs, config):
            import numpy as np
            if obs.step == 0:
                return 3
            middle, calls = config.columns // 2, 0
            def count(grid, mark):
                nonlocal calls
                calls += 1
                return np.count_nonzero(grid[:, middle] == mark)
            def nested(grid, mark, config):
                return WEIGHT * count(grid, mark) - (grid[config.rows - 1, 0] == 2)
            WEIGHT = 10
            book = open("no such opening book").read()
            scores = {column: nested(None, column, None) for column in range(7)}
            best = max(scores, key=scores.get)
            return book or best
    """,
    "favours_two": """
        AI_PIECE = 2
        def favours_two(board):
            return 10 * (board[:, 3] == AI_PIECE).sum() - (board[5, 0] == 1)
    """,
}
CALLS = {
    "score": "score(board), on a NumPy array with row 0 on top, for the first player (as won",
    "on_lists": "on_lists(board, 1 or 2), on a list with row 0 on top",
    "decorated": "decorated(1 or 2, board, False)",
    "kaggle": "kaggle(board, 1 or 2, config)",
    "ours": "ours(board, weights, info)",
    "Bot.rate": "Bot(1 or 2, 1, 7, False).rate(board)",
    "favours_two": "for the second player",
}
# Most of these say in no other way which way up their board is.
UPRIGHT = {"board": {"row_0": "top"}}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_is_called_as_it_was_meant(name, write, static):
    score, agent = static(f"{write(FORMS[name])}:{name}", **UPRIGHT)
    assert (score, agent.user_code.use.way) == (CENTRE_AND_CORNER, "tables")
    assert CALLS.get(name, "") in str(agent.user_code.use)


@pytest.mark.parametrize("name", ["with_piece", "favours_two"])
def test_the_searching_side_is_the_functions_own(name, write, static, position):
    """The second player has two discs in the centre too, and the corner is its own."""
    heuristic = f"{write(FORMS[name])}:{name}"
    assert static(heuristic, position.play(6), run_as="interpreted", **UPRIGHT)[0] == 20


@pytest.mark.parametrize("run_as", ["auto", "compiled"])
@pytest.mark.parametrize(
    ("board", "corner"),
    [
        ({"row_0": "bottom"}, "board[0, 0] == 2"),
        ({"index": "column_row", "symbols": [0, 1, -1]}, "board[0, 5] == -1"),
        ({"index": "flat", "type": "tuple"}, "board[35:36] == (2,)"),
        ({"symbols": "0/2/1"}, "piece == 2 and board[5, 0] == 1"),
        ({"symbols": [" ", "x", "o"]}, "piece == 'x' and board[5][:2] == ['o', 'x']"),
        ({"symbols": [None, True, False]}, "board[5][0] is False and board[0][0] is None"),
    ],
)
def test_the_board_option(board, corner, run_as, write, static):
    file = write(f"def score(board, piece):\n    return 7 * ({corner})")
    options = {"board": {"row_0": "top"} | board, "arguments": ["board", "side"], "run_as": run_as}
    assert static(file, **options)[0] == 7


@pytest.mark.parametrize(
    ("game", "moves", "board", "seen"),
    [
        # In the fourth column from the bottom, then in the third; a column has 7 bits.
        ("connect4", "3 2", "bitboards/padded_columns/bottom", "(1 << 21, 1 << 14)"),
        ("connect4", "3 2", "text/flat_columns/bottom", "'0' * 12 + '200000100000' + '0' * 18"),
        # The third pit's four seeds reach the store, and the first pit's go to the next four.
        ("kalah", "3 1", "list/ring", "[0, 5, 1, 6, 6, 5, 1] + [4] * 6 + [0]"),
        ("kalah", "3 1", "list/ring_from_store", "[0, 0, 5, 1, 6, 6, 5, 1] + [4] * 6"),
        ("kalah", "3 1", "list/side_pit", "[[0, 5, 1, 6, 6, 5, 1], [4] * 6 + [0]]"),
        ("ultimate", "13", "list/flat_boards", "[0, 0, 1] + [0] * 78"),
        ("ultimate", "21", "list/board_cell", "[[0] * 9, [1] + [0] * 8] + [[0] * 9] * 7"),
    ],
)
def test_every_plain_layout(game, moves, board, seen, write, static):
    layout = dict(zip(("type", "index", "row_0"), board.split("/"), strict=False))
    file = write(f"def score(board, side):\n    return side * (board == {seen})")
    position = arena.position(game, moves)
    options = {"board": layout, "sides": [5, 7], "run_as": "interpreted"}
    assert static(file, position, **options)[0] == (5, 7)[position.to_move - 1]


@pytest.mark.parametrize(
    ("game", "moves", "body", "score"),
    [
        # Othello after d3: the first player has four discs, and the second, who is to move, one.
        ("othello", "d3", "sum(row.count(side) - row.count(OTHER[side]) for row in board)", -3),
        ("othello", "d3", "side * sum(map(sum, board))", -3),
        ("othello", "d3", "bin(board[side - 1]).count('1') - bin(board[2 - side]).count('1')", -3),
        ("connect4", "3 2 3", "board[3::7].count(str(side)) - board[3::7].count('0')", -4),
    ],
)
def test_symbols_and_sides_are_found(game, moves, body, score, write, static):
    source = f"OTHER = {{'B': 'W', 'W': 'B'}}\ndef score(board, side):\n    return {body}"
    assert static(write(source), arena.position(game, moves))[0] == score


def test_a_function_with_a_side_gets_the_real_board(write, static):
    """Only the first player has its discs counted."""
    file = write(
        "def score(grid, mark, config):\n    return (mark == 1) * (grid == mark).sum() + mark"
    )
    scores = [static(file, arena.position("connect4", moves))[0] for moves in ("3 2", "3 2 3")]
    assert scores == [1 + 1, 0 + 2]


ASKED = {
    "sum(column.count(piece) ** 2 for column in board)": ["index=row_column", "index=column_row"],
    "(board[:, 3] == piece).sum() - (board[:, 3] == 2).sum()": ["board/side/", "board/1/"],
    "sum(board[0][c] == piece for c in range(4))": ["board.row_0=top", "board.row_0=bottom"],
    "depth + sum(row[3] == piece for row in board)": ["arguments=board/side/0", "board/side/4"],
}


@pytest.mark.parametrize("body", ASKED)
def test_readings_that_differ_are_asked_about(body, write, static):
    file = write(f"def score(board, piece, depth):\n    return {body}")
    with pytest.raises(arena.InputError, match="can be read in several ways") as error:
        static(file)
    assert all(option in str(error.value) for option in ASKED[body])


def test_a_flag_says_whether_it_is_its_own_turn(write, new_agent, position):
    source = """
        AI = 2
        def score(board, is_maximizing):
            return (3 if is_maximizing else 1) * sum(row[3] == AI for row in board)
    """
    with pytest.raises(arena.InputError, match="arguments=board/own_turn"):
        new_agent("connect4", heuristic=write(source))
    agent = new_agent("connect4", depth=1, heuristic="mine.py", arguments="board/own_turn")
    found = agent.analyse(position, False)
    assert (found.static, found.score) == (3 * 2, 1 * 3)


def test_each_option_that_is_offered_gives_the_score_beside_it(write):
    file = write("def score(board, piece, depth):\n    return depth + board[0][:4].count(piece)")
    agent = f"minimax,depth=1,heuristic={file}"
    with pytest.raises(arena.InputError) as error:
        arena.analyse(arena.position("connect4"), agent)
    question = str(error.value)
    position = arena.position("connect4", re.search("After the moves '(.*?)'", question)[1])
    rows = [line.split() for line in question.partition("On the command line\n")[2].splitlines()]
    assert len(rows) > 2
    for score, *_, option in rows:
        assert arena.analyse(position, f"{agent},{option}").static == float(score)


def test_a_function_for_a_smaller_board_names_it(write, static):
    source = "def score(board, piece):\n    return sum(row[:9].count(piece) for row in board[:9])"
    with pytest.raises(arena.InputError, match="seems to be for the game gomoku:rows=9,columns=9"):
        static(write(source), arena.position("gomoku"))


def test_time_may_run_out_in_the_last_checks(write, static, monkeypatch):
    corner = trial.Trial.corner_that_it_reads

    def an_hour_later(self):
        now = time.thread_time()
        monkeypatch.setattr(time, "thread_time", lambda: now + 3600)
        return corner(self)

    monkeypatch.setattr(trial.Trial, "corner_that_it_reads", an_hour_later)
    source = "def score(board, piece):\n    return sum(row.count(piece) for row in board)"
    with pytest.raises(arena.InputError, match=r"within 60 s\. Describe the call with `board`"):
        static(write(source))


@pytest.mark.parametrize("own", [1, 2])
def test_the_side_of_an_othello_table_is_found(own, write, static):
    """Most of its squares are bad to have, so counting on more discs would mislead."""
    source = f"""
        import numpy as np
        WORTH = np.full((8, 8), -2)
        WORTH[::7, ::7] = 100
        def score(board):
            return WORTH[board == {own}].sum() - WORTH[board == {3 - own}].sum()
    """
    score, agent = static(write(source), arena.position("othello", "d3"))
    assert (score, agent.user_code.notices) == (-2 * (1 - 4), ())


def test_a_constant_may_turn_the_sign_of_a_function(write, static):
    source = "CENTRE = 3\ndef score(board):\n    return CENTRE * (board[:, 3] == 1).sum()"
    assert static(write(source), constants={"CENTRE": -3})[0] == -6


def test_a_function_that_looks_at_nothing_needs_no_option(write, static):
    assert static(write("def score(board):\n    return 7"))[0] == 7


def test_udacitys_form(write, static):
    source = """
        def custom_score(game, player):
            other = game.get_opponent(player)
            moves = 10 * len(game.get_legal_moves(player)) - len(game.get_legal_moves(other))
            row, column = game.get_player_location(player)
            return moves + 100 * row + 1000 * column + 10000 * game.move_count
    """
    heuristic = f"{write(source)}:custom_score"
    # From a7, in the top left corner, a knight reaches b5 and c6. From d4 it reaches eight squares.
    assert static(heuristic, arena.position("knights", "a7 d4"))[0] == 20 - 8 + 20000
    # Now d4 is to move, and the other knight stands on b5, with a7 taken.
    assert static(heuristic, arena.position("knights", "a7 d4 b5"))[0] == 70 - 4 + 3300 + 30000


@pytest.mark.parametrize(
    ("source", "options", "error"),
    [
        ("def score(): pass", {}, "cannot tell where it gets the board from"),
        ("def score(b): return 7 + 0 * len(b)", {}, "gives 7 in every position"),
        ("import nowhere\ndef score(b): return nowhere.sum(b)", {}, "not installed.*nowhere"),
        ("def score(b): return b.cells", {}, r"AttributeError.*\(line 1\).*called as score\(board"),
        ("def score(b): return b.sum()", {"weights": [1]}, "takes no `weights`.*`constants`"),
        (
            "class B:\n  def __init__(s): 1 / 0\n  def score(s, b): b, s.a",
            {},
            r"put `bot = B\(...\)`",
        ),
        ("class B:\n  def scor(s, b): 0", {}, "unknown function 'score'; did you mean 'B.scor'"),
        ("def score(b) pass", {}, "SyntaxError.*line 1"),
        ("def score(b): 0", {"board": {"rows": "up"}}, "unknown key 'rows'"),
        ("def score(b): 0", {"board": {"symbols": [0, 1, 1]}}, "three different values"),
    ],
)
def test_a_function_that_cannot_be_called_says_why(source, options, error, write, static):
    with pytest.raises(arena.InputError, match=error):
        static(write(source), **options)


def test_a_built_in_heuristic_has_no_such_options(static):
    with pytest.raises(arena.InputError, match="run_as: is for a heuristic of your own"):
        static("cells", run_as="compiled")


def test_a_function_is_passed_from_python(write, play, tmp_path):
    worth = np.array([1, 2, 3, 4, 3, 2, 1])

    def columns(board, piece):
        return ((board == piece) * worth).sum()

    def edges(board):
        return (board[:, [0, 6]] == 1).sum()

    source = "def score(board, piece):\n    return ((board == piece) @ [1, 2, 3, 4, 3, 2, 1]).sum()"
    agent = {"type": "minimax", "depth": 2, "sweep": {"heuristic": [columns, edges, write(source)]}}
    config = {"game": "connect4", "seeds": 3, "agents": {"A": agent}, "opponents": ["RandomAI"]}
    games = play(config, tmp_path / "run", jobs=1)
    moves = {
        name: games["moves"][(games["first"] == name) | (games["second"] == name)].tolist()
        for name in (f"A[heuristic={name}]" for name in ("columns", "edges", "mine.py"))
    }
    given, other, in_a_file = moves.values()
    assert (len(given), given) == (6, in_a_file)
    assert given != other
