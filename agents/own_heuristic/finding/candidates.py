"""The readings that are worth trying: what each argument may be, and whose method it is."""

import dis
import inspect
import itertools
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from arena.games import Game, Position

from ...tracing.tables import key_of
from ..calling.layout import Layout
from ..calling.leaf import has_pits
from ..calling.reading import Argument, Built, Given, Reading, Role, as_argument
from ..calling.replay import Part, Replica, Slot, constructed, data_in
from ..calling.rules import Unexplained
from ..loading import Found
from ..request import Request
from . import names
from .drivers import looks_like_a_tally, may_be_a_board, parts_of, tried, values_for_a_constructor
from .learning import fields_of
from .project import Project, users_function
from .samples import positions

_MOST_ARGUMENT_LISTS, _MOST_CONSTRUCTIONS = 16, 8
_ROLE_OF = {Slot.SIDE: Role.SIDE, Slot.OPPONENT: Role.OPPONENT}
_OF_BITBOARDS = (Role.OWN_BITS, Role.OPPONENT_BITS, Role.ALL_BITS)

Example = dict[Argument, Any]
"""What may stand for the board, each with its value in some position."""


class Candidates:
    def __init__(self, found: Found, request: Request, project: Project) -> None:
        self._found, self._request, self._project = found, request, project
        self._game: Game = request.game
        self.parameters = names.parameters_of(found.function)[found.owner is not None :]
        self._made: dict[int, Any] = {}
        self._used = project.names_used_by(found.function)

    def on_a_plain_board(self, layout: Layout) -> list[Reading]:
        example: Example = {Role.BOARD: self._board(layout)}
        readings = self._readings(layout, example, layout.pieces)
        return [
            each
            for each in readings
            if not isinstance(each.owner, Built)
            or self._starts_alike(each.owner, self._made.get(id(each.owner)), layout)
        ]

    def owners_on(self, layout: Layout) -> list[Any]:
        """List what a method's `self` may be. For a plain function that is None."""
        if self._found.owner is None:
            return [None]
        return self._owners_for({Role.BOARD: self._board(layout)}, layout.pieces)

    def in_an_object(self, layout: Layout, classes: Sequence[type]) -> list[Reading]:
        """A plain board is put into an object of the user's, for which no move code was found."""
        board, example = self._board(layout), Example()
        for kind in classes:
            for built, made in self._constructions(
                kind, {Role.BOARD: board}, layout.pieces, is_an_agent=False
            ):
                if Role.BOARD in Reading(layout, (built,)).roles() and self._starts_alike(
                    built, made, layout
                ):
                    example[built] = made
                    break
        return self._readings(layout, example, layout.pieces) if example else []

    def _starts_alike(self, built: Built, made: Any, layout: Layout) -> bool:
        """Say whether a board that an object has made for itself is the start, in this layout."""
        ours = np.array(layout.converter(self._game)(Position.parse(self._game).board), object)
        for name in (name for name, role in built.attributes if role is Role.BOARD):
            if Role.BOARD not in (built.arguments or ()) and may_be_a_board(
                own := getattr(made, name, None), self._game
            ):
                theirs = np.array(own, object)
                return theirs.shape == ours.shape and bool(
                    np.mean(theirs == ours) > (0.99 if has_pits(self._game) else 0.8)
                )
        return True

    def on_a_replica(self, replica: Replica) -> list[Reading]:
        world = tried(replica.driver.replayed, self._replayed_to(replica)) or {}
        example: Example = {
            Part(path): value for path, value in parts_of(world, self._game).items()
        }
        pairs = dict.fromkeys(
            [*replica.turns, *[replica.symbols[1:3]] * (len(replica.symbols) > 2)]
        )
        return [
            each for sides in pairs or [(1, 2)] for each in self._readings(replica, example, sides)
        ]

    def _replayed_to(self, replica: Replica) -> Position:
        position = Position.parse(self._game)
        for move in replica.example:
            position = position.after(move)
        return position

    def _board(self, layout: Layout) -> Any:
        return layout.converter(self._game)(positions(self._game)[0].board)

    def _readings(self, board: Layout | Replica, example: Example, sides: Any) -> list[Reading]:
        readings = []
        for owner in self._owners_for(example, sides):
            has_a_board = isinstance(owner, Part) or _holds(owner, example)
            boards = [
                each
                for each in example
                if each != owner and not isinstance(example[each], ModuleType)
            ]
            for arguments in self._argument_lists(boards, board, has_a_board=has_a_board):
                readings.append(Reading(board, arguments, self._request.sides or sides, owner))
        return readings

    # Arguments.

    def _argument_lists(
        self, boards: list[Any], board: Any, *, has_a_board: bool
    ) -> Iterator[tuple[Any, ...]]:
        if (stated := self._request.arguments) is not None:
            options = [boards if each == Role.BOARD else [as_argument(each)] for each in stated]
            yield from itertools.product(*options)
            return
        parameters = list(self.parameters)
        while (
            parameters
            and not names.is_required(parameters[-1])
            and not _is_for_a_side(parameters[-1].name)
        ):
            parameters.pop()
        has_bits = isinstance(board, Layout) and board.type == "bitboards"
        options = [
            self._options(each, place, boards, has_bits=has_bits)
            for place, each in enumerate(parameters)
        ]

        def is_whole(chosen: tuple[Any, ...]) -> bool:
            own = [each for each in chosen if not isinstance(each, Given)]
            is_shown = has_a_board or any(each in boards or each in _OF_BITBOARDS for each in own)
            is_alone = Role.SIDE not in own and any(
                each in (Role.MOVER, Role.OPPONENT) and not names.is_an_opponent(p.name)
                for each, p in zip(chosen, parameters, strict=True)
            )
            return is_shown and not is_alone and len(set(map(key_of, own))) == len(own)

        yield from itertools.islice(
            filter(is_whole, itertools.product(*options)), _MOST_ARGUMENT_LISTS
        )

    def _options(
        self, parameter: inspect.Parameter, place: int, boards: list[Any], *, has_bits: bool
    ) -> list[Any]:
        name = parameter.name
        if not names.is_required(parameter) and not _is_for_a_side(name):
            return [Given(parameter.default)]
        if not self._reads(name):
            return [Given(None)]
        passed = list(
            map(Given, self._project.passed_to(self._found.function.__name__, place, name)[:3])
        )
        of_bits = [*_OF_BITBOARDS] * has_bits
        if names.is_an_opponent(name):
            return [Role.OPPONENT, *of_bits[1:2]]
        if names.is_a_flag(name) or names.is_the_turn(name):
            return [Role.SIDE, Role.MOVER]
        if names.is_a_config(name):
            return [Role.CONFIG, *passed]
        if names.is_a_depth(name):
            return [Given(0)]
        if names.is_a_board(name):
            return [*boards, *of_bits]
        if names.is_a_last_move(name) or (has_pits(self._game) and "pit" in name):
            return [Role.LAST_MOVE]
        if names.is_a_row(name) or names.is_a_column(name):
            return [Role.LAST_ROW if names.is_a_row(name) else Role.LAST_COLUMN]
        if names.is_a_side(name):
            return [Role.SIDE, Role.OPPONENT, Role.MOVER, *of_bits[:1]]
        if sizes := [
            v
            for v in values_for_a_constructor(self._found.function, self._project, self._game)[
                place + (self._found.owner is not None)
            ][:1]
            if names.is_a_measure(name)
        ]:
            return [*map(Given, sizes), *boards]
        return [*boards, Role.SIDE, Role.OPPONENT, *of_bits, *passed]

    def _reads(self, name: str) -> bool:
        if not (function := users_function(self._found.function)):
            return True
        steps = (step for step in dis.get_instructions(function) if "LOAD_FAST" in step.opname)
        loaded = {
            each for s in steps for each in (s.argval if type(s.argval) is tuple else [s.argval])
        }
        return name in loaded or name in function.__code__.co_cellvars or "locals" in self._used

    # Whose method it is.

    def _owners_for(self, example: Example, sides: Any) -> list[Any]:
        kind = self._found.owner
        if kind is None:
            return [*self._with_global_boards(example), None]
        held = [each for each, value in example.items() if isinstance(value, kind)]
        if held:
            return held[:2]
        found = [built for built, _ in self._constructions(kind, example, sides, is_an_agent=True)]
        return found or [Built(kind, None, self._set_later(kind, None, example, is_an_agent=True))]

    def _with_global_boards(self, example: Example) -> list[Any]:
        """A function without a board among its arguments may read one from its module."""
        in_a_module = [each for each, value in example.items() if isinstance(value, ModuleType)]
        if any(names.is_a_board(each.name) and self._reads(each.name) for each in self.parameters):
            return []
        if in_a_module:
            return [Built(example[in_a_module[0]], None, (("__board__", in_a_module[0]),))]
        function = users_function(self._found.function)
        modules = [
            m
            for m in self._found.code.modules.values()
            if function and vars(m) is function.__globals__
        ]
        if not modules or Role.BOARD not in example:
            return []
        data = {name: value for name, value in data_in(modules[0]).items() if name in self._used}
        boards = [
            name
            for name, value in data.items()
            if names.is_a_board(name) and (value is None or may_be_a_board(value, self._game))
        ]
        turns = [(name, Role.MOVER) for name in data if names.is_the_turn(name)]
        return [Built(modules[0], None, ((name, Role.BOARD), *turns)) for name in boards[:1]]

    def _constructions(
        self, kind: type, example: Example, sides: Any, *, is_an_agent: bool
    ) -> Iterator[tuple[Built, Any]]:
        """Give ways to make an object, each with one that was made so."""
        options = []
        values = values_for_a_constructor(kind, self._project, self._game)
        for parameter, own in zip(names.parameters_of(kind), values, strict=True):
            if own[0] is Layout:
                options.append([*example, *map(Given, own[1:])])
            elif isinstance(own[0], Slot):
                role = _ROLE_OF.get(own[0], Given(None))
                options.append(
                    [Role.MOVER if names.is_the_turn(parameter.name) and not is_an_agent else role]
                )
            elif own == [1, None] and not names.is_a_depth(
                parameter.name
            ):  # nothing is known of it
                is_alone = sum(map(names.is_required, names.parameters_of(kind))) == 1
                options.append([Given(1), Given(2), *[Role.SIDE] * is_alone, Given(None)])
            else:
                options.append(
                    list(
                        map(
                            Given,
                            own[
                                : 1
                                if names.is_a_depth(parameter.name)
                                or names.is_a_measure(parameter.name)
                                else -2
                            ]
                            or own[:1],
                        )
                    )
                )
        known = example | {Role.SIDE: sides[0], Role.MOVER: sides[0], Role.OPPONENT: sides[1]}
        made_so_far = 0
        for arguments in itertools.islice(itertools.product(*options), 8 * _MOST_CONSTRUCTIONS):
            given = [each.value if isinstance(each, Given) else known[each] for each in arguments]
            if (made := tried(constructed, kind, given)) is None:
                continue
            if built := self._built(kind, arguments, made, example, is_an_agent=is_an_agent):
                self._made[id(built)] = made
                yield built, made
            if (made_so_far := made_so_far + 1) == _MOST_CONSTRUCTIONS:
                return

    def _built(
        self,
        kind: type,
        arguments: tuple[Any, ...],
        made: Any,
        example: Example,
        *,
        is_an_agent: bool,
    ) -> Built:
        fields = {
            name: value for name, value in (fields_of(made) or {}).items() if name in self._used
        }
        boards = [each for each in arguments if each in example]
        held = [
            (name, each)
            for name, value in fields.items()
            for each in boards
            if value is example[each]
        ]
        depends_on_the_position = Role.MOVER in arguments or (
            boards and self._works_something_out(kind, fields, dict(held))
        )
        if depends_on_the_position:
            return Built(kind, arguments, is_new_each_time=True)
        later = self._set_later(kind, fields, {} if held else example, is_an_agent=is_an_agent)
        return Built(
            kind, arguments, (*held, *(each for each in later if each[0] not in dict(held)))
        )

    def _works_something_out(
        self, kind: type, fields: dict[str, Any], held: dict[str, Any]
    ) -> bool:
        """Say whether a constructor does more with its board than keep it, and the function cares."""
        function = users_function(kind.__init__)  # type: ignore[misc]
        if function is None:
            return False
        boards = {
            each.name for each in names.parameters_of(kind) if names.is_a_board(each.name)
        } | held.keys()
        return any(
            name not in held and name in self._project.derived_from(function, boards)
            for name in fields
        )

    def _set_later(
        self, kind: type, fields: dict[str, Any] | None, example: Example, *, is_an_agent: bool
    ) -> tuple[Any, ...]:
        """List the attributes that the function reads, and that the program sets as the game goes."""
        project, own = self._project, self._project.reached_from(self._found.function)
        methods = [f for f, _ in project.members({"": kind}) if f not in own]
        later = project.stored_by(f for f in methods if f.__name__ != "__init__" or fields is None)
        later = (later - project.stored_by(own)) & self._used
        takes_a_board = any(
            names.is_a_board(p.name) and self._reads(p.name) for p in self.parameters
        )
        attributes: dict[str, Any] = {}
        for name in sorted(later | (fields or {}).keys()):
            value = (fields or {}).get(name)
            is_a_board = (
                may_be_a_board(value, self._game)
                and looks_like_a_board(name, value)
                or (
                    names.is_a_board(name)
                    and not value
                    and name in later
                    and not names.is_an_ending(name)
                )
                if fields_of(value) is None and not hasattr(value, "shape")
                else looks_like_a_board(name, value)
            )
            if (
                is_a_board
                and example
                and not (is_an_agent and takes_a_board)
                and not attributes.keys() & {n for n, r in attributes.items() if r in example}
            ):
                attributes[name] = next(iter(example))
            elif name not in later:
                continue
            elif names.is_the_turn(name):
                attributes[name] = Role.MOVER
            elif (
                is_an_agent
                and (names.is_an_opponent(name) or names.is_a_side(name))
                and not isinstance(value, list | dict)
            ):
                attributes[name] = Role.OPPONENT if names.is_an_opponent(name) else Role.SIDE
            elif not is_an_agent or not takes_a_board:
                if not names.is_an_ending(name) or looks_like_a_tally(name, value):
                    attributes[name] = Unexplained(name)
        return tuple(attributes.items())


def looks_like_a_board(name: str, value: Any) -> bool:
    return names.is_a_board(name) and not any(
        word in name.lower() for word in ("weight", "score", "value", "size")
    )


def _holds(owner: Any, example: Example) -> bool:
    if not isinstance(owner, Built):
        return False
    given = [each for _, each in owner.attributes] + list(
        owner.arguments or ()
    ) * owner.is_new_each_time
    return any(each in example for each in given if not isinstance(each, Given))


def _is_for_a_side(name: str) -> bool:
    return (
        (names.is_a_side(name) or names.is_an_opponent(name))
        and not names.is_a_measure(name)
        and not any(word in name.lower() for word in ("weight", "extra", "bonus", "value", "score"))
    )
