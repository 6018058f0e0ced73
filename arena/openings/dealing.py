"""Random openings, which depend on the seed alone."""

import contextlib
import itertools
import logging
from collections.abc import Sequence
from time import monotonic

import numpy as np
import numpy.typing as npt

from ..errors import InputError
from ..games import Game
from ..games.game import EMPTY, State, is_over
from ..native import moveset, rng
from ..native.jit import kernel, portable
from ..progress import Progress

log = logging.getLogger(__name__)

# Seeds are dealt openings in blocks, so that a huge seed does not have to wait for every smaller
# one. No board repeats within a block, and a count of seeds never leaves the first.
SEEDS_IN_BLOCK = 2**20


def random_openings(game: Game, plies: int, seeds: Sequence[int]) -> list[str]:
    """For ascending seeds, openings that are neither finished nor won in one move."""
    if plies == 0:
        return [""] * len(seeds)
    if plies >= game.max_plies:
        raise InputError(f"{game.title} lasts at most {game.max_plies} plies; use fewer")

    openings: list[str] = []
    for block, group in itertools.groupby(seeds, lambda seed: seed // SEEDS_IN_BLOCK):
        offsets = [seed % SEEDS_IN_BLOCK for seed in group]
        first_seed, count = block * SEEDS_IN_BLOCK, offsets[-1] + 1
        dealt = deal(game, plies, first_seed, count)
        if not len(dealt):
            raise InputError(
                f"random play finds no position of {game.title} that is still open after "
                f"{plies} plies; use fewer"
            )
        lines = (dealt[offset % len(dealt)].tolist() for offset in offsets)
        openings += (" ".join([game.move_texts[move] for move in line]) for line in lines)
    return openings


def plies_for(game: Game, openings: int) -> int:
    """The fewest plies that give this many openings; in a small game, those that give the most."""
    best = most = 0
    for plies in range(1, game.max_plies // 2 + 1):
        if (supply := len(deal(game, plies, 0, openings))) == openings:
            return plies
        if supply > most:
            best, most = plies, supply
    return best


# The supply counts as used up after this many failures in a row. The last boards of a large
# supply are hard to hit, so patience grows with it.
_PATIENCE = 200_000
_PATIENCE_PER_BOARD = 100
_ATTEMPTS_IN_ONE_CALL = 50_000  # Ctrl-C is heard between calls
_SILENT_SECONDS = 1.0
_FREE = 0  # a slot in the table of boards' hashes

Lines = npt.NDArray[np.int8]


def deal(game: Game, plies: int, first_seed: int, count: int) -> Lines:
    """A row of moves for each seed from `first_seed` on; fewer rows if the supply runs out."""
    lines, boards = np.zeros((count, plies), np.int8), np.zeros(2 * count, np.int64)
    dealt = attempt = 0
    bar, started = None, None
    with contextlib.ExitStack() as stack:
        while dealt < count and attempt < _patience(dealt):
            dealt, attempt = _deal_on(
                game.start, game.shape, first_seed, lines, boards, dealt, attempt
            )
            started = started or monotonic()  # after compiling
            if not bar and monotonic() - started > _SILENT_SECONDS:
                log.info("Dealing openings, up to that of seed %d", first_seed + count - 1)
                shown = log.isEnabledFor(logging.INFO)
                bar = stack.enter_context(Progress(count, shown=shown, unit="openings"))
            if bar:
                bar.update(dealt, count)
    return lines[:dealt]


@portable
def _patience(dealt: int) -> int:
    return _PATIENCE + _PATIENCE_PER_BOARD * dealt


@kernel
def _deal_on(
    start: State,
    shape: tuple[int, int],
    first_seed: int,
    lines: Lines,
    boards: npt.NDArray[np.int64],
    dealt: int,
    attempt: int,
) -> tuple[int, int]:
    """Go on for a while. Gives the rows now dealt, and the failed attempts at the next."""
    for _ in range(_ATTEMPTS_IN_ONE_CALL):
        if dealt == len(lines) or attempt == _patience(dealt):
            break
        stream = rng.stream(first_seed + dealt, rng.OPENINGS)
        state = _random_line(start, rng.draw(stream, attempt), lines[dealt])
        if is_over(state) or wins_at_once(state) or not _add(boards, _board_hash(state, shape)):
            attempt += 1
        else:
            dealt, attempt = dealt + 1, 0
    return dealt, attempt


@portable
def _add(boards: npt.NDArray[np.int64], board: int) -> bool:
    """Put a hash in the first free slot from its own on. False if it was there already."""
    board = board or 1
    slot = board % len(boards)
    while boards[slot] != _FREE:
        if boards[slot] == board:
            return False
        slot = (slot + 1) % len(boards)
    boards[slot] = board
    return True


@portable
def _random_line(state: State, key: int, line: npt.NDArray[np.int8]) -> State:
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
