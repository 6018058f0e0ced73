"""The bit tricks and tables, against the definitions written out plainly."""

import itertools

import numpy as np
import pytest

import arena
from arena.games import find_game


def full_lines(board):
    if board.shape == (9, 9):
        blocks = itertools.product((0, 3, 6), repeat=2)
        return [line for r, c in blocks for line in full_lines(board[r : r + 3, c : c + 3])]
    diagonals = [b.diagonal(k) for b in (board, np.fliplr(board)) for k in range(-6, 7)]
    return [list(line) for line in (*board, *board.T, *diagonals) if len(line) >= to_win(board)]


def to_win(board):
    return 4 if board.shape == (6, 7) else 3


def windows(board):
    n = to_win(board)
    return [line[i : i + n] for line in full_lines(board) for i in range(len(line) - n + 1)]


def consecutive(board, side, weights):
    runs = (run for line in full_lines(board) for run in itertools.groupby(line))
    return sum(weights[len(list(run)) - 1] for owner, run in runs if owner == side)


def open_lines(board, side, weights):
    return sum(
        weights[w.count(side) - 1] for w in windows(board) if side in w and 3 - side not in w
    )


def cells(board, side, weights):
    return sum(window.count(side) for window in windows(board))


def distances(board, side):
    frontier, found = [tuple(np.argwhere(board == side)[0])], {}
    distance = 0
    while frontier:
        distance += 1
        reached = set()
        for (row, column), (down, right) in itertools.product(frontier, np.ndindex(3, 3)):
            r, c = row + down - 1, column + right - 1
            while (r, c) != (row, column) and 0 <= r < 8 and 0 <= c < 8 and board[r, c] == 0:
                reached.add((r, c))
                r, c = r + down - 1, c + right - 1
        frontier = reached - set(found)
        found |= dict.fromkeys(frontier, distance)
    return found


def mobility(board, side, weights):
    return weights[0] * list(distances(board, side).values()).count(1)


def territory(board, side, weights):
    ours, theirs = distances(board, side), distances(board, 3 - side)
    return weights[0] * sum(distance < theirs.get(square, 99) for square, distance in ours.items())


LINE_GAMES = {"connect4": 3, "tictactoe": 2, "nineboard": 2}
CASES = [
    *(
        (name, total, count)
        for name, count in LINE_GAMES.items()
        for total in (consecutive, open_lines)
    ),
    *((name, cells, 0) for name in LINE_GAMES),
    ("isolation", mobility, 1),
    ("isolation", territory, 1),
]


@pytest.mark.parametrize(("name", "total", "count"), CASES)
def test_a_heuristic_is_its_definition(name, total, count, new_agent, random_game):
    own, other = [1.5, 25, 1000][:count], [-3, 0.25, 7][:count]
    agent = new_agent(name, depth=1, heuristic=total.__name__, weights=own, opponent_weights=other)

    def value(position, searcher):
        return total(position.board, searcher, own) - total(position.board, 3 - searcher, other)

    for seed in range(3):
        for position in random_game(find_game(name), seed)[:-1]:
            analysis = agent.analyse(position, all_moves=True)
            assert analysis.static == value(position, position.to_move)
            # One ply on, the opponent is to move, and the score is still the searcher's.
            move = position.legal_moves[-1]
            if not position.play(move).is_over:
                assert analysis.moves[str(move)] == value(position.play(move), position.to_move)


def test_consecutive_agrees_with_the_original_agent(new_agent, reference_rows):
    agent = new_agent("connect4", depth=2, weights=[1, 5, 500])
    for row in reference_rows("consecutive.csv"):
        analysis = agent.analyse(arena.position("connect4", row["position"]), all_moves=False)
        assert (analysis.static, analysis.move) == (int(row["static"]), row["move"]), row


def test_fractional_weights_tie_as_whole_ones_do(new_agent, random_game):
    tenths = new_agent("nineboard", depth=3, weights=[0.1, 0.3])
    whole = new_agent("nineboard", depth=3, weights=[1, 3])
    for position in random_game(find_game("nineboard"), 2)[:-1]:
        a, b = (agent.analyse(position, all_moves=False) for agent in (tenths, whole))
        assert (a.move, a.ties) == (b.move, b.ties)


def test_a_win_outranks_the_largest_weights(new_agent):
    agent = new_agent("connect4", depth=1, weights=[1e9] * 3)
    assert agent.analyse(arena.position("connect4", "6 0 6 1 6 0"), False).move == "6"


@pytest.mark.parametrize(("name", "heuristic"), [("connect4", "threats"), ("nineboard", "tactics")])
def test_a_decisive_guess_is_a_real_win_or_loss(name, heuristic, new_agent, random_game):
    guesser, prover = new_agent(name, depth=1, heuristic=heuristic), new_agent(name, depth=2)
    results = []
    for seed in range(20):
        for position in random_game(find_game(name), seed)[:-1]:
            static = guesser.analyse(position, False).static
            if abs(static) > 1e9:
                results.append(prover.analyse(position, False).result)
                assert results[-1] == ("win" if static > 0 else "loss"), position
    assert set(results) == {"win", "loss"}
