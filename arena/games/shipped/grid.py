"""A board of any size on which a line wins, as the masks of its `wide` bitboards.

Bit `columns * rank + column` is a cell, rank 0 being at the bottom. On 3 by 4:

     8  9 10 11         The next cell of a line is a fixed number of bits higher. No bit lies
     4  5  6  7         between two ranks, so a line would wrap round the edge, but for
     0  1  2  3         the masks that say where one may start.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from arena.common.errors import InputError
from arena.games.family import board_in_words
from arena.games.game import Square, straight_lines
from arena.games.state import EMPTY, MOVER, WAITER, Cells
from arena.native.bits import word
from arena.native.jit import portable
from arena.native.wide import Wide

_AXES = ((0, 1), (1, 0), (1, 1), (1, -1))  # steps in rank and file towards higher bits
RAYS = 2 * len(_AXES)
_DIGITS = bytes.maketrans(b"0123", bytes(range(4)))
DOUBLINGS = 5  # enough for the longest line; the compiler drops those that are not needed


class Direction(NamedTuple):
    step: int  # in bits
    starts: int  # the lowest cell of each winning line
    links: int  # the cells of winning lines, but for those that only ever end one


class Grid(NamedTuple):
    rows: int
    columns: int
    connect: int
    exact: bool  # an overline, which is a longer line than that, does not win
    cells: int  # all of them
    first_cell: int
    across: Direction
    up: Direction
    rising: Direction
    falling: Direction


@portable
def place_of(row: int, column: int, rows: int, columns: int) -> int:
    """Give the bit of a cell, whose row counts from the top as it is drawn."""
    return columns * (rows - 1 - row) + column


def file_mask(file: int, rows: int, columns: int) -> int:
    return sum(1 << place_of(row, file, rows, columns) for row in range(rows))


def new_grid(rows: int, columns: int, connect: int, *, exact: bool = False) -> Grid:
    if connect > max(rows, columns):
        raise InputError(
            f"no line of {connect} fits on {board_in_words(rows, columns)}; lower `connect`"
        )
    size = rows * columns

    def bit(square: Square) -> int:
        return 1 << place_of(*square, rows, columns)

    lines = [sorted(line, key=bit) for line in straight_lines((rows, columns), connect)]

    def direction(up: int, right: int) -> Direction:
        starts = links = 0
        for squares in lines:
            if squares[1] == (squares[0][0] - up, squares[0][1] + right):
                starts |= bit(squares[0])
                links |= sum(map(bit, squares[:-1]))
        step = columns * up + right if starts else 0  # or a shift could be longer than the board
        return Direction(step, Wide(starts, size), Wide(links, size))

    directions = itertools.starmap(direction, _AXES)
    cells, first_cell = Wide((1 << size) - 1, size), Wide(1, size)
    return Grid(rows, columns, connect, exact, cells, first_cell, *directions)


@portable
def winnable(stones: int, grid: Grid) -> Grid:
    """Give the grid with only the lines that would win if a side with these stones filled them."""
    if not grid.exact:
        return grid
    return Grid(
        grid.rows,
        grid.columns,
        grid.connect,
        grid.exact,
        grid.cells,
        grid.first_cell,
        _without_overlines(stones, grid.across, grid.connect),
        _without_overlines(stones, grid.up, grid.connect),
        _without_overlines(stones, grid.rising, grid.connect),
        _without_overlines(stones, grid.falling, grid.connect),
    )


@portable
def _without_overlines(stones: int, direction: Direction, connect: int) -> Direction:
    """Drop each line that has one of the stones just before it or just after it."""
    step, starts = direction.step, direction.starts
    # Such a stone begins the previous line or ends the next, so it is never across an edge.
    begun, ended = starts & stones, starts & (stones >> (step * (connect - 1)))
    return Direction(step, starts & ~(begun << step) & ~(ended >> step), direction.links)


@portable
def has_line(stones: int, grid: Grid) -> bool:
    straight = _lines(stones, grid.across, grid.connect) | _lines(stones, grid.up, grid.connect)
    slanted = _lines(stones, grid.rising, grid.connect) | _lines(stones, grid.falling, grid.connect)
    return straight | slanted != 0


@portable
def _lines(stones: int, direction: Direction, connect: int) -> int:
    """Mark the lowest cell of each full line in a direction."""
    runs, length = stones, 1
    for _ in range(DOUBLINGS):  # two runs that touch or overlap make a longer one
        longer = min(2 * length, connect)
        runs, length = runs & (runs >> (direction.step * (longer - length))), longer
    return runs & direction.starts


def rays_from(place: int, rows: int, columns: int) -> Iterator[int]:
    """Mark the cells on each of the RAYS from a cell: along each axis upwards, then downwards."""
    rank, file = divmod(place, columns)
    for (up, right), sign in itertools.product(_AXES, (1, -1)):
        steps = ((rank + sign * n * up, file + sign * n * right) for n in range(1, rows + columns))
        yield sum(1 << (columns * r + f) for r, f in steps if 0 <= r < rows and 0 <= f < columns)


def cell_reader(
    shape: tuple[int, int], place: Callable[[int, int], int]
) -> Callable[[int, int, int], Cells]:
    """Make what turns the mover's bitboard, the waiter's and the mover's seat into a board."""
    places = np.array([place(*square) for square in np.ndindex(shape)]).reshape(shape)
    length = int(places.max()) + 1
    mask, backwards = (1 << length) - 1, length - 1 - places

    def read(mover: int, waiter: int, seat: int) -> Cells:
        first, second = (mover, waiter) if seat == 1 else (waiter, mover)
        # Read in a larger base, the two numbers' digits add up without a carry.
        digits = int(f"{first & mask:b}", 16) + 2 * int(f"{second & mask:b}", 16)
        text = f"{digits:0{length}x}".encode().translate(_DIGITS)
        return np.array(np.frombuffer(text, np.uint8).take(backwards), np.int64)

    return read


@portable
def content(mover: int, waiter: int, place: int) -> int:
    """Say whose piece two bitboards hold at one place, if anyone's."""
    if word(mover >> place) & 1:
        return MOVER
    return WAITER if word(waiter >> place) & 1 else EMPTY
