"""The four cases in which a search asks for a score: for either seat, with either side to move."""

from typing import NamedTuple

from arena.games import State
from arena.native.jit import portable

from ..calling.leaf import Leaf
from ..calling.reading import Reading


class Frame(NamedTuple):
    seat: int  # the searching side's
    side: int  # its number, as the function sees the board
    to_move: int  # likewise
    sign: int  # turns the function's score into one for the side to move


def frames_of(reading: Reading) -> list[Frame]:
    """List them in the order of an `Evaluator`'s tables."""
    frames = []
    for seat in (1, 2):
        side = reading.side_of(seat)
        frames.append(Frame(seat, side, side, reading.sign(side, side)))
        frames.append(Frame(seat, side, 3 - side, -reading.sign(side, 3 - side)))
    return frames


def frame_number(leaf: Leaf) -> int:
    return 2 * (leaf.seat - 1) + (leaf.to_move != leaf.side)


@portable
def cell_in_frame(state: State, to_move: int, row: int, column: int) -> int:
    return state.cell(row, column) if to_move == 1 else state.cell_for_waiter(row, column)
