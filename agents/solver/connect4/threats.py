"""What the threats on a board prove without a search. `arena.games.connect4` draws the bits."""

from arena.games.connect4 import BOARD, BOTTOM_ROW, ROWS, UP, has_four
from arena.native.jit import portable

_UPPER_OF_EACH_PAIR = BOTTOM_ROW * 0b101010  # the second, fourth and sixth rows
_ABOVE_THE_BOARD = BOTTOM_ROW << ROWS

NO_CEILING = 21  # no margin is larger


@portable
def playable_cells(empty: int) -> int:
    return ((BOARD ^ empty) + BOTTOM_ROW) & BOARD


@portable
def is_single(cells: int) -> bool:
    """At most one cell?"""
    return cells & (cells - 1) == 0


@portable
def safe_cells(empty: int, danger: int) -> int:
    """Where to play so as not to lose at once, when the opponent would win on `danger`."""
    playable = playable_cells(empty)
    to_block = playable & danger
    if not is_single(to_block):
        return 0
    return (to_block if to_block else playable) & ~(danger >> UP)


@portable
def follow_up_ceiling(mover: int, waiter: int, empty: int, danger: int) -> int:
    """The most that the first player, to move, can get if the second merely follows up.

    Answering each disc with one on top of it gives the second player the upper cell of every
    empty pair. The cells left over, in columns of odd height, are even in number and answer each
    other. The first player is granted all of those, but no cell above one that ends the game.
    """
    claimed = empty & _UPPER_OF_EACH_PAIR & ~playable_cells(empty)
    ends = (claimed & danger) | _ABOVE_THE_BOARD
    below_the_ends = (ends - BOTTOM_ROW) & ~ends
    if has_four(mover | (empty & ~claimed & below_the_ends)):
        return NO_CEILING
    return -1 if has_four(waiter | claimed) else 0
