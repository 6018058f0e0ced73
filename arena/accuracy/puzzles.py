"""A set of solved positions that depends on no agent, in each of which a mistake is possible."""

import itertools
import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..experiment.dealing import wins_at_once
from ..games import Position, State, find_game
from ..native import rng
from ..native.jit import kernel
from ..running.pool import Pool
from .judge import Court, Judge, MoveResults, allows_mistake
from .work import gather, in_order

_GAMES_A_TASK = 10
_PATIENCE = 1000  # games in a row that give nothing new, after which the supply counts as used up

_can_win_at_once = kernel(wins_at_once)


class Puzzle(NamedTuple):
    position: Position
    results: MoveResults


def find_puzzles(court: Court, count: int, seed: int, pool: Pool, progress: bool) -> list[Puzzle]:
    """Distinct puzzles, each from a random game of its own; fewer if the supply runs out."""
    tasks = ((court, rng.draw(seed, task)) for task in itertools.count())
    found = _distinct(in_order(pool, try_games, tasks))
    return gather(found, count, unit="positions solved", progress=progress)


def _distinct(tries: Iterable[Puzzle | None]) -> Iterator[Puzzle]:
    seen: set[State] = set()
    in_vain = 0
    for puzzle in tries:
        if puzzle and puzzle.position.state not in seen:
            seen.add(puzzle.position.state)
            in_vain = 0
            yield puzzle
        elif (in_vain := in_vain + 1) == _PATIENCE:
            return


def try_games(court: Court, key: int) -> list[Puzzle | None]:
    judge = Judge(court)
    start = Position.parse(find_game(court.game))
    return [_try_game(judge, start, rng.draw(key, game)) for game in range(_GAMES_A_TASK)]


def _try_game(judge: Judge, start: Position, key: int) -> Puzzle | None:
    """Any one puzzle among the positions of a random game."""
    chance = random.Random(key)
    positions = list(_careful_game(start, chance))
    # Random play soon decides a game, so without this floor most puzzles would be openings.
    earliest = chance.randrange(len(positions))
    for ply in chance.sample(range(len(positions)), len(positions)):
        if ply < earliest:
            continue
        results = judge.results(positions[ply])
        if results is None:
            earliest = ply  # those before it are harder still
        elif allows_mistake(results) and _is_subtle(positions[ply], results):
            return Puzzle(positions[ply], results)
    return None


def _is_subtle(position: Position, results: MoveResults) -> bool:
    """Is there a mistake that a look two plies ahead would not rule out?"""
    return allows_mistake({move: results[move] for move in results if _is_safe(position, move)})


def _careful_game(position: Position, chance: random.Random) -> Iterator[Position]:
    """Random safe moves, for as long as there is one."""
    while True:
        yield position
        moves = chance.sample(position.legal, len(position.legal))
        move = next((move for move in moves if _is_safe(position, move)), None)
        if move is None:
            return
        position = position.after(move)


def _is_safe(position: Position, move: int) -> bool:
    """Does it leave the opponent no win in one?"""
    return not _can_win_at_once(position.state.play(move))
