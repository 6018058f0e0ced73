"""What a variable of the user's board object may stand for: a cell, the turn, a count and so on.

Each feature is plain Python, since it is traced along with the function. It gives a small whole
number, or None where it does not apply.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from arena.games import BLOCKED, Game
from arena.native.moveset import NO_MOVE

from .leaf import NOWHERE, View, has_gravity, has_pits, token_of

OPEN, FULL = 0, 3  # a small board, unless a player has won it

_ROWS, _COLUMNS = ((0, 1, 2), (3, 4, 5), (6, 7, 8)), ((0, 3, 6), (1, 4, 7), (2, 5, 8))
_SMALL_LINES = (*_ROWS, *_COLUMNS, (0, 4, 8), (2, 4, 6))
_PARTS = ("is_there", "row", "column", "square", "square_by_columns", "square_with_a_border")
_PARTS_IN_BOARDS = (
    *("square_by_boards", "board", "board_row", "board_column"),
    *("inside", "inside_row", "inside_column"),
)


class Feature(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    is_a_number: bool = False  # a variable is then a linear function of it, and no table

    def of(self, view: View) -> Any:
        return self.function(view, *self.arguments)


def mover(view: View) -> int:
    return view.leaf.to_move


def cell(view: View, number: int) -> int:
    return view.cells[number]


def holds(view: View, number: int, content: int) -> bool:
    return view.cells[number] == content


def movers_cell(view: View, number: int) -> int:
    """Give a cell as the side to move sees it."""
    if has_pits(view.game):
        return view.cells[number if view.leaf.to_move == 1 else -1 - number]
    content = view.cells[number]
    return content if view.leaf.to_move == 1 else (0, 2, 1, BLOCKED)[content]


def mover_holds(view: View, number: int, content: int) -> bool:
    return movers_cell(view, number) == content


def count(view: View, numbers: Iterable[int], content: int) -> int:
    return [view.cells[number] for number in numbers].count(content)


def seeds(view: View, numbers: range) -> int:
    return sum(view.cells[number] for number in numbers)


def part_of(square: int, part: str, game: Game) -> Any:
    """Give one of the ways to number a square, or None if it is nowhere."""
    if square == NOWHERE:
        return None
    (rows, columns), side = game.shape, game.block or 1
    row, column = square // columns, square % columns
    board, inside = row // side * side + column // side, row % side * side + column % side
    return {
        "is_there": 1,
        "row": row,
        "column": column,
        "square": square,
        "square_by_columns": column * rows + row,
        "square_with_a_border": row * (columns + 2) + column,
        "square_by_boards": board * side**2 + inside,
        "board": board,
        "board_row": row // side,
        "board_column": column // side,
        "inside": inside,
        "inside_row": row % side,
        "inside_column": column % side,
    }[part]


def last_square(view: View) -> int:
    """Give the cell that the last move has filled."""
    (rows, columns), move = view.game.shape, view.leaf.last_move
    if move == NO_MOVE:
        return NOWHERE
    if has_gravity(view.game):
        free = [count(view, range(first, rows * columns, columns), 0) for first in range(columns)]
        return free[move] * columns + move
    return view.squares[move]


def last_move(view: View, part: str) -> Any:
    return part_of(last_square(view), part, view.game)


def last_column(view: View) -> Any:
    return None if view.leaf.last_move == NO_MOVE else view.leaf.last_move


def token(view: View, player: int, part: str) -> Any:
    return part_of(token_of(view, player), part, view.game)


def movers_token(view: View, player: int, part: str) -> Any:
    return token(view, player if view.leaf.to_move == 1 else 3 - player, part)


def small_board(view: View, board: int) -> int:
    """Give the player who has won a small board, or else FULL or OPEN."""
    cells = [view.cells[number] for number in _cells_of(board)]
    for a, b, c in _SMALL_LINES:
        if cells[a] != 0 and cells[a] == cells[b] == cells[c]:
            return cells[a]
    return OPEN if 0 in cells else FULL


def _cells_of(board: int) -> tuple[int, ...]:
    top, left = board // 3 * 3, board % 3 * 3
    return tuple([(top + n // 3) * 9 + left + n % 3 for n in range(9)])


def winner_of(view: View, board: int) -> int:
    return small_board(view, board) % FULL


def is_in_state(view: View, board: int, state: int) -> bool:
    return small_board(view, board) == state


def boards_in_state(view: View, state: int) -> int:
    return [small_board(view, board) for board in range(9)].count(state)


def forced_board(view: View, part: str) -> Any:
    """Give the small board on which the next move must be, or None if it may be on any."""
    board = last_move(view, "inside")
    if board is None or [small_board(view, each) for each in range(9)][board] != OPEN:
        return None
    return {"is_there": 1, "board": board, "row": board // 3, "column": board % 3}[part]


def is_playable(view: View, board: int) -> bool:
    return small_board(view, board) == OPEN and forced_board(view, "board") in (None, board)


def state_or_playable(view: View, board: int) -> int:
    return FULL + 1 if is_playable(view, board) else small_board(view, board)


def features_of(game: Game) -> Iterator[Feature]:
    """List them, the likeliest first."""
    columns, cells = game.shape[1], range(game.shape[0] * game.shape[1])
    yield Feature(mover)
    yield from _each(cell, cells, is_a_number=has_pits(game))
    yield from _each(movers_cell, cells, is_a_number=has_pits(game))
    if has_pits(game):
        sides = [range(start + 1, start + columns - 1) for start in (0, columns)]
        yield from _each(seeds, sides, is_a_number=True)
        yield from _each(last_column, is_a_number=True)
        return
    for function, contents in ((holds, (0, 1, 2)), (mover_holds, (1, 2))):
        for content in contents:
            yield from _each(function, cells, [content])
    yield from _each(count, [cells], range(3), is_a_number=True)
    if has_gravity(game):
        yield from _each(count, [cells[c::columns] for c in range(columns)], [0], is_a_number=True)
        yield from _each(last_column, is_a_number=True)
    if game.pieces == "tokens":
        yield from _each(token, (1, 2), _PARTS, is_a_number=True)
        yield from _each(movers_token, (1, 2), _PARTS, is_a_number=True)
    yield from _each(last_move, _PARTS, is_a_number=True)
    if game.block:
        yield from _of_small_boards()


def _of_small_boards() -> Iterator[Feature]:
    boards, states = range(9), range(FULL + 1)
    yield from _each(last_move, _PARTS_IN_BOARDS, is_a_number=True)
    for function in (small_board, winner_of, is_playable, state_or_playable):
        yield from _each(function, boards)
    for state in states:
        yield from _each(is_in_state, boards, [state])
    yield from _each(boards_in_state, states, is_a_number=True)
    yield from _each(forced_board, ("is_there", "board", "row", "column"), is_a_number=True)
    yield from _each(count, map(_cells_of, boards), [0], is_a_number=True)


def _each(function: Any, *choices: Iterable[Any], is_a_number: bool = False) -> list[Feature]:
    return [Feature(function, each, is_a_number) for each in itertools.product(*choices)]
