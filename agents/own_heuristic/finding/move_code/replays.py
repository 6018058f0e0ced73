"""Replaying games through a driver, to learn the objects that it changes."""

import collections
import dataclasses
import enum
import itertools
import re
from typing import Any

import numpy as np

from arena.common.alarm import stop_after
from arena.games import Game, Position

from ...calling.leaf import has_pits
from ...calling.replay import Asked, Driver, Replica
from .. import names
from ..constructors import SECONDS_FOR_A_TRY, tried
from ..project import Project
from ..samples import long_games
from . import upkeep
from .copies import frozen, leaves
from .learning import Lesson

_SHORT_GAME = 10  # plies, which sort out most drivers
_SHORT_GAMES_OF_KALAH, _LEAST_SHORT_COPIES_OF_KALAH = 6, 20
_LEAST_COPIES, _MOST_COPIES = 30, 320

Copy = tuple[Any, Position]  # of the user's objects, in a position


def trips_over_a_type(driver: Driver, game: Game) -> bool:
    """Say whether its first move fails on the type of an argument, as any of that type would."""
    before, after = long_games(game)[0][driver.start.plies :][:2]
    parts = tried(driver.coding.parts, before, move := after.history[-1]) or ()
    made = (each.helper.__name__ for each in driver.arguments if type(each) is Asked)
    kinds = {*made, *(type(each).__name__ for each in (*parts, *driver.sides))} - {"bool"}

    def error_in_a_move() -> str:
        try:
            driver.play(driver.begin(before), before, move)
        except (TypeError, AttributeError) as error:
            return str(error)
        return ""

    return not kinds.isdisjoint(re.findall(r"\w+", tried(error_in_a_move) or ""))


def short_lesson(driver: Driver, game: Game) -> tuple[Lesson | None, bool]:
    """Give what a short game teaches if it is followed, and whether its first move was made."""
    games, replays = long_games(game), list[list[Copy]]()
    for line in games[: _SHORT_GAMES_OF_KALAH if has_pits(game) else 1]:
        copies = _copies(driver, line[:_SHORT_GAME])
        is_whole = len(copies) == len(line[driver.start.plies : _SHORT_GAME])
        if len(copies) < 2 or not (is_whole or has_pits(game)):
            return None, len(copies) > 1 or bool(replays)
        replays.append(copies)
    copies, lesson = _lesson_from(replays)
    is_enough = not has_pits(game) or len(copies) >= _LEAST_SHORT_COPIES_OF_KALAH
    return lesson if is_enough else None, True


def doubts_about(driver: Driver, game: Game) -> float:
    """Count the variables that a few whole games leave unexplained."""
    copies = [each for line in long_games(game)[:3] for each in _copies(driver, line)]
    return len(_lesson(copies).unexplained) if copies else np.inf


def replica_by(driver: Driver, project: Project, game: Game) -> Replica | None:
    """Give None unless the driver shows every cell, throughout whole games."""
    games = long_games(game)
    every = 1 + sum(map(len, games)) // _MOST_COPIES | 1  # odd, so that both sides are to move
    replays = [_copies(driver, line, every) for line in games]
    copies, lesson = _lesson_from(replays)
    if not lesson:  # its rules may be a variant, which parts from ours late in some games
        copies, lesson = _lesson_from(list(map(_followed_part, replays)))
    if not lesson or len(copies) < _LEAST_COPIES or not lesson.changing >= _changing(games):
        return None
    if game.block and not lesson.has_seen_every_board_won:
        return None

    world = tried(driver.begin, copies[0][1]) or {}
    stale = upkeep.left_stale(driver, project, game, world, [copy for copy, _ in copies])
    rule = upkeep.without_memories(lesson.rule, project, game, world)
    if stale and not driver.updates:
        kept_up = dataclasses.replace(driver, updates=upkeep.updates_for(stale, project, world))
        if kept_up.updates and (better := replica_by(kept_up, project, game)):
            return better
        rule = upkeep.with_traps(rule, stale)

    ends_are_reached = {line[-1] for line in games} <= {position for _, position in copies}
    return Replica(
        driver=dataclasses.replace(driver, turn=_turn_to_set(driver, lesson)),
        rule=rule,
        example=tuple(copies[0][1].history),
        symbols=lesson.symbols,
        turns=(*[driver.sides] * driver.names_the_sides, *lesson.turns.values()),
        unexplained=len(lesson.unexplained),
        can_carry=ends_are_reached and not stale,
    )


def _turn_to_set(driver: Driver, lesson: Lesson) -> Any:
    """Find the variable for the turn, so that a replay can set it after a pass."""
    named = (each for each in lesson.turns.items() if names.is_the_turn(str(each[0][-1])))
    turn = driver.turn or next(named, None)
    is_plain = turn and all(isinstance(value, int | str | enum.Enum) for value in turn[1])
    return turn if is_plain else None


def _copies(driver: Driver, line: list[Position], every: int = 1) -> list[Copy]:
    """Replay a game, as far as the move code goes along with it."""
    copies: list[Copy] = []

    def replay() -> None:
        world = driver.begin(line[driver.start.plies])
        for ply, position in list(enumerate(line))[driver.start.plies :]:
            is_last = position is line[-1]
            if ply < 2 * _SHORT_GAME or ply % every == 0 or is_last:
                copy = frozen(world)
                if (copies and copy == copies[-1][0]) or not _has_the_seeds(copy, position):
                    return
                copies.append((copy, position))
            if not is_last:
                move = line[ply + 1].history[-1]
                stop_after(SECONDS_FOR_A_TRY, driver.play, world, position, move)

    tried(replay)
    return copies


def _lesson(copies: list[Copy]) -> Lesson:
    return Lesson(*zip(*copies, strict=True))


def _lesson_from(replays: list[list[Copy]]) -> tuple[list[Copy], Lesson | None]:
    """Give the copies that count, and their lesson if it finds a variable for every cell."""
    lesson = _lesson(copies) if (copies := _agreeing(replays)) else None
    return copies, lesson if lesson and lesson.has_every_cell else None


def _followed_part(copies: list[Copy]) -> list[Copy]:
    while copies and not _lesson_from([copies])[1]:
        copies = copies[: len(copies) * 2 // 3]
    return copies


def _changing(games: list[list[Position]]) -> set[int]:
    """Give the cells that these games change."""
    some = (each for line in games for each in (*line[:: 1 + len(line) // 20], line[-1]))
    boards = np.array([position.cells() for position in some])
    return set(np.flatnonzero((boards != boards[0]).any(axis=0)).tolist())


# Mancala has many variants, and a game is of use for as long as the user's agrees with ours.


def _has_the_seeds(copy: Any, position: Position) -> bool:
    if not has_pits(position.game):
        return True
    wanted = collections.Counter(position.cells())
    wanted[0] -= 2  # the corners
    return wanted <= collections.Counter(_number(value) for _, value in leaves(copy))


def _agreeing(replays: list[list[Copy]]) -> list[Copy]:
    """Join some games. In Kalah, each ends where a pit first differs from its best variable."""
    copies = [each for own in replays for each in own]
    if not copies or not has_pits(copies[0][1].game):
        return copies
    held = [dict(leaves(copy)) for copy, _ in copies]
    values = np.array([[_number(own.get(path)) for own in held] for path in held[0]], float)
    as_they_lie = [position.cells(1) for _, position in copies]
    as_the_mover_sees = [position.cells(position.to_move) for _, position in copies]
    each_way = (_agreement(values, np.array(own).T) for own in (as_they_lie, as_the_mover_sees))
    agrees = iter(max(each_way, key=sum))
    kept = []
    for own in replays:
        kept += own[: [*itertools.islice(agrees, len(own)), False].index(False)]
    return kept


def _agreement(variables: Any, cells: Any) -> list[bool]:
    """Say for each copy whether every pit has the value of the variable that most often has it."""
    same = variables[None] == cells[cells.any(axis=1), None]  # by pit, variable and copy
    return list(same[range(len(same)), same.sum(axis=2).argmax(axis=1)].all(axis=0))


def _number(value: Any) -> Any:
    return value if isinstance(value, int | float | np.number) else -1
