"""The ways in which the user's project starts a game, and what it calls the players."""

import enum
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import FunctionType
from typing import Any

from arena.games import Game

from ...calling.layout import Layout
from ...calling.replay import Coding, Slot, Start, World, begun, data_in
from .. import layouts, names
from ..constructors import FOR_ANYTHING, players_in, tried, values_for
from ..project import Project, methods_of, users_function
from ..samples import long_games
from ..symbols import NUMBERED_SIDES, Pair, beginning_with, is_among, pairs_of, words_in
from .copies import frozen, leaves, may_be_a_board

_MOST_STARTS_A_CLASS = 4
_MOST_ARGUMENT_LISTS = 40

Begun = tuple[Start, World]


class Starts:
    """Going through it gives each start that works, the likeliest first, with what it has made."""

    def __init__(
        self, project: Project, game: Game, preferred: Sequence[Any], *, has_numpy: bool
    ) -> None:
        self._project, self._game, self._has_numpy = project, game, has_numpy
        self._preferred = preferred  # classes that the heuristic is known to use
        self._heuristic = users_function(project.function)
        self._made: Callable[[Any], list[Begun]] = functools.cache(
            lambda make: list(itertools.islice(self._made_by(make), _MOST_STARTS_A_CLASS))
        )

    def __iter__(self) -> Iterator[Begun]:
        project = self._project
        classes = [k for k in project.classes if not issubclass(k, enum.Enum | BaseException)]
        classes = [kind for kind in classes if methods_of(kind) and kind.__name__.lower() != "move"]
        classes.sort(key=self._unlikeliness)
        plain = [f for f, owner in project.members if not owner and _makes_a_board(f.__name__)]
        for make in (*(each for kind in classes for each in (*_makers_of(kind), kind)), *plain):
            if make in self._preferred or not project.searches(getattr(make, "__init__", make)):
                yield from self._made(make)
        for module in list(project.code.modules.values()):
            if any(may_be_a_board(value, self._game) for value in data_in(module).values()):
                yield from self._begun([Start(module)])
        yield from self._begun(map(Start, self._empty_boards(None)))

    def first_sides(self, start: Start) -> list[Pair]:
        """List what a constructor may call the players, led by the project's own call of it."""
        slots = (Slot.SIDE, Slot.BOTH_SIDES)
        if not (places := [n for n, a in enumerate(start.arguments) if is_among(a, slots)]):
            return NUMBERED_SIDES[:1]
        make, place = start.make, places[0]
        assert callable(make)
        name = names.parameters_of(make)[place].name
        passed = [each.value for each in self._project.passed_to(make.__name__, place, name)]
        pairs = beginning_with(passed[:1], self.sides_for(make, {}))
        return sorted(pairs, key=lambda p: (not is_among(p[0], passed), p not in NUMBERED_SIDES))

    def sides_for(self, function: Any, world: World) -> list[Pair]:
        """List what a function may call the players, led by whoever is to move in the world."""
        held, project = dict(leaves(frozen(world))), self._project
        own = function, getattr(function, "__init__", None), self._heuristic
        _, on_the_board = words_in(held.values())
        _, in_the_code = words_in(project.values_used_by(*own))
        pairs = [
            *dict.fromkeys(pairs_of(on_the_board[:3]) + pairs_of(in_the_code)),
            *NUMBERED_SIDES,
        ]
        turns = [value for path, value in held.items() if names.is_the_turn(str(path[-1]))]
        pairs = beginning_with(turns, pairs + players_in(project, pairs))
        return sorted(pairs, key=lambda pair: not is_among(pair[0], turns))

    def _unlikeliness(self, kind: type) -> tuple[bool, bool, bool, int]:
        """A subclass may have the real rules of a game that its base class only outlines."""
        is_preferred = any(each in self._preferred for each in kind.__mro__)
        is_named = names.is_a_board(kind.__name__)
        return not is_preferred, not _has_a_usual_move(kind), not is_named, -len(kind.__mro__)

    def _empty_boards(self, make: Any) -> list[Layout]:
        values = self._project.values_used_by(self._heuristic, getattr(make, "__init__", make))
        return layouts.to_start_from(values, self._game, has_numpy=self._has_numpy)

    def _made_by(self, make: Any) -> Iterator[Begun]:
        options = [
            [*each[1:], *self._empty_boards(make)] if each[0] is Layout else each
            for each in values_for(make, self._project, self._game)
        ]
        lists = itertools.islice(itertools.product(*options), _MOST_ARGUMENT_LISTS)
        seen = []
        guessed = tuple(place for place, own in enumerate(options) if own == FOR_ANYTHING)
        for bare, first in self._begun(Start(make, each, guessed=guessed) for each in lists):
            methods = filter(self._sets_up, methods_of(type(first["game"])))
            set_up = self._begun(bare._replace(then=method.__name__) for method in methods)
            for start, world in itertools.chain([(bare, first)], set_up):
                if (copy := frozen(world)) not in seen and self._has_a_board(world):
                    seen.append(copy)
                    yield start, world

    def _sets_up(self, method: FunctionType) -> bool:
        is_named = names.is_a_maker(method.__name__) and not method.__name__.startswith("__")
        is_plain = is_named and len(names.required_of(method)) <= 1
        return is_plain and not self._project.searches(method)

    def _has_a_board(self, world: World) -> bool:
        """A board of bits, or a dict of pieces, may start as nearly nothing."""
        if isinstance(world.get("board"), int | float):
            return False
        are_large = (may_be_a_board(each, self._game) for each in (world, *world.values()))
        return _has_a_usual_move(type(world["game"])) or any(are_large)

    def _begun(self, starts: Iterable[Start]) -> Iterator[Begun]:
        line = long_games(self._game)[0]
        for start in starts:
            made = (
                tried(begun, start, sides, line[start.plies], Coding("r c"))
                for sides in self.first_sides(start)
            )
            if world := next(filter(None, made), None):
                yield start, world


def _makes_a_board(name: str) -> bool:
    is_a_move = names.is_a_move(name) and not names.is_a_board(name)
    return names.is_a_maker(name) and not names.is_no_move(name) and not is_a_move


def _makers_of(kind: type) -> list[Any]:
    """List the static and class methods that may make a board, such as `Board.initial`."""
    own = (n for n, each in vars(kind).items() if isinstance(each, staticmethod | classmethod))
    return [getattr(kind, name) for name in own if _makes_a_board(name)]


def _has_a_usual_move(kind: type) -> bool:
    return any(names.is_a_usual_move(method.__name__) for method in methods_of(kind))
