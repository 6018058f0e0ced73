"""The compiled loop that deals each seed a random opening with a board not seen before."""

import numpy as np
import numpy.typing as npt

from ..games.game import EMPTY, State, is_over
from ..native import moveset, rng
from ..native.jit import allocating_kernel
from ..native.portable import portable

# The supply counts as used up after this many failures in a row. The last boards of a large
# supply are hard to hit, so patience grows with it.
_PATIENCE = 200_000
_PATIENCE_PER_BOARD = 100


@allocating_kernel
def deal(
    start: State, shape: tuple[int, int], plies: int, first_seed: int, count: int
) -> npt.NDArray[np.int8]:
    """A row of moves for each seed from `first_seed` on; fewer rows if the supply runs out."""
    lines = np.zeros((count, plies), np.int8)
    boards = set()
    for offset in range(count):
        stream = rng.stream(first_seed + offset, rng.OPENINGS)
        for attempt in range(_PATIENCE + _PATIENCE_PER_BOARD * offset):
            state = _wander(start, rng.draw(stream, attempt), lines[offset])
            if is_over(state) or wins_at_once(state):
                continue
            board = np.int64(_board_hash(state, shape))
            if board not in boards:
                boards.add(board)
                break
        else:
            return lines[:offset]
    return lines


@portable
def _wander(state: State, key: int, line: npt.NDArray[np.int8]) -> State:
    for ply in range(len(line)):
        if is_over(state):
            break
        moves = state.legal()
        move = moveset.nth(moves, rng.below(rng.draw(key, ply), moveset.size(moves)))
        line[ply] = move
        state = state.play(move)
    return state


@portable
def wins_at_once(state: State) -> bool:
    moves = state.legal()
    while not moveset.is_empty(moves):
        if state.play(moveset.first(moves)).lost():
            return True
        moves = moveset.rest(moves)
    return False


@portable
def _board_hash(state: State, shape: tuple[int, int]) -> int:
    rows, columns = shape
    hashed = 0
    for row in range(rows):
        for column in range(columns):
            content = state.cell(row, column)
            if content != EMPTY:
                hashed ^= rng.draw(content, row * columns + column)
    return hashed
