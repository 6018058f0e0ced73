"""A set of moves as a list in memory, for games whose moves are too many for bits.

It exists only in compiled code, where the functions of `moveset` take it.
"""

from typing import NamedTuple

from . import moveset
from .bits import word
from .jit import compiled_for, portable
from .memory import shorts_at

MOVE_BYTES = 2


class MoveList(NamedTuple):
    address: int
    length: int


@portable
def _place_of(moves: MoveList, move: int) -> int:
    """Give a move's place in the list, or the list's length if it is not there."""
    listed, place = shorts_at(moves.address), 0
    while place < moves.length and listed[place] != move:
        place += 1
    return place


@compiled_for(moveset.is_empty, MoveList)
def _is_empty(moves: MoveList) -> bool:
    return moves.length == 0


@compiled_for(moveset.size, MoveList)
def _size(moves: MoveList) -> int:
    return moves.length


@compiled_for(moveset.contains, MoveList)
def _contains(moves: MoveList, move: int) -> bool:
    return _place_of(moves, move) < moves.length


@compiled_for(moveset.nth, MoveList)
def _nth(moves: MoveList, index: int) -> int:
    return word(shorts_at(moves.address)[index])


@compiled_for(moveset.first, MoveList)
def _first(moves: MoveList) -> int:
    return word(shorts_at(moves.address)[0])


@compiled_for(moveset.rest, MoveList)
def _rest(moves: MoveList) -> MoveList:
    return MoveList(moves.address + MOVE_BYTES, moves.length - 1)


@compiled_for(moveset.narrowed, MoveList)
def _narrowed(moves: MoveList, move: int) -> MoveList:
    place = _place_of(moves, move)
    return MoveList(moves.address + MOVE_BYTES * place, min(1, moves.length - place))


@compiled_for(moveset.without, MoveList)
def _without(moves: MoveList, move: int) -> MoveList:
    """Bring a move to the front and skip it, so the longer list still holds the same moves."""
    listed = shorts_at(moves.address)
    for place in range(_place_of(moves, move), 0, -1):
        listed[place] = listed[place - 1]
    listed[0] = move
    return MoveList(moves.address + MOVE_BYTES, moves.length - 1)


@compiled_for(moveset.typed, MoveList)
def _typed(moves: MoveList) -> MoveList:
    return moves
