"""Heuristics of tic-tac-toe, nine-board and Ultimate, looked up in tables over all 3x3 boards.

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
from arena.games.shipped.subboard import CELLS, CODES, LINE_DIGITS, LINES, SIDE, empty_cells
from arena.games.shipped.tictactoe import TICTACTOE, TicTacToe
from arena.games.shipped.ultimate import CODE_OF, ULTIMATE, on_board
from arena.native.bits import popcount
from arena.native.jit import portable

from .registry import DECISIVE, Floats, Score, heuristic, weighed

Ultimate = Any  # each rule for ties has a class of its own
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


def _register_line_heuristics(games: Game | str, score: Score, *, default: bool = True) -> None:
    """Register three heuristics that differ only in the table whose entries `score` adds up."""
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


_register_line_heuristics(TICTACTOE, one_board)
_register_line_heuristics(NINEBOARD, nine_boards)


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


# Ultimate tic-tac-toe, whose small boards are looked up in the same tables.

_LINES = tuple(sum(1 << (SIDE * row + column) for row, column in line) for line in LINES)
_SMALL_WEIGHTS = 2
_SMALL_TABLE = 4  # where it starts, after both sides' weights for the large board


@portable
def _code(state: Ultimate, board: int) -> int:
    """Give a small board's code, as if the side to move were the first player."""
    return int(CODE_OF[on_board(state.mover, board)] + 2 * CODE_OF[on_board(state.waiter, board)])


@portable
def _large_lines(won: int, in_play: int) -> tuple[int, int]:
    """Count the lines of boards that a side can still win and has one board of, and two."""
    ones = twos = 0
    for line in _LINES:
        count = popcount(line & won) if line & ~(won | in_play) == 0 else 0
        ones, twos = ones + (count == 1), twos + (count == 2)
    return ones, twos


def _ultimate_table(mover: Floats, waiter: Floats) -> Floats:
    small = _table(_open_lines, mover[:_SMALL_WEIGHTS], waiter[:_SMALL_WEIGHTS])[:CODES]
    return np.concatenate([mover[_SMALL_WEIGHTS:], waiter[_SMALL_WEIGHTS:], small])


@heuristic(ULTIMATE.name, weights=(1,))
def boards(state: Ultimate, table: Floats, last_move: int) -> float:
    """The boards that it has won."""
    return weighed((popcount(state.mover_boards),), (popcount(state.waiter_boards),), table)


@heuristic(ULTIMATE.name, weights=(1, 6, 10, 25), table=_ultimate_table, default=True)
def lines(state: Ultimate, table: Floats, last_move: int) -> float:
    """Open lines with one and two marks on the boards in play; then with one and two won boards."""
    total, in_play = 0.0, 0
    for board in range(CELLS):
        if on_board(state.free, board) != 0:
            total += table[_SMALL_TABLE + _code(state, board)]
            in_play |= 1 << board
    ours = _large_lines(state.mover_boards, in_play)
    return total + weighed(ours, _large_lines(state.waiter_boards, in_play), table)


def small_boards(state: Ultimate, table: Floats, last_move: int) -> float:
    total = 0.0
    for board in range(CELLS):
        total += table[_code(state, board)]
    return total


_register_line_heuristics(ULTIMATE.name, small_boards, default=False)
