"""Random openings, which depend on the seed alone."""

import contextlib
import functools
import itertools
import logging
import math
from collections import Counter
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple, cast

import numpy as np
import numpy.typing as npt

from arena.common.errors import InputError
from arena.common.progress import Progress
from arena.games import Game, Position
from arena.games.state import EMPTY, State, is_decided, is_over
from arena.model.experiment import DEFAULT_CAP, SEEDS_IN_BLOCK
from arena.native import cache, moveset, rng
from arena.native.jit import Kernel, kernel, portable

log = logging.getLogger(__name__)

_SAMPLE = 300
_PARTS_OF_A_GAME = 4  # the usual opening takes no more than the first of them
_LONGEST_USUAL = 12  # plies
_GAMES_MEASURED = 40
_USUAL_IN_CHESS = 4  # what `_enough_plies` finds, after searching every shorter opening


def random_openings(game: Game, plies: int, seeds: Sequence[int]) -> list[str]:
    """Deal each of the ascending seeds an opening that is neither finished nor won in one move."""
    if plies == 0:
        return [""] * len(seeds)
    if plies >= game.max_plies:
        raise InputError(f"{game.title} lasts at most {game.max_plies} plies; use fewer")

    openings: list[str] = []
    start = Position.parse(game)
    for block, group in itertools.groupby(seeds, lambda seed: seed // SEEDS_IN_BLOCK):
        offsets = [seed % SEEDS_IN_BLOCK for seed in group]
        first_seed, count = block * SEEDS_IN_BLOCK, offsets[-1] + 1
        dealt = _dealt_or_kept(game, plies, first_seed, count)
        if not len(dealt):
            raise InputError(
                f"random play finds no position of {game.title} that is still open after "
                f"{plies} plies; use fewer"
            )
        lines = (dealt[offset % len(dealt)].tolist() for offset in offsets)
        openings += (" ".join(start.texts_of(line)) for line in lines)
    return openings


def _dealt_or_kept(game: Game, plies: int, first_seed: int, count: int) -> "Lines":
    """Deal openings, or read those of a usual run from disk, which saves waiting for Numba."""
    is_plug_in = not (game.family or game.is_external)  # whose rules may change unannounced
    if is_plug_in or first_seed or count > DEFAULT_CAP:
        return deal(game, plies, first_seed, count)
    key = (game.name, game.version, plies, count)
    if (kept := cache.read("openings", key)) is None:
        cache.write("openings", key, kept := deal(game, plies, 0, count).tobytes())
    return np.frombuffer(kept, np.uint16).reshape(-1, plies)


def usual_plies(game: Game) -> int:
    """Give the length of openings for a config that names none. It is kept, being slow to find."""
    if game.is_chess:
        return _USUAL_IN_CHESS
    key = (game.name, game.version, game.max_plies, DEFAULT_CAP)
    if (kept := cache.read("plies", key)) is None:
        cache.write("plies", key, kept := bytes([_enough_plies(game)]))
    return kept[0]


def _enough_plies(game: Game) -> int:
    """Find the fewest plies that give each seed of a long run its own opening.

    A long opening would use up a small game, so that gets the short length with the most openings.
    """
    best, most = 0, 0.0
    if game.is_external:
        log.info("Trying some random games, to choose the length of the openings")
    longest = min(math.ceil(_typical_length(game) / _PARTS_OF_A_GAME), game.max_plies - 1)
    for plies in range(1, longest + 1):
        if (supply := _supply(game, plies, DEFAULT_CAP)) >= DEFAULT_CAP:
            return plies
        if supply > most:
            best, most = plies, supply
        if most and not supply:  # the game is over by then
            break
    return best


def _typical_length(game: Game) -> float:
    """Measure the mean plies of random games, each stopped once it allows the longest opening."""
    start, plies, longest = Position.parse(game), 0, _PARTS_OF_A_GAME * _LONGEST_USUAL
    for key in range(_GAMES_MEASURED):
        after_moves = itertools.islice(start.random_game(key), 1, 1 + longest)
        plies += sum(1 for _ in after_moves)
    return plies / _GAMES_MEASURED


def _supply(game: Game, plies: int, wanted: int) -> float:
    """Count the openings that there are, up to those wanted."""
    if not game.is_external:
        return len(deal(game, plies, 0, wanted))
    # Dealing may be slow, so guess cautiously: among n boards, two draws agree once in n times.
    start, boards = Position.parse(game), Counter[object]()
    for seed in range(_SAMPLE):
        if not len(lines := deal(game, plies, seed, 1)):
            return 0
        boards[functools.reduce(Position.after, lines[0].tolist(), start).board_key] += 1
    alike = sum(math.comb(count, 2) for count in boards.values())
    return math.comb(_SAMPLE, 2) / (alike + 1)


# The supply counts as used up after so many failures in a row. The last boards of a large supply
# are hard to hit, so patience grows with it. An external game's rules may be far too slow for that.
class _Patience(NamedTuple):
    at_first: int
    per_board: int
    attempts_in_one_call: int  # Ctrl-C is heard between calls


_PATIENCE, _EXTERNAL_PATIENCE = _Patience(200_000, 100, 2_000), _Patience(200, 0, 100)
_SILENT_SECONDS = 1.0
_FREE = 0  # a slot in the table of boards' hashes

Lines = npt.NDArray[np.uint16]
Boards = npt.NDArray[np.int64]  # their hashes


def deal(game: Game, plies: int, first_seed: int, count: int) -> Lines:
    """Deal a row of moves for each seed from `first_seed` on, until the supply runs out."""
    lines, boards = np.zeros((count, plies), np.uint16), np.zeros(2 * count, np.int64)
    table = (first_seed, lines, boards)
    patience = _EXTERNAL_PATIENCE if game.is_external else _PATIENCE
    try:
        deal_on = game.kernel(_deal_on, game.shape, patience, *table, 0, 0)
    except Exception:
        if game.family or game.is_external:
            raise
        # A plug-in's rules need not be fit for Numba, until an agent compiles them.
        deal_on, patience = cast(Kernel, _deal_on).py_func, _EXTERNAL_PATIENCE
    dealt = attempt = 0
    bar, started = None, monotonic()
    with contextlib.ExitStack() as stack:
        while dealt < count and attempt < _most_failures(patience, dealt):
            dealt, attempt = deal_on(game.start, game.shape, patience, *table, dealt, attempt)
            if not bar and monotonic() - started > _SILENT_SECONDS:
                log.info("Dealing openings, up to that of seed %d", first_seed + count - 1)
                shown = log.isEnabledFor(logging.INFO)
                bar = stack.enter_context(Progress(count, shown=shown, unit="openings"))
            if bar:
                bar.update(dealt, count)
    return lines[:dealt]


@portable
def _most_failures(patience: _Patience, dealt: int) -> int:
    return patience.at_first + patience.per_board * dealt


@kernel
def _deal_on(
    start: State,
    shape: tuple[int, int],
    patience: _Patience,
    first_seed: int,
    lines: Lines,
    boards: Boards,
    dealt: int,
    attempt: int,
) -> tuple[int, int]:
    """Deal for a while. Give the number of rows now dealt, and of failed attempts at the next."""
    for _ in range(patience.attempts_in_one_call):
        if dealt == len(lines) or attempt == _most_failures(patience, dealt):
            break
        stream = rng.stream(first_seed + dealt, rng.OPENINGS)
        state = _random_line(start, rng.draw(stream, attempt), lines[dealt])
        board = _board_hash(state, shape) or 1
        slot = _slot_of(boards, board)
        if is_over(state) or boards[slot] == board or not _is_open(state):
            attempt += 1
        else:
            boards[slot], dealt, attempt = board, dealt + 1, 0
    return dealt, attempt


@portable
def _slot_of(boards: Boards, board: int) -> int:
    """Find the slot that holds a hash, or else the first free slot from its own on."""
    slot = board % len(boards)
    while boards[slot] != _FREE and boards[slot] != board:
        slot = (slot + 1) % len(boards)
    return slot


@portable
def _random_line(state: State, key: int, line: Lines) -> State:
    for ply in range(len(line)):
        moves = state.legal()
        if is_decided(state) or moveset.is_empty(moves):
            break
        move = moveset.nth(moves, rng.below(rng.draw(key, ply), moveset.size(moves)))
        line[ply] = move
        state = state.play(move)
    return state


@portable
def _is_open(state: State) -> bool:
    return not state.can_win_in_one() and state.is_a_fair_opening()


@portable
def _board_hash(state: State, shape: tuple[int, int]) -> int:
    rows, columns = shape
    hashed = state.hash_of_text() ^ state.seat_to_move()
    for row in range(rows):
        for column in range(columns):
            content = state.cell(row, column)
            if content != EMPTY:
                hashed ^= rng.draw(content, row * columns + column)
    return hashed
