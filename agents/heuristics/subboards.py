"""Heuristics of tic-tac-toe and nine-board, looked up in tables over all 3x3 boards.

A table holds each board's score for the side to move: at `code` when that is the first player,
and at `CODES + code` when it is the second. It is built from the weights when an agent starts.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from arena.games import Game
from arena.games.shipped.nineboard import ANY_BOARD, NINEBOARD, NineBoard
from arena.games.shipped.subboard import CELLS, CODES, LINE_DIGITS, empty_cells
from arena.games.shipped.tictactoe import TICTACTOE, TicTacToe
from arena.native.jit import portable

from .registry import DECISIVE, Floats, Score, heuristic

Marks = npt.NDArray[np.bool_]  # by code, line and place along it
Features = Callable[[Marks, Marks], list[Any]]  # (own, other) to counts by code, one a weight


def _runs(own: Marks, other: Marks) -> list[Any]:
    pairs = (own[:, :, 1:] & own[:, :, :-1]).sum((1, 2))
    return [own.sum((1, 2)) - 2 * pairs, pairs]


def _open_lines(own: Marks, other: Marks) -> list[Any]:
    marks = own.sum(2) * ~other.any(2)
    return [(marks == 1).sum(1), (marks == 2).sum(1)]


def _lines_through(own: Marks, other: Marks) -> list[Any]:
    return [own.sum((1, 2))]


def _prospects(own: Marks, other: Marks) -> list[Any]:
    ones, twos = _open_lines(own, other)
    return [ones * (twos == 0), twos > 0]


@functools.cache
def _counts(features: Features, player: int) -> Floats:
    own, other = np.equal(LINE_DIGITS, player), np.equal(LINE_DIGITS, 3 - player)
    return np.array(features(own, other), dtype=np.float64)


def _table(features: Features, mover: Floats, waiter: Floats) -> Floats:
    def totals(player: int, weights: Floats) -> Any:
        counts = _counts(features, player)
        # Not a matrix product, whose rounding may depend on the processor.
        return sum(w * count for w, count in zip([*weights] or [1.0], counts, strict=True))

    return np.concatenate([totals(p, mover) - totals(3 - p, waiter) for p in (1, 2)])


def one_board(state: TicTacToe, table: Floats, last_move: int) -> float:
    return float(table[CODES * state.turn + state.code])


@portable
def nine_boards(state: NineBoard, table: Floats, last_move: int) -> float:
    total = 0.0
    for board in range(CELLS):
        total += table[CODES * state.turn + state.code(board)]
    return total


open_lines_table = functools.partial(_table, _open_lines)


def register_line_heuristics(games: Game | str, score: Score, *, default: bool = True) -> None:
    """`score` adds up the table's entries. With `default`, open lines are the games' default."""
    for name, features, weights, about in (
        ("consecutive", _runs, (1, 25), "Unbroken runs of one and two marks."),
        ("open_lines", _open_lines, (1, 1), "Lines with one and two own marks and no other."),
        ("cells", _lines_through, (), "The number of winning lines through each mark."),
    ):
        heuristic(
            games,
            name=name,
            about=about,
            weights=weights,
            table=functools.partial(_table, features),
            default=default and features is _open_lines,
        )(score)


register_line_heuristics(TICTACTOE, one_board)
register_line_heuristics(NINEBOARD, nine_boards)


# After the usual table, by player and code: 1 where that player can complete a line.
_CAN_WIN = 2 * CODES


def _tactics_table(mover: Floats, waiter: Floats) -> Floats:
    can_win = [_counts(_prospects, player)[1] for player in (1, 2)]
    return np.concatenate([_table(_prospects, mover, waiter), *can_win])


@heuristic(NINEBOARD, weights=(1, 10), table=_tactics_table)
def tactics(state: NineBoard, table: Floats, last_move: int) -> float:
    """Open lines with one mark, and boards that it could win at once.

    Being sent to a board that one can win wins, so each such board is a cell that the opponent
    may play nowhere. A side left with only such cells has lost.
    """
    if state.forced == ANY_BOARD:
        return 0.0
    here = state.code(state.forced)
    if table[_CAN_WIN + CODES * state.turn + here]:
        return DECISIVE
    deadly = 0
    for board in range(CELLS):
        deadly |= int(table[_CAN_WIN + CODES * (1 - state.turn) + state.code(board)]) << board
    if empty_cells(here) & ~deadly == 0:
        return -DECISIVE
    return nine_boards(state, table, last_move)
