"""Objects that are made for a call: a method's `self`, a board's holder, or a module's globals."""

import itertools
from collections.abc import Iterator, Sized
from types import ModuleType
from typing import Any

import numpy as np

from arena.games import BLOCKED, Game, Position

from ..calling.layout import Layout
from ..calling.leaf import Leaf, has_pits
from ..calling.reading import SMALL_BOARDS, Argument, Built, Cells, Given, Role, SetUp
from ..calling.replay import Slot, constructed, data_in
from ..calling.rules import Unexplained
from ..loading import Found
from . import names
from .constructors import FOR_ANYTHING, USUAL_DEPTH, size_for, tried, values_for
from .move_code.copies import fields_of, frozen, leaves, looks_like_a_tally, may_be_a_board
from .pits import Pits
from .project import Project, methods_of, users_function
from .symbols import Pair, is_among

_MOST_MADE, _MOST_TRIED = 8, 64
_LEAST_AGREEMENT = 0.8  # Othello's four discs may lie the other way round
_ROLE_OF = {Slot.SIDE: Role.SIDE, Slot.OPPONENT: Role.OPPONENT}

Example = dict[Argument, Any]
"""What may stand for the board, each with its value in some position."""


class Owners:
    def __init__(self, found: Found, project: Project, game: Game, *, takes_a_board: bool) -> None:
        self._found, self._project, self._game = found, project, game
        self._takes_a_board = takes_a_board  # among its arguments
        self._used = project.names_used_by(found.function)
        own = getattr(users_function(found.function), "__globals__", None)
        self._module = next((m for m in found.code.modules.values() if vars(m) is own), None)
        self._globals = project.globals_used_by(found.function)
        self._later = self._globals_set_later()

    def of_the_function(self, example: Example, sides: Pair, board: Any = None) -> list[Any]:
        """List what its `self` may be, or its module. None is for a function that needs neither."""
        kind = self._found.owner
        if kind is None:
            holders = self._modules(example)
            plain = Built(self._module, None, self._later) if self._later else None
            return holders if holders and self._takes_a_board else [*holders, plain]
        if held := [each for each, value in example.items() if isinstance(value, kind)]:
            return held[:2]
        if made := list(self._constructions(kind, example, sides, board, is_an_agent=True)):
            return [built for built, own in made if self._starts_alike(built, own, board)]
        return [Built(kind, None, self._attributes(kind, None, example, is_an_agent=True))]

    def holder(self, kind: type, layout: Layout, board: Any) -> Example:
        """Find a way to put a plain board into an object of this class."""
        example: Example = {Role.BOARD: board}
        for built, made in self._constructions(
            kind, example, layout.pieces, layout, is_an_agent=False
        ):
            is_given = any(each is Role.BOARD or type(each) is Cells for each in built.supplies)
            if is_given and self._starts_alike(built, made, layout):
                return {built: made}
        return {}

    def in_a_dict(self, board: Any) -> Example:
        """Make a state such as `{"board": ..., "turn": ...}`, with the keys that it reads."""
        first = {each.name for each in names.parameters_of(self._found.function)}
        keys = self._project.keys_read(self._found.function, set(filter(names.is_a_board, first)))
        boards = [key for key in keys if names.is_a_board(key) and not names.is_a_size(key)]
        items: dict[str, Any] = dict.fromkeys(filter(names.is_the_turn, keys), Role.MOVER)
        items |= {key: Given(size) for key in keys if (size := size_for(key, self._game))}
        items |= dict.fromkeys(boards[:1], Role.BOARD)
        return {Built(dict, (), tuple(items.items())): {"board": board}} if boards else {}

    def _starts_alike(self, built: Built, made: Any, layout: Any) -> bool:
        """Say whether a board that an object has made for itself is the start, in this layout."""
        if not isinstance(layout, Layout) or Role.BOARD in (built.arguments or ()):
            return True
        held = (getattr(made, name, None) for name, role in built.attributes if role is Role.BOARD)
        for own in (each for each in held if isinstance(each, Sized) and len(each)):
            start = layout.converter(self._game)(Position.parse(self._game).board)
            theirs, ours = np.array(own, object), np.array(start, object)
            least = 1 if has_pits(self._game) else _LEAST_AGREEMENT
            return theirs.shape == ours.shape and bool(np.mean(theirs == ours) >= least)
        return True

    def _modules(self, example: Example) -> list[Built]:
        """A function may read a board from its module, whether or not it takes one."""
        for part, value in example.items():
            if isinstance(value, ModuleType) and not self._takes_a_board:
                return [Built(value, None, (("__board__", part), *self._later))]
        data = data_in(module) if (module := self._module) and Role.BOARD in example else {}
        data = {name: value for name, value in data.items() if name in self._globals}
        changing = [name for name in data if name in self._project.changed_in_play]
        traps = {name: Unexplained(name) for name in changing if _tells_a_position(name)}
        turns = {name: Role.MOVER for name in data if names.is_the_turn(name)}
        for name, value in data.items():
            is_a_start = may_be_a_board(value, self._game) and _has_few_symbols(value)
            is_played_on = is_a_start or (value is None and not self._takes_a_board)
            if names.is_a_board(name) and not names.is_a_template(name) and is_played_on:
                attributes = traps | dict(self._later) | turns | {name: Role.BOARD}
                return [Built(module, None, tuple(attributes.items()))]
        return []

    def _globals_set_later(self) -> tuple[tuple[str, Any], ...]:
        """A global such as `MY_SIDE`, or even a table, may be set only once a game has begun."""
        project, found = self._project, dict[str, Any]()
        others = (f for f, _ in project.members if f not in project.reached_from(project.function))
        data = data_in(self._module) if self._module else {}
        for name in sorted(project.stored_by(others) & self._globals) if self._module else ():
            if data.get(name) is None or is_among(data[name], [""]):
                if names.is_either_side(name):
                    found[name] = Role.OPPONENT if names.is_an_opponent(name) else Role.SIDE
                elif len(values := project.assigned_to(name)) == 1 and values[0] is not None:
                    found[name] = Given(values[0])
        return tuple(found.items())

    # Constructors.

    def _constructions(
        self, kind: type, example: Example, sides: Pair, board: Any, *, is_an_agent: bool
    ) -> Iterator[tuple[Built, Any]]:
        """Give ways to make an object, each with one that was made so."""
        known = example | {Role.SIDE: sides[0], Role.MOVER: sides[0], Role.OPPONENT: sides[1]}
        pits, start = Pits(board, self._game), Leaf.of(Position.parse(self._game), 1, 1)
        wanted = [each.name for each in names.parameters_of(kind)]
        parts = pits.for_arguments(wanted)
        known |= {each: each.of(start) for own in parts.values() for each in own}
        options = zip(wanted, self._options(kind, example, is_an_agent=is_an_agent), strict=True)
        lists = itertools.product(*(parts.get(name, own) for name, own in options))
        count = 0
        for arguments in itertools.islice(lists, _MOST_TRIED):
            given = [each.value if isinstance(each, Given) else known[each] for each in arguments]
            if count < _MOST_MADE and (made := tried(constructed, kind, given)) is not None:
                count += 1
                built = self._built(kind, arguments, made, example, is_an_agent=is_an_agent)
                yield self._with_its_pits(built, pits.for_attributes(fields_of(made) or {})), made

    def _with_its_pits(self, built: Built, cells: dict[str, Cells]) -> Built:
        if not cells or built.is_new_each_time or self._used.isdisjoint(cells):
            return built
        kept = {name: each for name, each in built.attributes if each is not Role.BOARD}
        traps = {name: Unexplained(name) for name, each in built.attributes if each is Role.BOARD}
        set_up = tuple(each for each in built.set_up if each.arguments)
        return built._replace(attributes=tuple((kept | traps | cells).items()), set_up=set_up)

    def _options(self, kind: type, example: Example, *, is_an_agent: bool) -> Iterator[list[Any]]:
        parameters = names.parameters_of(kind)
        for place, own in enumerate(values_for(kind, self._project, self._game)):
            name = parameters[place].name
            if own[0] is Layout:
                yield [*example, *map(Given, own[1:])]
            elif isinstance(own[0], Slot):
                is_the_turn = names.is_the_turn(name) and not is_an_agent
                yield [Role.MOVER if is_the_turn else _ROLE_OF.get(own[0], Given(None))]
            elif names.is_a_depth(name) or names.is_a_measure(name):
                is_in_doubt = own == FOR_ANYTHING and any(map(names.is_a_depth, self._used))
                yield [Given(own[0]), *[Given(USUAL_DEPTH)] * is_in_doubt]
            elif own == FOR_ANYTHING:
                is_alone = len(names.required_of(kind)) == 1
                yield [Given(1), Given(2), *[Role.SIDE] * is_alone, Given(None)]
            else:
                passed = self._project.passed_to(kind.__name__, place, name)
                named = {id(each.value): each.name for each in passed}
                values = own[: -len(FOR_ANYTHING)] or own[:1]
                yield [Given(value, named.get(id(value), "")) for value in values]

    def _built(
        self, kind: type, arguments: Any, made: Any, example: Example, *, is_an_agent: bool
    ) -> Built:
        fields = {key: value for key, value in (fields_of(made) or {}).items() if key in self._used}
        boards = [each for each in arguments if each in example]
        held = {key: each for key in fields for each in boards if fields[key] is example[each]}
        is_passing = any(each is Role.MOVER or type(each) is Cells for each in arguments)
        if is_passing or (boards and self._works_something_out(kind, fields, held)):
            return Built(kind, arguments, is_new_each_time=True)
        later = self._attributes(kind, fields, {} if held else example, is_an_agent=is_an_agent)
        attributes = dict(later) | held
        known = {name for name, each in attributes.items() if type(each) is not Unexplained}
        known.update(name for name, value in fields.items() if not _is_unset(value))
        set_up = self._set_up(kind, self._used - known, example)
        kept = ((name, each) for name, each in attributes.items() if name not in set_up)
        return Built(kind, arguments, tuple(kept), set_up=tuple(dict.fromkeys(set_up.values())))

    def _set_up(self, kind: type, unset: set[str], example: Example) -> dict[str, SetUp]:
        """Give, for each attribute that one method alone sets, a call that leads to that method."""
        project, found = self._project, dict[str, SetUp]()
        later = [
            each for each, _ in project.members if each.__name__ not in ("__init__", "__new__")
        ]
        setters = {each: project.stored_by([each]) & unset for each in later}
        methods = (m for m in methods_of(kind) if m in later and names.is_a_set_up(m.__name__))
        own = project.reached_from(self._found.function)
        for method in (each for each in methods if each not in own and not project.searches(each)):
            reached = [each for each in project.reached_from(method) if each not in own]
            others = set[str]().union(*(setters[each] for each in setters if each not in reached))
            if call := self._call_of(method, example):
                found = dict.fromkeys(project.stored_by(reached) & unset - others, call) | found
        return found

    def _call_of(self, method: Any, example: Example) -> SetUp | None:
        arguments: list[Any] = []
        for name in (each.name for each in names.required_of(method)[1:]):
            if size := size_for(name, self._game):
                arguments.append(Given(size))
            elif names.is_either_side(name):
                arguments.append(Role.OPPONENT if names.is_an_opponent(name) else Role.SIDE)
            elif names.is_a_board(name) and example:
                arguments.append(next(iter(example)))
            else:
                return None
        takes_a_board = any(each in example for each in arguments)
        has_its_own = not self._takes_a_board and any(
            map(names.is_a_board, self._project.names_used_by(method))
        )
        return SetUp(method.__name__, tuple(arguments), takes_a_board or has_its_own)

    def _works_something_out(self, kind: Any, fields: dict[str, Any], held: Any) -> bool:
        """Say whether a constructor does more with its board than keep it, and that is read."""
        if not (constructor := users_function(kind.__init__)):
            return False
        boards = {each.name for each in names.parameters_of(kind) if names.is_a_board(each.name)}
        derived = self._project.derived_from(constructor, boards | held.keys())
        return bool(derived & fields.keys() - held.keys())

    # Attributes.

    def _attributes(
        self, kind: type, fields: dict[str, Any] | None, example: Example, *, is_an_agent: bool
    ) -> tuple[tuple[str, Any], ...]:
        """List those that the function reads, and that the program sets as the game goes.

        `fields` are what the constructor has set, or None if that cannot be run.
        """
        project, own = self._project, self._project.reached_from(self._found.function)
        others = [f for f in methods_of(kind) if f not in own]
        others = [f for f in others if f.__name__ != "__init__" or fields is None]
        settings = {name for name, value in (fields or {}).items() if _is_a_setting(value)}
        changed = project.stored_by(others) | (project.stored_from_outside - settings)
        later = (changed - project.stored_by(own)) & self._used
        has_the_position = not (is_an_agent and self._takes_a_board)
        boards, attributes = list(example)[:1] * has_the_position, dict[str, Any]()
        for name in sorted(later.union(fields or ())):
            value = (fields or {}).get(name)
            if boards and self._is_for_a_board(name, value, is_set_later=name in changed):
                attributes[name] = boards.pop()
            elif name not in later:
                continue
            elif has_the_position and (role := self._of_small_boards(name, value)):
                attributes[name] = role
            elif names.is_the_turn(name):
                attributes[name] = Role.MOVER
            elif is_an_agent and names.is_either_side(name) and not isinstance(value, list | dict):
                attributes[name] = Role.OPPONENT if names.is_an_opponent(name) else Role.SIDE
            elif has_the_position and (
                not names.is_an_ending(name) or looks_like_a_tally(name, value)
            ):
                attributes[name] = Unexplained(name)
        return tuple(attributes.items())

    def _of_small_boards(self, name: str, value: Any) -> Role | None:
        is_named = self._game.block and names.is_a_summary(name)
        shape = np.array(value, object).shape if is_named and looks_like_a_tally("", value) else ()
        return dict(zip([(9,), (3, 3)], SMALL_BOARDS, strict=True)).get(shape)

    def _is_for_a_board(self, name: str, value: Any, *, is_set_later: bool) -> bool:
        if not names.is_a_board(name) or names.is_a_weight(name) or names.is_a_size(name):
            is_a_start = may_be_a_board(value, self._game) and _has_few_symbols(value)
            return is_set_later and is_a_start and not names.is_a_count(name)
        if may_be_a_board(value, self._game) or fields_of(value) or hasattr(value, "shape"):
            return True
        return not value and is_set_later and not names.is_an_ending(name)


def _tells_a_position(name: str) -> bool:
    kinds = names.is_a_square, names.is_a_count, names.is_a_last_move, names.is_a_height
    return any(fits(name) for fits in kinds) and not name.isupper()


def _is_a_setting(value: Any) -> bool:
    """Unlike a count, which starts at 0 or 1."""
    return type(value) in (int, float) and abs(value) > 1


def _is_unset(value: Any) -> bool:
    return value is None or (type(value) in (list, dict, set, int) and not value)


def _has_few_symbols(board: Any) -> bool:
    """Unlike a table of the squares' worth."""
    return len({repr(each) for _, each in leaves(frozen(board))}) <= BLOCKED
