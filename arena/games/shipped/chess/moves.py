"""The 1,968 moves that UCI can write, numbered by origin, then target, then promotion."""

import numpy as np

from arena.native.bits import item
from arena.native.jit import portable

from .squares import (
    BISHOP,
    DIRECTIONS,
    FILES,
    KNIGHT,
    LEAPS,
    LETTERS,
    NAMES,
    NO_PIECE,
    QUEEN,
    RANKS,
    ROOK,
    SQUARES,
    walk,
)

PROMOTIONS = (QUEEN, ROOK, BISHOP, KNIGHT)  # they follow the plain move between their squares


def _every_move() -> list[tuple[int, int, int]]:
    moves = []
    for origin in range(SQUARES):
        slides = [target for step in DIRECTIONS for target in walk(origin, step)]
        leaps = [target for step in LEAPS for target in walk(origin, step)[:1]]
        for target in sorted(slides + leaps):
            ranks = origin // FILES, target // FILES
            is_near = abs(origin % FILES - target % FILES) <= 1
            may_promote = is_near and ranks in ((1, 0), (RANKS - 2, RANKS - 1))
            moves += [(origin, target, kind) for kind in (NO_PIECE, *PROMOTIONS * may_promote)]
    return moves


_MOVES = _every_move()
_ORIGINS, _TARGETS, _KINDS = (np.array(column, np.int8) for column in zip(*_MOVES, strict=True))
_PLAIN = np.flatnonzero(_KINDS == NO_PIECE)
_NUMBERS = np.zeros(SQUARES * SQUARES, np.int16)
_NUMBERS[SQUARES * _ORIGINS[_PLAIN].astype(int) + _TARGETS[_PLAIN]] = _PLAIN

TEXTS = tuple(f"{NAMES[a]}{NAMES[b]}{LETTERS[kind].lower()}".strip() for a, b, kind in _MOVES)


@portable
def move_between(origin: int, target: int) -> int:
    return item(_NUMBERS, SQUARES * origin + target)


@portable
def origin_of(move: int) -> int:
    return item(_ORIGINS, move)


@portable
def target_of(move: int) -> int:
    return item(_TARGETS, move)


@portable
def promotion_of(move: int) -> int:
    return item(_KINDS, move)
