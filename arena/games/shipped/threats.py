"""Counting the stones on every line at once, and the threats that they make. `grid` draws the bits.

A line is *open* to a side if it holds none of the other's stones. The other words are Gomoku's,
whatever the length of a line: an open one is a *four* if it lacks one stone, and a *three* if two.
"""

from typing import NamedTuple

from arena.native.jit import portable

from .grid import DOUBLINGS, Direction, Grid, winnable


class Counts(NamedTuple):
    """The open lines of one direction, each at its lowest cell, and their stones in binary."""

    lines: int
    ones: int
    twos: int
    fours: int
    eights: int
    sixteens: int


@portable
def count_along(own: int, other: int, direction: Direction, connect: int) -> Counts:
    blocked = ones = twos = fours = eights = sixteens = own & 0
    for cells in range(1, connect + 1):
        ones, carry = ones ^ own, ones & own
        twos, carry = twos ^ carry, twos & carry
        if cells >= 4:  # known when compiled, so no digit is worked out before it can be set
            fours, carry = fours ^ carry, fours & carry
        if cells >= 8:
            eights, sixteens = eights ^ carry, sixteens | (eights & carry)
        blocked |= other
        own, other = own >> direction.step, other >> direction.step
    return Counts(direction.starts & ~blocked, ones, twos, fours, eights, sixteens)


@portable
def lines_with(counts: Counts, stones: int) -> int:
    low = _where(counts.ones, stones & 1) & _where(counts.twos, stones & 2)
    high = _where(counts.eights, stones & 8) & _where(counts.sixteens, stones & 16)
    return counts.lines & low & _where(counts.fours, stones & 4) & high


@portable
def _where(digits: int, wanted: int) -> int:
    return digits if wanted else ~digits


@portable
def cells_of(lines: int, step: int, length: int) -> int:
    """Mark the first so many cells of some lines."""
    marked = 1
    for _ in range(DOUBLINGS):
        longer = min(2 * marked, length)
        lines, marked = lines | lines << (step * (longer - marked)), longer
    return lines


class Threats(NamedTuple):
    """The empty cells on which a side's next stone would make each shape."""

    five: int
    four: int
    winning_four: int  # with two ways to finish it: open at both ends, or two that cross
    open_three: int  # one that could become such a four
    four_and_three: int
    two_open_threes: int
    three: int
    two_threes: int


@portable
def _along(own: int, other: int, direction: Direction, connect: int) -> Threats:
    step, empty = direction.step, ~(own | other)
    counts, none = count_along(own, other, direction, connect), own & 0
    fours, threes = lines_with(counts, connect - 1), lines_with(counts, connect - 2)
    twos = lines_with(counts, connect - 3)
    # Two lines a cell apart, with the same stones, have those between two empty ends.
    open_threes = (threes & empty) << step & threes
    open_twos = (twos & empty) << step & twos
    return Threats(
        empty & cells_of(fours, step, connect),
        empty & cells_of(threes, step, connect),
        empty & cells_of(open_threes, step, connect - 1),
        empty & cells_of(open_twos, step, connect - 1),
        none,
        none,
        empty & cells_of(twos, step, connect),
        none,
    )


@portable
def _crossed(a: Threats, b: Threats) -> Threats:
    """Join the threats of different directions, which make new ones where they meet."""
    return Threats(
        a.five | b.five,
        a.four | b.four,
        a.winning_four | b.winning_four | (a.four & b.four),
        a.open_three | b.open_three,
        a.four_and_three | b.four_and_three | (a.four & b.open_three) | (a.open_three & b.four),
        a.two_open_threes | b.two_open_threes | (a.open_three & b.open_three),
        a.three | b.three,
        a.two_threes | b.two_threes | (a.three & b.three),
    )


@portable
def threats_of(own: int, other: int, grid: Grid) -> Threats:
    grid, n = winnable(own, grid), grid.connect
    straight = _crossed(_along(own, other, grid.across, n), _along(own, other, grid.up, n))
    slanted = _crossed(_along(own, other, grid.rising, n), _along(own, other, grid.falling, n))
    return _crossed(straight, slanted)


@portable
def forced_moves(mover: int, waiter: int, grid: Grid) -> int:
    """Mark the moves that win at once or meet a threat, if all others are worse. Otherwise none."""
    ours, theirs = threats_of(mover, waiter, grid), threats_of(waiter, mover, grid)
    if ours.five != 0:
        return ours.five
    if theirs.five != 0:
        return theirs.five
    if ours.winning_four != 0 or theirs.winning_four == 0:
        return ours.winning_four
    return ours.four | theirs.four
