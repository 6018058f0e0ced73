"""Line heuristics for a board of any size, on the bitboards drawn in `arena.games.shipped.grid`.

They score as those of `connect4` and `subboards` do, which are quicker on their own boards.
"""

from collections.abc import Callable, Iterator
from typing import Any

from arena.games import MOVER, WAITER, Game, State
from arena.games.game import straight_lines
from arena.games.shipped.connectx import CONNECTX
from arena.games.shipped.grid import Direction, Grid, new_grid, place_of, winnable
from arena.games.shipped.mnk import MNK
from arena.games.shipped.threats import Threats, cells_of, count_along, lines_with, threats_of
from arena.native.bits import word
from arena.native.jit import portable
from arena.native.wide import popcount

from .registry import DECISIVE, Floats, Heuristic, Score, heuristic, offered_by_rules, weighed

Stones = Any  # a state with a `grid`: each size has a class of its own

_MOST_CELLS = 400


@portable
def _runs_along(
    stones: int, direction: Direction, connect: int, table: Floats, first: int
) -> float:
    on_lines = stones & (direction.links | (direction.links << direction.step))
    linked = stones & direction.links
    # Where so many stones in a row start. A run of three has three singles, and two pairs.
    starts = linked & (on_lines >> direction.step)
    counted, one_longer, total = popcount(on_lines), popcount(starts), 0.0
    for length in range(1, connect):
        starts = linked & (starts >> direction.step)
        two_longer = popcount(starts)
        total += (counted - 2 * one_longer + two_longer) * table[first + length - 1]
        counted, one_longer = one_longer, two_longer
    return total


@portable
def _runs(own: int, grid: Grid, table: Floats, first: int) -> float:
    return (
        _runs_along(own, grid.across, grid.connect, table, first)
        + _runs_along(own, grid.up, grid.connect, table, first)
        + _runs_along(own, grid.rising, grid.connect, table, first)
        + _runs_along(own, grid.falling, grid.connect, table, first)
    )


@portable
def _open_along(
    own: int, other: int, direction: Direction, connect: int, table: Floats, first: int
) -> float:
    counts, total = count_along(own, other, direction, connect), 0.0
    for stones in range(1, connect):
        total += popcount(lines_with(counts, stones)) * table[first + stones - 1]
    return total


@portable
def _open_lines(own: int, other: int, grid: Grid, table: Floats, first: int) -> float:
    return (
        _open_along(own, other, grid.across, grid.connect, table, first)
        + _open_along(own, other, grid.up, grid.connect, table, first)
        + _open_along(own, other, grid.rising, grid.connect, table, first)
        + _open_along(own, other, grid.falling, grid.connect, table, first)
    )


@portable
def _through_along(stones: int, direction: Direction, connect: int) -> int:
    total = 0
    for _ in range(connect):
        total += popcount(stones & direction.starts)
        stones >>= direction.step
    return total


@portable
def _lines_through(stones: int, grid: Grid) -> int:
    n = grid.connect
    straight = _through_along(stones, grid.across, n) + _through_along(stones, grid.up, n)
    return (
        straight + _through_along(stones, grid.rising, n) + _through_along(stones, grid.falling, n)
    )


@portable
def _gaps_along(stones: int, direction: Direction, connect: int) -> int:
    """Mark every cell of the lines that lack one stone at most."""
    full = nearly_full = direction.starts
    for _ in range(connect):
        nearly_full, full = (nearly_full & stones) | full, full & stones
        stones >>= direction.step
    return cells_of(nearly_full, direction.step, connect)


@portable
def _winning_cells(stones: int, empty: int, grid: Grid) -> int:
    """Give what `threats_of` calls `five`. Counting no stones makes a search a sixth quicker."""
    n = grid.connect
    straight = _gaps_along(stones, grid.across, n) | _gaps_along(stones, grid.up, n)
    slanted = _gaps_along(stones, grid.rising, n) | _gaps_along(stones, grid.falling, n)
    return (straight | slanted) & empty


@portable
def _consecutive(mover: int, waiter: int, grid: Grid, table: Floats) -> float:
    """Unbroken runs of one piece, of two, and so on."""
    return _runs(mover, grid, table, 0) - _runs(waiter, grid, table, grid.connect - 1)


@portable
def _open(mover: int, waiter: int, grid: Grid, table: Floats) -> float:
    """Winning lines with one own piece, with two, and so on, and none of the opponent's."""
    ours = _open_lines(mover, waiter, winnable(mover, grid), table, 0)
    return ours - _open_lines(waiter, mover, winnable(waiter, grid), table, grid.connect - 1)


@portable
def _cells(mover: int, waiter: int, grid: Grid, table: Floats) -> float:
    """The number of winning lines through each piece."""
    return _lines_through(mover, grid) - _lines_through(waiter, grid)


def _length(game: Game) -> int:
    return len(game.lines[0])


def _run_weights(game: Game) -> tuple[float, ...]:
    """Give the weights 1, 25, 100, 400 and so on, which stop growing so that totals stay exact."""
    return (1, *(25 * 4 ** min(n, 10) for n in range(_length(game) - 2)))


def _from_bitboards(scored: Callable[..., float]) -> Score:
    def score(state: Stones, table: Floats, last_move: int) -> float:
        return scored(state.mover, state.waiter, state.grid(), table)

    return score


def _from_cells(scored: Callable[..., float], grid: Grid) -> Score:
    def score(state: State, table: Floats, last_move: int) -> float:
        mover = waiter = grid.cells & 0
        for row in range(grid.rows):
            for column in range(grid.columns):
                bit = grid.first_cell << place_of(row, column, grid.rows, grid.columns)
                content = state.cell(row, column)
                mover |= bit if content == MOVER else 0
                waiter |= bit if content == WAITER else 0
        return scored(mover, waiter, grid, table)

    return score


@offered_by_rules
def _line_heuristics(game: Game) -> Iterator[Heuristic]:
    """Offer three heuristics to any game whose `lines` are all the straight ones of a length."""
    shape = game.shape_as_drawn
    if game.pieces == "numbers":
        return
    if not game.lines or not 1 < _length(game) <= max(shape) or len(game.squares()) > _MOST_CELLS:
        return
    if set(map(frozenset, game.lines)) != set(map(frozenset, straight_lines(shape, _length(game)))):
        return
    grid = new_grid(*shape, _length(game), exact=game.exact_lines)
    has_bitboards = game.family in (MNK.name, CONNECTX.name)
    for name, scored, weights in (
        ("consecutive", _consecutive, _run_weights(game)),
        ("open_lines", _open, (1,) * (grid.connect - 1)),
        ("cells", _cells, ()),
    ):
        score = _from_bitboards(scored) if has_bitboards else _from_cells(scored, grid)
        is_default = game.family == CONNECTX.name and scored is _consecutive
        yield Heuristic(name, str(scored.__doc__), score, weights, is_default=is_default)


def _growing_weights(game: Game) -> tuple[float, ...]:
    """Give Gomoku 1, 5, 25, 40: a line that lacks one stone is soon blocked, so it adds little."""
    weights = [5 ** min(n, 10) for n in range(_length(game) - 1)]
    return (*weights[:-1], weights[-2] * 8 // 5) if len(weights) > 2 else tuple(weights)


@heuristic(MNK.name, name="threats", weights=_growing_weights, default=True)
def free_threats(state: Stones, table: Floats, last_move: int) -> float:
    """Open lines, as in `open_lines`. It also sees a win in one move, and a double threat."""
    mover, waiter, grid = state.mover, state.waiter, state.grid()
    if threats_of(mover, waiter, grid).five != 0:
        return DECISIVE
    if popcount(threats_of(waiter, mover, grid).five) > 1:
        return -DECISIVE
    return _open(mover, waiter, grid, table)


@portable
def _shapes(own: Threats, other: Threats, is_to_move: int) -> tuple[int, ...]:
    has_fork = int(own.four_and_three != 0)
    return (
        popcount(own.three),
        popcount(own.two_threes),
        popcount(own.open_three),
        popcount(own.four),
        has_fork,
        int(own.winning_four != 0),
        is_to_move,
        is_to_move * (own.open_three != 0),
        is_to_move * has_fork,
        is_to_move * (own.two_open_threes != 0 and other.four == 0),
    )


# The weights are a logistic regression's, on the results of 2,000 games against itself.
@heuristic(MNK.name, weights=(7, 19, 11, 41, 96, 127, 57, 97, 409, 2700))
def shapes(state: Stones, table: Floats, last_move: int) -> float:
    """The squares that would make a three, a four or two of those, once every four is blocked."""
    mover, waiter, grid, is_turned = state.mover, state.waiter, state.grid(), False
    while True:
        ours, theirs = threats_of(mover, waiter, grid), threats_of(waiter, mover, grid)
        if ours.five != 0 or (theirs.five == 0 and ours.winning_four != 0):
            return -DECISIVE if is_turned else DECISIVE
        if popcount(theirs.five) > 1:
            return DECISIVE if is_turned else -DECISIVE
        if theirs.five == 0:
            moving, waiting = _shapes(ours, theirs, word(1)), _shapes(theirs, ours, word(0))
            return weighed(waiting, moving, table) if is_turned else weighed(moving, waiting, table)
        mover, waiter, is_turned = waiter, mover | theirs.five, not is_turned


@portable
def _prospects(
    discs: int, threats: int, opposed: int, good_rows: int, grid: Grid
) -> tuple[int, ...]:
    spoiled = (opposed & ~good_rows) << grid.columns
    for _ in range(grid.rows):
        spoiled |= (spoiled & grid.cells) << grid.columns
    return _lines_through(discs, grid), popcount(threats), popcount(threats & good_rows & ~spoiled)


@heuristic(CONNECTX.name, weights=(1, 6, 20))
def threats(state: Stones, table: Floats, last_move: int) -> float:
    """Central discs; cells that would win; and those of them that the filling board will give."""
    mover, waiter, grid, playable = state.mover, state.waiter, state.grid(), state.playable()
    empty = grid.cells & ~(mover | waiter)
    ours, theirs = _winning_cells(mover, empty, grid), _winning_cells(waiter, empty, grid)
    if ours & playable:
        return DECISIVE
    forced = theirs & playable
    options = forced if forced else playable
    if popcount(forced) > 1 or options & ~(theirs >> grid.columns) == 0:
        return -DECISIVE

    odd_rows = empty & 0
    for _ in range(0, grid.rows, 2):
        odd_rows = (odd_rows << (2 * grid.columns)) | ((1 << grid.columns) - 1)
    our_rows = odd_rows if popcount(mover | waiter) % 2 == 0 else ~odd_rows
    return weighed(
        _prospects(mover, ours & ~playable, theirs, our_rows, grid),
        _prospects(waiter, theirs & ~playable, ours, ~our_rows, grid),
        table,
    )
