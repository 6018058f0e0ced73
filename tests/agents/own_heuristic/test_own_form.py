import pytest

import arena
from arena.games import find_game

SOURCE = """
import math
import numpy as np
from helper import count

def mine(board, weights, info):
    top = board[: board.shape[0] // 2]
    return weights[0] * count(top, 1) - weights[1] * count(board[:, :2], 2) + info.to_move

def slow(board, weights, info):
    import json
    return json.loads(json.dumps(float(mine(board, weights, info))))

def echo(board, weights, info):
    return 100 * info.last_move + info.to_move

def on_d4(board, weights, info):
    return 1.0 if info.last_move == "d4" else 0.0

def vandal(board, weights, info):
    score = weights[0] * board[5, 3]
    board[:] = 2
    weights[0] = 0
    return score

def product(board, weights, info):
    return weights @ (board[5] == 1).astype(np.float64)

def huge(board, weights, info):
    return math.inf if board[5, 0] == 1 else 0.0

def nan(board, weights, info):
    return math.nan if board[5, 4] == 1 and board[5, 2] == 2 else 0.0

def outside(board, weights, info):
    return board[9, 0] if board[5, 4] == 1 and board[5, 2] == 2 else 0

def raises(board, weights, info):
    import json
    return json.loads("{" if board[5, 4] == 1 and board[5, 2] == 2 else "0")

def divides(board, weights, info):
    import json
    return 1 / (board == 3).sum()

def forgetful(board, weights, info):
    pass
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("heuristic")
    (folder / "helper.py").write_text("def count(cells, side):\n    return (cells == side).sum()\n")
    (folder / "mine.py").write_text(SOURCE)
    return folder / "mine.py"


@pytest.mark.parametrize("name", ["connect4", "isolation"])
def test_compiled_and_interpreted_agree_with_the_function(name, file, new_agent, random_game):
    fast, slow = (
        new_agent(name, depth=2, heuristic=f"{file}:{f}", weights=[3, 0.5], run_as="compiled")
        for f in ("mine", "slow")
    )
    assert fast.user_code.notices == ()
    assert "mine.py:slow runs interpreted" in slow.user_code.notices[0]
    for position in random_game(find_game(name), 0)[:12]:
        a, b = fast.analyse(position, True), slow.analyse(position, True)
        assert (a.move, a.moves, a.static) == (b.move, b.moves, b.static)
        board, own = position.board, position.to_move
        top, left = board[: len(board) // 2], board[:, :2]
        assert a.static == 3 * (top == own).sum() - 0.5 * (left == 3 - own).sum() + 1


def test_info_names_the_last_move_and_who_is_next(file, new_agent):
    analysis = new_agent("nineboard", depth=1, heuristic=f"{file}:echo").analyse(
        arena.position("nineboard", "15"), True
    )
    assert (analysis.static, analysis.moves["57"]) == (1501, 5702)
    agent = new_agent("isolation", depth=1, heuristic=f"{file}:on_d4")
    assert agent.analyse(arena.position("isolation"), False).move == "d4"


def test_changing_its_arguments_harms_nothing(file, new_agent):
    agent = new_agent("connect4", depth=1, heuristic=f"{file}:vandal", weights=7)
    assert agent.analyse(arena.position("connect4"), True).moves == {
        str(m): 7 * (m == 3) for m in range(7)
    }


def test_a_matrix_product_compiles(file, new_agent):
    """Numba needs SciPy for it, which is why arena requires that."""
    agent = new_agent(
        "connect4", depth=1, heuristic=f"{file}:product", weights=list(range(7)), run_as="compiled"
    )
    assert (agent.user_code.notices, agent.analyse(arena.position("connect4"), False).score) == (
        (),
        6,
    )


def test_even_infinity_ranks_below_a_win(file, new_agent):
    agent = new_agent("connect4", depth=1, heuristic=f"{file}:huge")
    assert agent.analyse(arena.position("connect4", "6 5 6 5 6 4"), False).move == "6"
    assert agent.analyse(arena.position("connect4", "6 5"), False).move == "0"


@pytest.mark.parametrize(
    ("function", "complaint"),
    [
        ("nan", "returned NaN in the position '4 2'"),
        ("outside", r"raised IndexError: .*\(line \d+\) in the position '4 2'"),
        ("raises", "raised JSONDecodeError.* in the position '4 2'"),
        ("divides", "raised FloatingPointError.* in the position '0 0'"),
        ("forgetful", "returned None, which is no score, in the position '0 0'"),
        ("mien", "unknown function 'mien'; did you mean 'mine'"),
    ],
)
def test_a_failure_names_the_position_or_the_cause(function, complaint, file):
    agent = {"type": "minimax", "depth": 2, "pruning": False, "heuristic": f"{file}:{function}"}
    with pytest.raises(arena.InputError, match=complaint):
        arena.analyse(arena.position("connect4"), agent)


@pytest.mark.parametrize("interpreted", ["", "import json; json.dumps(0)"])
@pytest.mark.parametrize(
    ("game", "moves", "total", "static"),
    [
        ("kalah", "3 1", "100 * board[1, 7] + board[0, 0]", 1),  # the first side's store is above
        ("gomoku", "o15", "(info.last_move == 'o15') + board[0, 14]", 3),
    ],
)
def test_it_sees_any_board_from_its_side(
    game, moves, total, static, interpreted, new_agent, tmp_path
):
    source = f"def score(board, weights, info):\n    {interpreted}\n    return {total}"
    (tmp_path / "sides.py").write_text(source)
    agent = new_agent(game, depth=1, heuristic=str(tmp_path / "sides.py"), run_as="compiled")
    assert agent.analyse(arena.position(game, moves), False).static == static
    assert bool(agent.user_code.notices) == bool(interpreted)
