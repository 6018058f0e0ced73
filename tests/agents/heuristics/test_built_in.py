"""The bit tricks and tables, against the definitions written out plainly."""

import dataclasses
import itertools

import numpy as np
import pytest

import arena
from arena.games import find_game
from arena.games.shipped.connectx import CONNECTX
from arena_agents.heuristics import heuristics_for


def full_lines(board, length):
    if board.shape == (9, 9):
        blocks = itertools.product((0, 3, 6), repeat=2)
        return [line for r, c in blocks for line in full_lines(board[r : r + 3, c : c + 3], 3)]
    diagonals = [b.diagonal(k) for b in (board, np.fliplr(board)) for k in range(-19, 20)]
    return [list(line) for line in (*board, *board.T, *diagonals) if len(line) >= length]


def windows(position):
    n = len(position.game.lines[0])
    lines = full_lines(position.board, n)
    return [line[i : i + n] for line in lines for i in range(len(line) - n + 1)]


def consecutive(position, side, weights):
    lines = full_lines(position.board, len(position.game.lines[0]))
    runs = [len(list(run)) for line in lines for by, run in itertools.groupby(line) if by == side]
    return sum(weights[length - 1] for length in runs if length <= len(weights))


def open_lines(position, side, weights):
    own = [window.count(side) for window in windows(position) if 3 - side not in window]
    return sum(weights[count - 1] for count in own if 0 < count <= len(weights))


def cells(position, side, weights):
    return sum(window.count(side) for window in windows(position))


def reached_from(board, square, is_knight):
    for down, right in itertools.product(range(-2, 3), repeat=2):
        if abs(down * right) != 2 if is_knight else max(abs(down), abs(right)) != 1:
            continue
        r, c = square[0] + down, square[1] + right
        while 0 <= r < len(board) and 0 <= c < len(board[0]) and board[r, c] == 0:
            yield r, c
            if is_knight:
                break
            r, c = r + down, c + right


def distances(position, side):
    board, is_knight = position.board, position.game.name == "knights"
    if side not in board:
        return dict.fromkeys(map(tuple, np.argwhere(board == 0)), 1)
    frontier, found, distance = [tuple(np.argwhere(board == side)[0])], {}, 0
    while frontier:
        distance += 1
        frontier = {s for at in frontier for s in reached_from(board, at, is_knight)} - set(found)
        found |= dict.fromkeys(frontier, distance)
    return found


def mobility(position, side, weights):
    return weights[0] * list(distances(position, side).values()).count(1)


def territory(position, side, weights):
    ours, theirs = distances(position, side), distances(position, 3 - side)
    return weights[0] * sum(distance < theirs.get(square, 99) for square, distance in ours.items())


def centre(position, side, weights):
    middle = (np.array(position.board.shape) - 1) / 2
    return -weights[0] * ((np.argwhere(position.board == side) - middle) ** 2).sum()


def discs(position, side, weights):
    return weights[0] * (position.board == side).sum()


def corners(position, side, weights):
    return weights[0] * (position.board[[0, 0, -1, -1], [0, -1, 0, -1]] == side).sum()


def squares(position, side, weights):
    half = len(position.board) // 2
    kinds = np.array([[0, 1, 3, 3], [1, 2, 4, 4], [3, 4, 5, 5], [3, 4, 5, 5]])[:half, :half]
    table = np.array(weights)[np.pad(kinds, (0, half), "symmetric")]
    return table[position.board == side].sum()


def kalah_row(position, side):
    """Its pits in sowing order, then its store."""
    return (position.board if side == 1 else np.rot90(position.board, 2))[1, 1:]


def stores(position, side, weights):
    return weights[0] * kalah_row(position, side)[-1]


def seeds(position, side, weights):
    return weights[0] * kalah_row(position, side)[:-1].sum()


def extra_turns(position, side, weights):
    return weights[0] * (kalah_row(position, side)[:-1] % 13 == [6, 5, 4, 3, 2, 1]).sum()


def small_boards(position):
    return position.board.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 3, 3)


def winner_of(board):
    return next((line[0] for line in full_lines(board, 3) if line == [line[0] or -1] * 3), 0)


def boards(position, side, weights):
    return weights[0] * [winner_of(board) for board in small_boards(position)].count(side)


def lines(position, side, weights):
    in_play = [board for board in small_boards(position) if 0 in board and not winner_of(board)]
    closed = [winner_of(board) or 3 * (0 not in board) for board in small_boards(position)]

    def total(board, one, two):
        counts = [line.count(side) for line in full_lines(board, 3) if set(line) <= {0, side}]
        return one * counts.count(1) + two * counts.count(2)

    small = sum(total(board, *weights[:2]) for board in in_play)
    return small + total(np.reshape(closed, (3, 3)), *weights[2:])


LINE_GAMES = ["connect4", "tictactoe", "nineboard", "mnk", "connect4:rows=7,columns=8,connect=5"]
CASES = [
    *itertools.product([*LINE_GAMES, "gomoku"], (consecutive, open_lines, cells)),
    *itertools.product(["isolation", "knights", "isolation:rows=5,columns=6"], (mobility, centre)),
    *itertools.product(["isolation", "knights", "isolation:rows=5,columns=6"], [territory]),
    *itertools.product(["othello", "othello:size=4"], (discs, corners, squares)),
    *itertools.product(["gomoku:rows=20,columns=20"], (consecutive, open_lines, cells)),
    ("mnk:rows=5,columns=6,exact=true", consecutive),  # an overline counts for nothing
    ("ultimate:tie=boards", lines),
    *itertools.product(["kalah"], (stores, seeds, extra_turns)),
    *itertools.product(["ultimate"], (boards, lines, open_lines, cells)),
]


@pytest.mark.parametrize(
    ("name", "total"),  # each further board is compiled anew
    [pytest.param(*case, marks=[pytest.mark.slow] * (":rows" in case[0])) for case in CASES],
)
def test_a_heuristic_is_its_definition(name, total, new_agent, random_game):
    count = len(heuristics_for(find_game(name))[total.__name__].weights)
    own, other = [1.5, 25, 1000, 3, -4, 11][:count], [-3, 0.25, 7, 50, 2, 6][:count]
    agent = new_agent(name, depth=1, heuristic=total.__name__, weights=own, opponent_weights=other)

    def value(position, searcher):
        return total(position, searcher, own) - total(position, 3 - searcher, other)

    for seed in range(3):
        line = random_game(find_game(name), seed)[:-1]
        for position in line[:: 1 + len(line) // 30]:
            analysis = agent.analyse(position, all_moves=True)
            assert analysis.static == value(position, position.to_move)
            # One ply on, whoever is to move, the score is still the searcher's.
            move = position.legal_moves[-1]
            if not position.play(move).is_over:
                assert analysis.moves[str(move)] == value(position.play(move), position.to_move)


@pytest.mark.slow
def test_threats_on_any_board_are_those_of_the_usual_one(new_agent, random_game):
    usual = find_game("connect4")
    general = dataclasses.replace(CONNECTX.build(rows=6, columns=7, connect=4), family="connect4")
    ours, theirs = (new_agent(game, depth=1, heuristic="threats") for game in (general, usual))
    for seed in range(20):
        for a, b in zip(random_game(general, seed)[:-1], random_game(usual, seed), strict=False):
            assert ours.analyse(a, False).static == theirs.analyse(b, False).static


@pytest.mark.parametrize(
    ("name", "moves", "ours", "theirs"),
    [
        ("connect4", "0 0 0 0 0 0", 6, 6),
        ("othello", "d3", 3, 3),
        ("othello:size=4", "b1 c1 d3 a1", 0, 4),
        ("kalah", "1", 6, 5),
        ("nineboard", "15 51", 8, 70 / 8),  # the average of the replies
    ],
)
def test_mobility_counts_both_sides_moves(name, moves, ours, theirs, new_agent):
    agent = new_agent(name, depth=1, heuristic="mobility", opponent_weights=[100])
    assert agent.analyse(arena.position(name, moves), False).static == ours - 100 * theirs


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


@pytest.mark.parametrize(
    ("name", "heuristic"), [("connect4", "threats"), ("nineboard", "tactics"), ("mnk", "threats")]
)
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
