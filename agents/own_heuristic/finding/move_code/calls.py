"""The calls of a function that may make a move."""

import inspect
import itertools
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from arena.games import Game

from ...calling.leaf import has_gravity
from ...calling.replay import Asked, Coding, Part, Slot, count_of
from ...calling.rules import Path
from .. import names
from ..project import Member, Project
from .codings import codings_for, keys_of_pits

_MOST_ARGUMENT_LISTS = 400
_MOST_BOARDS, _MOST_HELPERS = 4, 6

Arguments = tuple[Any, ...]


def put_a_piece(board: Any, row: int, column: int, piece: Any) -> None:
    """Stand in for move code, where the user has only a helper that finds a disc's row."""
    board[row][column] = piece


class MoveCalls:
    def __init__(self, project: Project, game: Game) -> None:
        self._project, self._game = project, game

    def of(
        self, mover: Member, objects: dict[Path, Any], helpers: list[Member]
    ) -> Iterator[tuple[Arguments, list[Coding]]]:
        """List the ways to fill a mover's arguments, each with the codings that fit it."""
        rows = [
            Asked(helper.function, given)
            for helper in helpers * has_gravity(self._game)
            for given in self._fillings(helper, objects)
            if len(_moving(given)) == 1
        ]
        keys = keys_of_pits(objects.values(), self._game)
        for arguments in self._fillings(mover, objects):
            moving = _moving(arguments)
            for row, at in itertools.product(rows[:_MOST_HELPERS], moving * (len(moving) == 2)):
                yield (*arguments[:at], row, *arguments[at + 1 :]), codings_for(self._game, 1)
            if mover.function is put_a_piece:
                continue
            for made in self._objects_for_a_move() * (len(moving) == 1):
                given = tuple(made if each is Slot.MOVE else each for each in arguments)
                yield given, codings_for(self._game, count_of(Slot.MOVE, given))
            yield arguments, codings_for(self._game, len(moving), keys)

    def _objects_for_a_move(self) -> list[Asked]:
        """List ways to build a move, such as `Move(side, row, column)` or `Action(Square(n))`."""
        kinds = [k for k in self._project.classes if names.is_a_kind_of_move(k.__name__)]
        made = [Asked(kind, slots) for kind in kinds for slots in _slots_for(kind)]
        nested = [
            Asked(outer.helper, tuple(inner if a is Slot.MOVE else a for a in outer.arguments))
            for outer, inner in itertools.permutations(made, 2)
            if any(names.is_a_kind_of_move(each.name) for each in _fields(outer.helper))
        ]
        return [*made, *nested][:_MOST_HELPERS]

    def _fillings(self, member: Member, objects: dict[Path, Any]) -> Iterator[Arguments]:
        function, owner = member
        is_static = type(inspect.getattr_static(owner, function.__name__, 0)) is staticmethod
        owners = _instances(owner, objects)[:1] if owner and not is_static else []
        wanted = names.parameters_of(function)[len(owners) :]
        while wanted and not names.is_required(wanted[-1]) and not _is_for_a_side(wanted[-1].name):
            wanted.pop()
        data = [Part(path) for path, each in objects.items() if not isinstance(each, ModuleType)]
        boards = [each for each in data if each not in owners][:_MOST_BOARDS]
        options = [self._options(function, n, each, boards) for n, each in enumerate(wanted)]
        needs_a_board = not owners and len(data) == len(objects)
        for chosen in itertools.islice(itertools.product(*options), _MOST_ARGUMENT_LISTS):
            given = sum(type(each) is Part for each in chosen)
            has_its_board = given == 1 if needs_a_board else given <= 1
            if has_its_board and _moving(chosen) and sum(each is Slot.SIDE for each in chosen) <= 1:
                yield *owners, *chosen

    def _options(
        self, function: Any, place: int, parameter: inspect.Parameter, boards: list[Part]
    ) -> list[Any]:
        name = parameter.name
        if not names.is_required(parameter):
            return [Slot.SIDE, parameter.default] if _is_for_a_side(name) else [parameter.default]
        if names.is_an_opponent(name):
            return [Slot.OPPONENT]
        if names.is_a_row(name) or names.is_a_column(name) or names.is_a_last_move(name):
            return [Slot.MOVE]
        if names.is_a_board(name):
            return [*boards, Slot.MOVE]
        if _is_for_a_side(name):
            return [Slot.SIDE, Slot.MOVE]
        passed = self._project.passed_to(function.__name__, place, name)
        return [Slot.MOVE, Slot.SIDE, *boards[:2], *(each.value for each in passed[:1]), None]


def _is_for_a_side(name: str) -> bool:
    return names.is_a_side(name) or names.is_a_flag(name)


def _fields(kind: Any) -> list[inspect.Parameter]:
    return names.required_of(kind) or names.parameters_of(kind)


def _slots_for(kind: type) -> list[tuple[Slot, ...]]:
    """List a move's slots, with the side last or first too if no name says where it goes."""
    slots = tuple(Slot.SIDE if _names_a_side(each.name) else Slot.MOVE for each in _fields(kind))
    if Slot.SIDE in slots or len(slots) < 2:
        return [slots]
    return [slots, (*slots[1:], Slot.SIDE), (Slot.SIDE, *slots[1:])]


def _names_a_side(name: str) -> bool:
    is_a_part = names.is_a_row(name) or names.is_a_column(name) or names.is_a_square(name)
    return names.is_a_side(name) and not is_a_part


def _instances(kind: type, objects: dict[Path, Any]) -> list[Part]:
    return [Part(path) for path, value in objects.items() if kind in type(value).__mro__]


def _moving(arguments: Arguments) -> list[int]:
    return [place for place, each in enumerate(arguments) if each is Slot.MOVE]
