"""Othello heuristics, on the bitboards drawn in `arena.games.shipped.othello`.

The square table has a weight for each kind of square. In the top left quarter of 8 by 8:

    1  2  4  4      1 a corner                  4 the rest of the edge
    2  3  5  5      2 on the edge beside it     5 next to the edge
    4  5  6  6      3 diagonally beside it      6 the middle
    4  5  6  6
"""

from typing import Any

from arena.games.shipped.othello import OTHELLO, Board, around, corner_squares, edge_squares
from arena.native.bits import popcount
from arena.native.jit import portable

from .registry import Floats, heuristic, weighed

Othello = Any  # each size has a class of its own


@portable
def _by_kind_of_square(discs: int, board: Board) -> tuple[int, ...]:
    edge, corners = edge_squares(board), corner_squares(board)
    by_corner, by_edge = around(corners, board), around(edge, board)
    return (
        popcount(discs & corners),
        popcount(discs & by_corner & edge & ~corners),
        popcount(discs & by_corner & ~edge),
        popcount(discs & edge & ~by_corner),
        popcount(discs & by_edge & ~edge & ~by_corner),
        popcount(discs & ~by_edge),
    )


@portable
def _features(discs: int, moves: int, empty: int, board: Board) -> tuple[int, ...]:
    corners = corner_squares(board)
    exposed = discs & around(corners & empty, board)
    frontier = discs & around(empty, board)
    return popcount(discs), moves, popcount(discs & corners), popcount(exposed), popcount(frontier)


@heuristic(OTHELLO.name, weights=(1,))
def discs(state: Othello, table: Floats, last_move: int) -> float:
    """The number of discs."""
    return weighed((popcount(state.mover),), (popcount(state.waiter),), table)


@heuristic(OTHELLO.name, weights=(1,))
def corners(state: Othello, table: Floats, last_move: int) -> float:
    """The corners that it holds."""
    four = corner_squares(state.board())
    return weighed((popcount(state.mover & four),), (popcount(state.waiter & four),), table)


@heuristic(OTHELLO.name, weights=(100, -20, -50, 10, -2, 1), default=True)
def squares(state: Othello, table: Floats, last_move: int) -> float:
    """A square table: corner, edge beside it, diagonal beside it, edge, next ring, middle."""
    board = state.board()
    ours, theirs = _by_kind_of_square(state.mover, board), _by_kind_of_square(state.waiter, board)
    return weighed(ours, theirs, table)


@heuristic(OTHELLO.name, weights=(1, 10, 100, -30, -5))
def combined(state: Othello, table: Floats, last_move: int) -> float:
    """Discs; moves; corners; discs beside an empty corner; and discs beside any empty square."""
    board, (our_moves, their_moves) = state.board(), state.move_counts()
    empty = board.squares & ~(state.mover | state.waiter)
    ours = _features(state.mover, our_moves, empty, board)
    return weighed(ours, _features(state.waiter, their_moves, empty, board), table)
