"""A set of solved positions that depends on no agent, in each of which a mistake is possible."""

import functools
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from arena.config.openings.dealing import wins_at_once
from arena.games import Game, Position, State, find_game
from arena.native import rng
from arena.native.jit import kernel
from arena.running.session import Session
from arena.stats.accuracy import MoveResults, allows_mistake

from .judge import Judge, JudgeOptions
from .tasks import gather

_GAMES_A_TASK = 10
_PATIENCE = 1000  # games in a row that give nothing new, after which the supply counts as used up

_wins_at_once = kernel(wins_at_once)


class SolvedPosition(NamedTuple):
    position: Position
    results: MoveResults


def find_positions(
    options: JudgeOptions, count: int, seed: int, session: Session, progress: bool
) -> list[SolvedPosition]:
    """Find distinct positions, each from its own random game, until the supply runs out."""
    tasks = ((options, rng.draw(seed, task)) for task in itertools.count())
    distinct = _distinct(itertools.chain.from_iterable(session.map(try_games, tasks)))
    return gather(distinct, count, unit="positions solved", progress=progress)


def _distinct(tries: Iterable[SolvedPosition | None]) -> Iterator[SolvedPosition]:
    seen: set[State] = set()
    in_vain = 0
    for solved in tries:
        if solved and solved.position.state not in seen:
            seen.add(solved.position.state)
            in_vain = 0
            yield solved
        elif (in_vain := in_vain + 1) == _PATIENCE:
            return


def try_games(options: JudgeOptions, key: int) -> list[SolvedPosition | None]:
    judge = Judge(options)
    start = Position.parse(find_game(options.game))
    return [_try_game(judge, start, rng.draw(key, game)) for game in range(_GAMES_A_TASK)]


def _try_game(judge: Judge, start: Position, key: int) -> SolvedPosition | None:
    """Look in one random game for a position that is solved and allows a subtle mistake."""
    chance = random.Random(key)
    positions = list(_careful_game(start, chance))
    # Random play soon decides a game, so without this floor most of them would be openings.
    earliest = chance.randrange(len(positions))
    for ply in chance.sample(range(len(positions)), len(positions)):
        if ply < earliest:
            continue
        results = judge.results(positions[ply])
        if results is None:
            earliest = ply  # those before it are harder still
        elif allows_mistake(results) and _is_subtle(positions[ply], results):
            return SolvedPosition(positions[ply], results)
    return None


def _is_subtle(position: Position, results: MoveResults) -> bool:
    """Is there a mistake that a look two plies ahead would not rule out?"""
    return allows_mistake({move: results[move] for move in results if _is_safe(position, move)})


def _careful_game(position: Position, chance: random.Random) -> Iterator[Position]:
    """Play random safe moves for as long as there is one."""
    while True:
        yield position
        moves = chance.sample(position.legal, len(position.legal))
        move = next((move for move in moves if _is_safe(position, move)), None)
        if move is None:
            return
        position = position.after(move)


def _is_safe(position: Position, move: int) -> bool:
    """Does it leave the opponent no win, at once or in one?"""
    after, opponent = position.after(move), 3 - position.to_move
    if after.winner == opponent:
        return False
    return after.to_move != opponent or not _wins_at_once_in(position.game)(after.state)


@functools.cache
def _wins_at_once_in(game: Game) -> Callable[[State], bool]:
    return game.kernel(_wins_at_once)
