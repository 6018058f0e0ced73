"""Objects that are made for a call: a method's `self`, or a board's holder."""

import ast
import itertools
from collections.abc import Iterator, Sized
from typing import Any

import numpy as np

from arena.games import Game, Position

from ..calling.layout import Layout
from ..calling.leaf import Leaf, has_pits
from ..calling.reading import SMALL_BOARDS, Built, Cells, Example, Given, Role
from ..calling.replay import Slot, constructed
from ..calling.rules import Unexplained
from ..loading import Found
from . import hints, names
from .constructors import FOR_ANYTHING, USUAL_DEPTH, size_for, tried, values_for
from .modules import Globals
from .move_code.copies import (
    fields_of,
    looks_like_a_tally,
    may_be_a_board,
    may_be_a_start,
)
from .passing import assigned_to
from .pits import Pits
from .project import Project, methods_of, users_function
from .set_ups import SetUps
from .symbols import Pair, may_be_a_side

_MOST_MADE, _MOST_TRIED = 8, 64
_LEAST_AGREEMENT = 0.8  # Othello's four discs may lie the other way round
_ROLE_OF = {Slot.SIDE: Role.SIDE, Slot.OPPONENT: Role.OPPONENT}


class Owners:
    def __init__(self, found: Found, project: Project, game: Game, *, takes_a_board: bool) -> None:
        self._found, self._project, self._game = found, project, game
        self._takes_a_board = takes_a_board  # among its arguments
        self._used = project.names_used_by(found.function)
        self._set_ups = SetUps(project, game, takes_a_board=takes_a_board)
        self._globals = Globals(found, project, game, takes_a_board=takes_a_board)

    def of_the_function(self, example: Example, sides: Pair, board: Any = None) -> list[Any]:
        """List what its `self` may be, or its module. None is for a function that needs neither."""
        kind = self._found.owner
        if kind is None:
            return self._globals.holding(example)
        if held := [each for each, value in example.items() if isinstance(value, kind)]:
            return held[:2]
        if made := list(self._constructions(kind, example, sides, board, is_an_agent=True)):
            return [built for built, own in made if self._starts_alike(built, own, board)]
        return [Built(kind, None, self._attributes(kind, None, example, is_an_agent=True))]

    def holder(self, kind: type, layout: Layout, board: Any) -> Example:
        """Find a way to put a plain board into an object of this class."""
        example: Example = {Role.BOARD: board}
        each_way = self._constructions(kind, example, layout.pieces, layout, is_an_agent=False)
        for built, made in each_way:
            is_given = any(each is Role.BOARD or type(each) is Cells for each in built.supplies)
            if is_given and self._starts_alike(built, made, layout):
                return {built: made}
        return {}

    def in_a_dict(self, board: Any) -> Example:
        """Make a state such as `{"board": ..., "turn": ...}`, with the keys that it reads."""
        first = {each.name for each in names.parameters_of(self._found.function)}
        keys = hints.keys_of(set(filter(names.is_a_board, first)), self._project.nodes_reached())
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
                yield [Given(own[0]), Given(USUAL_DEPTH)] if is_in_doubt else [Given(own[0])]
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
        given = [each for each in arguments if each in example]
        held = {key: each for key in fields for each in given if fields[key] is example[each]}
        is_passing = any(each is Role.MOVER or type(each) is Cells for each in arguments)
        if is_passing or (given and self._works_something_out(kind, fields, held)):
            return Built(kind, arguments, is_new_each_time=True)
        later = self._attributes(kind, fields, {} if held else example, is_an_agent=is_an_agent)
        attributes = dict(later) | held
        known = {name for name, each in attributes.items() if type(each) is not Unexplained}
        preset = {name for name, value in fields.items() if not _is_unset(value)}
        boards = {name for name, each in attributes.items() if each in example}
        set_up = self._set_ups.for_attributes(kind, self._used - known, preset, boards, example)
        kept = ((name, each) for name, each in attributes.items() if name not in set_up)
        return Built(kind, arguments, tuple(kept), set_up=tuple(dict.fromkeys(set_up.values())))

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
        changed = project.stored_by(others) | (project.changes.from_outside - settings)
        later = (changed - project.stored_by(own)) & self._used
        has_the_position = not (is_an_agent and self._takes_a_board)
        known = self._written_in(kind, later) if fields is None else fields
        values = {name: known.get(name) for name in sorted(later.union(fields or ()))}
        homes = self._homes_of_a_board(values, changed) if has_the_position else []
        attributes: dict[str, Any] = dict(zip(homes[:1], example, strict=False))
        for name, value in values.items():
            if name not in later or name in attributes:
                continue
            if has_the_position and (role := self._of_small_boards(name, value)):
                attributes[name] = role
            elif names.is_the_turn(name) and may_be_a_side(value):
                attributes[name] = Role.MOVER
            elif is_an_agent and names.is_either_side_in(self._game, name) and may_be_a_side(value):
                attributes[name] = Role.OPPONENT if names.is_an_opponent(name) else Role.SIDE
            elif has_the_position and (
                looks_like_a_tally(name, value) or not names.is_an_ending(name)
            ):
                attributes[name] = Unexplained(name)
        return tuple(attributes.items())

    def _written_in(self, kind: Any, wanted: set[str]) -> dict[str, Any]:
        """Tell the numbers and tables that a constructor sets, without running it."""
        constructor, found = users_function(kind.__init__), dict[str, Any]()
        nodes = list(ast.walk(self._project.node_of(constructor))) if constructor else []
        for name in wanted:
            match next(assigned_to(name, nodes, ast.Attribute), None):
                case ast.Constant(value) | ast.UnaryOp(ast.USub(), ast.Constant(value)):
                    found[name] = value
                case ast.Dict() | ast.List() | ast.DictComp() | ast.ListComp():
                    found[name] = []
        return found

    def _of_small_boards(self, name: str, value: Any) -> Role | None:
        is_named = self._game.block and names.is_a_summary(name)
        shape = np.array(value, object).shape if is_named and looks_like_a_tally("", value) else ()
        return dict(zip([(9,), (3, 3)], SMALL_BOARDS, strict=True)).get(shape)

    def _homes_of_a_board(self, values: dict[str, Any], changed: set[str]) -> list[str]:
        """Name the attributes that may hold it: by their names, or else by what they hold."""
        named = [n for n in values if self._is_for_a_board(n, values[n], is_set_later=n in changed)]
        others = (name for name in values if name in changed and not names.is_a_count(name))
        return named or [name for name in others if may_be_a_start(values[name], self._game)]

    def _is_for_a_board(self, name: str, value: Any, *, is_set_later: bool) -> bool:
        if not names.is_a_board(name) or names.is_a_weight(name) or names.is_a_size(name):
            return False
        if may_be_a_board(value, self._game) or fields_of(value) or hasattr(value, "shape"):
            return True
        return not value and is_set_later and not names.is_an_ending(name)


def _is_a_setting(value: Any) -> bool:
    """Say whether a value is a number other than a count, which starts at 0 or 1."""
    return type(value) in (int, float) and abs(value) > 1


def _is_unset(value: Any) -> bool:
    return value is None or (type(value) in (list, dict, set, int) and not value)
