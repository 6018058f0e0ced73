"""Searching the user's project for move code that follows arena's games, cell for cell."""

import inspect
import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np

from arena.games import Game

from ....tracing.tables import key_of
from ...calling.layout import Layout
from ...calling.leaf import has_gravity, has_pits
from ...calling.replay import Coding, Driver, Replica, Start, World
from ...calling.rules import Path
from .. import names
from ..project import Member, Project, users_function
from ..symbols import Pair, beginning_with, is_among
from ..trial import Bench
from . import replays
from .calls import MoveCalls, put_a_piece
from .copies import frozen, leaves, objects_in
from .learning import Lesson
from .starts import Starts

_MOST_TRIES, _MOST_IDLE_TRIES = 16_000, 700  # in all, and of a mover that has made no move
_MOST_MOVERS = 12  # for one start
_MOST_LONG_TRIES = 3  # for one mover
_MOST_PARAMETERS, _MOST_TURNS = 6, 3

Turn = tuple[Path, Pair]  # a variable, and its value at each player's turn


class Drivers:
    def __init__(self, project: Project, bench: Bench, starts: Starts) -> None:
        self._project, self._game, self._starts = project, bench.game, starts
        self._calls, self._check_the_time = MoveCalls(project, bench.game), bench.check_the_time
        self._tries_left, self._gives_up_at = _MOST_TRIES, 0
        self._done: set[object] = set()

    def replicas(self, *, by_name: bool) -> Iterator[list[Replica]]:
        """Give, for one way to start after another, the readings of it that its moves allow.

        The move code is among the functions that are named like a move, or else among the others.
        """
        members = self._project.members
        named = (each for each in members if names.is_a_move(each.function.__name__) == by_name)
        movers = sorted(filter(self._may_move, named), key=_unlikeliness)
        helpers = [each for each in members if names.is_a_free_row(each.function.__name__)]
        last_resort = [Member(put_a_piece)] if helpers and has_gravity(self._game) else []  # type: ignore[arg-type]
        usual = [each for each in movers if names.is_a_usual_move(each.function.__name__)]
        followed = set()
        for likeliest in filter(None, (usual, movers + last_resort)):
            for start, world in self._starts:
                untried = (m for m in self._for_a_world(likeliest, world) if self._is_new(start, m))
                each = (self._by(start, world, mover, helpers) for mover in untried)
                if _key_of(start) not in followed and (found := next(filter(None, each), None)):
                    followed.add(_key_of(start))
                    yield found

    def _may_move(self, member: Member) -> bool:
        name, count = member.function.__name__, len(names.required_of(member.function))
        if (name.startswith("__") and name.endswith("__")) or not 1 <= count <= _MOST_PARAMETERS:
            return False
        if names.is_a_usual_move(name):
            return True
        project = self._project
        if names.is_no_move(name) or project.searches(member.function):
            return False
        reached = project.reached_from(member.function)
        return names.is_a_move(name) or bool(project.stored_by(reached))

    def _for_a_world(self, movers: list[Member], world: World) -> list[Member]:
        """List the movers that fit a world, with an object's methods before plain functions."""
        objects = objects_in(world, self._game)
        kinds = set(map(type, objects.values()))
        fitting = [each for each in movers if not each.owner or _is_a_method_of(each, kinds)]
        if not isinstance(world["game"], list | np.ndarray | ModuleType):
            fitting.sort(key=lambda each: each.owner is None)
        last_resort = [each for each in fitting if each.function is put_a_piece]
        return [each for each in fitting if each not in last_resort][:_MOST_MOVERS] + last_resort

    def _is_new(self, start: Start, mover: Member) -> bool:
        """A class for moves or for players, in a file that was loaded since, gives more to try."""
        kinds = [k for k in self._project.classes if k.__name__.lower() in ("move", "player")]
        key = _key_of(start), mover, len(kinds)
        is_new = key not in self._done
        self._done.add(key)
        return is_new and self._tries_left > 0

    def _by(
        self, start: Start, world: World, mover: Member, helpers: list[Member]
    ) -> list[Replica]:
        """Give a mover's best replicas, by long games, since a short one may fit by luck."""
        following = filter(None, self._drivers_for(start, world, mover, helpers))
        for drivers in itertools.islice(following, _MOST_LONG_TRIES):
            found = (replays.replica_by(driver, self._project, self._game) for driver in drivers)
            if replicas := list(filter(None, found)):
                least = min(each.unexplained for each in replicas)
                return [each for each in replicas if each.unexplained == least]
        return []

    def _drivers_for(
        self, start: Start, world: World, mover: Member, helpers: list[Member]
    ) -> Iterator[list[Driver]]:
        """Give, for one call of a mover after another, the drivers that follow a short game."""
        pairs = self._starts.sides_for(mover.function, world)
        turns = _turn_variables(world, pairs)
        self._gives_up_at = self._tries_left - _MOST_IDLE_TRIES
        for arguments, codings in self._calls.of(mover, objects_in(world, self._game), helpers):
            if self._tries_left < self._gives_up_at:
                return
            driver = Driver(start, pairs[0], mover.function, arguments, Coding("r c"))
            own = pairs if driver.names_the_sides else self._starts.first_sides(start)[:1]
            each = (self._following(replace(driver, sides=sides), codings, turns) for sides in own)
            yield list(itertools.chain.from_iterable(each))

    def _following(self, driver: Driver, codings: list[Coding], turns: list[Turn]) -> list[Driver]:
        """Find the codings in which a driver follows a short game. Of mirror images, one does."""
        game, found = self._game, dict[Driver, int]()
        orders = [driver.sides, driver.sides[::-1]] if driver.takes_a_side else [driver.sides]
        for first, second in orders:
            # In Othello, the colours swapped are the same game in a mirror.
            if not found or (game.family == "othello" and min(found.values())):
                for candidate in self._well_typed(replace(driver, sides=(first, second)), codings):
                    found |= self._with_its_turn(candidate, turns)
        drivers = sorted(found, key=found.__getitem__)
        if has_gravity(game):
            return _first_of_each(drivers, lambda each: each.coding.is_flipped)
        if not game.block:
            return drivers[:1]
        # Move code that only fills a cell follows whether it is numbered by rows or by boards.
        drivers = _first_of_each(drivers, lambda each: each.coding.is_by_boards)
        doubts = {each: len(drivers) > 1 and replays.doubts_about(each, game) for each in drivers}
        return [each for each in drivers if doubts[each] == min(doubts.values())]

    def _well_typed(self, driver: Driver, codings: list[Coding]) -> Iterator[Driver]:
        """Leave out the codings that fail on a type, which one try for each type shows."""
        trips: dict[object, bool] = {}
        for candidate in (replace(driver, coding=coding) for coding in codings):
            form, *_, pack, pits = candidate.coding
            types = pack, re.sub("[^()t ]", "n", form), pits and type(pits[0][0])
            if types not in trips:
                self._tries_left -= 1
                trips[types] = replays.trips_over_a_type(candidate, self._game)
            if not trips[types]:
                yield candidate

    def _with_its_turn(self, driver: Driver, turns: list[Turn]) -> dict[Driver, int]:
        """Give a driver if it follows, with how far its cells are from their natural order.

        Some move code leaves it to its caller to pass the turn.
        """
        self._check_the_time()
        self._tries_left -= 1
        plain, has_begun = replays.short_lesson(driver, self._game)
        if has_begun:
            self._gives_up_at = 0
        for turn in turns if has_begun else ():
            if not (plain and turn[0] in plain.explained):
                self._tries_left -= 1
                lesson, _ = replays.short_lesson(passing := replace(driver, turn=turn), self._game)
                if lesson:
                    return {passing: _disorder(lesson, self._game)}
        return {driver: _disorder(plain, self._game)} if plain else {}


def _key_of(start: Start) -> object:
    return start.make, key_of(start.arguments), start.then


def _unlikeliness(member: Member) -> tuple[bool, bool, int]:
    name = member.function.__name__
    return not names.is_a_usual_move(name), not names.is_a_move(name), len(name)


def _is_a_method_of(member: Member, kinds: set[type]) -> bool:
    """A static method needs no object. One that a subclass replaces is never called."""
    function, owner = member
    own = inspect.getattr_static(owner, function.__name__, function)
    return type(own) is staticmethod or (owner in kinds and users_function(own) is function)


def _first_of_each(drivers: list[Driver], kind_of: Any) -> list[Driver]:
    found: dict[bool, Driver] = {}
    for driver in drivers:
        found.setdefault(kind_of(driver), driver)
    return list(found.values())


def _turn_variables(world: World, pairs: list[Pair]) -> list[Turn]:
    """List what may say whose turn it is, with its values for the two players."""
    found = []
    for path, value in leaves(frozen(world)):
        is_named = names.is_the_turn(str(path[-1])) or path[-1] == "player"
        if is_named and all(isinstance(key, str) for key in path):
            turned = beginning_with([value], pairs)
            found += [(path, pair) for pair in turned if is_among(pair[0], [value])]
    return found[:_MOST_TURNS]


def _disorder(lesson: Lesson, game: Game) -> int:
    """In Kalah, a coding that is one pit out follows for some moves, and the right one for most."""
    if has_pits(game):
        return -lesson.size
    cells = list(dict.fromkeys(lesson.cells))
    orders = [np.arange(math.prod(game.shape))]
    orders += [np.argsort(Layout(index="flat_boards").order(game))] if game.block else []
    return min(int((np.diff(order[cells]) < 0).sum()) for order in orders)
