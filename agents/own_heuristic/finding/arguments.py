"""What each argument of a function may be."""

import ast
import dis
import inspect
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...tracing.tables import key_of
from ..calling.layout import Layout
from ..calling.leaf import has_pits
from ..calling.reading import (
    SMALL_BOARDS,
    AnyBoard,
    Argument,
    Given,
    Reading,
    Role,
    Worked,
    as_argument,
)
from ..loading import Found
from ..request import Request
from . import hints, names
from .constructors import size_for, tried
from .pits import Pits
from .project import Project, users_function
from .samples import positions
from .symbols import may_be_a_side

_MOST_ARGUMENT_LISTS, _MOST_PASSED = 16, 3
_ONE_SMALL_BOARD = [
    Role.NEXT_BOARD,
    Role.NEXT_BOARD_OR_NONE,
    Role.NEXT_BOARD_OR_MINUS_1,
    Role.LAST_BOARD,
]
_OF_BITBOARDS = [Role.OWN_BITS, Role.OPPONENT_BITS, Role.ALL_BITS]


class Arguments:
    def __init__(self, found: Found, request: Request, project: Project) -> None:
        self._found, self._request, self._project = found, request, project
        self._game, own = request.game, users_function(found.function)
        self._text = project.node_of(own) if own else ast.Pass()
        self._parameters, self._names = found.parameters, found.parameter_names
        self.takes_a_board = any(names.is_a_board(n) and self._reads(n) for n in self._names)

    @property
    def _small_boards(self) -> list[str]:
        """Name the arguments that may say who has won each small board."""
        boards = [n for n in self._names if names.is_a_board(n) or names.is_a_summary(n)]
        boards = [name for name in boards if not names.is_one_small_board(name)]
        if not self._game.block or len(boards) != 2 or any(map(self._is_compared, boards)):
            return []
        is_the_first = names.is_a_summary(boards[0]) or names.is_every_cell(boards[1])
        return boards[:1] if is_the_first and not names.is_every_cell(boards[0]) else boards[1:]

    @property
    def may_take_small_boards(self) -> bool:
        project = self._project
        used = project.names_used_by(self._found.function) & project.changes.from_outside
        return bool(self._small_boards or (self._game.block and any(map(names.is_a_summary, used))))

    @property
    def is_a_constant(self) -> bool:
        """Whether the function has no way to see a board, so that no reading can be wrong."""
        if self._found.owner or any(map(self._reads, self._names)):
            return False
        return not any(map(names.is_a_board, self._project.names_used_by(self._found.function)))

    def padded(self, reading: Reading) -> Iterator[tuple[Argument, ...]]:
        """Give a reading's arguments again for each helper that puts a border round the board."""
        layout, arguments = reading.board, reading.arguments
        if not isinstance(layout, Layout) or Role.BOARD not in arguments[: len(self._names)]:
            return
        place, calls = arguments.index(Role.BOARD), self._project.calls
        makers = calls.makers_of(self._found.function.__name__, place, self._names[place])
        for worked in (each for name in sorted(makers) for each in self._helpers(name, [place])):
            board = layout.converter(self._game)(positions(self._game)[0].board)
            shape = tried(np.shape, tried(worked.helper, *[None, board][-len(worked.places) :]))
            if shape and len(shape) == 2 and min(np.subtract(shape, self._game.shape)) > 0:
                own = worked._replace(instead_of=Role.BOARD)
                yield *arguments[:place], own, *arguments[place + 1 :]

    def lists(
        self, board: AnyBoard, boards: list[Any], has_a_board: bool
    ) -> Iterator[tuple[Any, ...]]:
        """Give the argument lists to try, which need none of `boards` if the owner has a board."""
        bits = _OF_BITBOARDS if isinstance(board, Layout) and board.type == "bitboards" else []
        parts: dict[str, list[Any]] = {**Pits(board, self._game).for_arguments(self._names)}
        if isinstance(board, Layout):
            parts |= {name: list(SMALL_BOARDS) for name in self._small_boards}
        if (stated := self._request.arguments) is not None:
            given = itertools.chain(self._names, itertools.repeat(""))
            options = [
                parts.get(name, boards) if each == Role.BOARD else [self._stated(each, place, name)]
                for place, (each, name) in enumerate(zip(stated, given, strict=False))
            ]
            return itertools.product(*options)
        parameters = list(self._parameters)
        while parameters and self._keeps_its_default(parameters[-1]):
            parameters.pop()
        options = [
            parts.get(each.name)
            or self._options(n, each, self._boards_for(each.name, boards, has_a_board), bits)
            for n, each in enumerate(parameters)
        ]

        def is_whole(chosen: tuple[Any, ...]) -> bool:
            own = [each for each in chosen if not isinstance(each, Given)]
            is_shown = has_a_board or bool(parts) or any(each in boards + bits for each in own)
            lacks_a_side = Role.SIDE not in own and any(
                each in (Role.MOVER, Role.OPPONENT) and not names.is_an_opponent(parameter.name)
                for each, parameter in zip(chosen, parameters, strict=True)
            )
            return is_shown and not lacks_a_side and len(set(map(key_of, own))) == len(own)

        return itertools.islice(filter(is_whole, itertools.product(*options)), _MOST_ARGUMENT_LISTS)

    def _keeps_its_default(self, parameter: inspect.Parameter) -> bool:
        """Say whether a default holds, and the program's search passes no other constant."""
        name, place = parameter.name, self._names.index(parameter.name)
        passed = self._project.passed_to(self._found.function.__name__, place, name)
        is_replaced = any(Given(each.value) != Given(parameter.default) for each in passed)
        is_replaced &= self._reads(name) and not names.has_a_role(name)
        is_replaced |= self._is_a_phase(parameter)
        return self._may_keep_its_default(parameter) and not is_replaced

    def _may_keep_its_default(self, parameter: inspect.Parameter) -> bool:
        name = parameter.name
        is_a_number = names.is_a_measure(name) or names.is_a_weight(name)
        is_a_side = names.is_either_side_in(self._game, name) and may_be_a_side(parameter.default)
        return not names.is_required(parameter) and (is_a_number or not is_a_side)

    def _is_a_phase(self, parameter: inspect.Parameter) -> bool:
        """Say whether a chess program tells the function how far the game has got."""
        name, calls = parameter.name, self._project.calls
        is_given = calls.is_ever_given(self._found.function.__name__, self._names.index(name), name)
        is_wanted = self._reads(name) and (is_given or names.is_required(parameter))
        return self._game.is_chess and names.is_a_phase(name) and is_wanted

    def _stated(self, written: Any, place: int, name: str) -> Argument:
        """Read an item of `arguments`: a helper's name, a role, a global's name or a value."""
        boards = [n for n, each in enumerate(self._request.arguments or ()) if each == Role.BOARD]
        of_the_board = self._helpers(written, boards) if self._game.is_chess else ()
        for each in (*self._worked_out(place, name), *of_the_board):
            if each.helper.__name__ == written:
                return each
        argument = as_argument(written)
        is_a_word = isinstance(argument, Given) and isinstance(written, str)
        values = self._project.constants_named(written) if is_a_word else []
        return Given(values[0], written) if values else argument

    def _boards_for(self, name: str, boards: list[Any], has_a_board: bool) -> list[Any]:
        """A plain board goes by another name, such as `stones`, only where it is nowhere else."""
        is_elsewhere = has_a_board or any(map(names.is_a_board, self._names))
        if names.is_a_board(name) or not is_elsewhere:
            return boards
        return [] if names.is_a_side(name) else [each for each in boards if each is not Role.BOARD]

    def _options(
        self, place: int, parameter: inspect.Parameter, boards: list[Any], bits: list[Role]
    ) -> list[Any]:
        name = parameter.name
        if self._keeps_its_default(parameter):
            return [Given(parameter.default)]
        if not self._reads(name):
            may_be_the_board = len(self._names) == 1 or names.is_a_board(name)
            return [Given(None), *boards] if may_be_the_board else [Given(None)]
        if self._is_a_phase(parameter):
            return self._worked_out(place, name)
        project, function = self._project, self._found.function
        passed = [Given(*each) for each in project.passed_to(function.__name__, place, name)]
        passed = passed or list(map(Given, hints.words_compared_with(name, self._text)))
        passed = passed[:_MOST_PASSED]
        if self._may_keep_its_default(parameter):
            is_left_out = project.calls.is_left_out(function.__name__, place, name)
            return [*passed, Given(parameter.default)] if is_left_out else passed
        if self._game.block and names.is_one_small_board(name):
            return [*_ONE_SMALL_BOARD, *boards] if names.is_a_board(name) else _ONE_SMALL_BOARD
        if worked_out := self._worked_out(place, name):
            return worked_out
        if names.is_whether_it_is_over(name):  # a search scores no finished game
            return [Given(None if "winner" in name.lower() else False)]
        if names.is_an_opponent(name):
            return [Role.OPPONENT, *bits[1:2]]
        if names.is_a_flag(name) and not self._is_compared(name):
            return [Role.OWN_TURN]
        if names.is_the_turn(name):
            return [Role.SIDE, Role.MOVER]
        if names.is_a_config(name):
            return [Role.CONFIG, *passed]
        if names.is_a_weight(name) and passed and not names.is_a_side(name):
            return passed
        if names.is_a_depth(name):
            return [Given(0)]
        if names.is_a_board(name):
            is_a_number = self._game.block and self._is_compared(name)
            return _ONE_SMALL_BOARD if is_a_number else [*boards, *bits]
        if names.is_a_last_move(name) or (has_pits(self._game) and "pit" in name):
            return [Role.LAST_MOVE]
        if names.is_a_row(name) or names.is_a_column(name):
            return [Role.LAST_ROW if names.is_a_row(name) else Role.LAST_COLUMN]
        if names.is_a_side(name):
            return [Role.SIDE, Role.OPPONENT, Role.MOVER, *bits[:1], *boards]
        if size := size_for(name, self._game, [each.value for each in passed]):
            return [Given(size), *boards]
        return [*boards, Role.SIDE, Role.OPPONENT, *bits, *passed]

    def _worked_out(self, place: int, name: str) -> list[Worked]:
        """Find the helper whose answer the program passes here, such as a list of moves."""
        if names.has_a_role(name):
            return []
        recipes = self._project.calls.worked_out(self._found.function.__name__, place, name)
        return [each for recipe in recipes for each in self._helpers(*recipe)][:1]

    def _helpers(self, name: str, places: list[int]) -> Iterator[Worked]:
        """Give the functions of this name, for some of the heuristic's arguments and its `self`."""
        own_class = self._found.owner
        given = tuple(place + bool(own_class) for place in places)
        for function, owner in self._project.members:
            if function.__name__ == name:
                takes_self = len(names.required_of(function)) > len(places)
                if not takes_self or (owner and owner is own_class):
                    yield Worked(function, (0, *given) if takes_self else given)

    def _is_compared(self, name: str) -> bool:
        return hints.is_compared_with_a_name(name, self._text)

    def _reads(self, name: str) -> bool:
        """Say whether the function uses one of its arguments."""
        if not (function := users_function(self._found.function)):
            return True
        code = function.__code__
        loaded = [step.argval for step in dis.get_instructions(code) if "LOAD_FAST" in step.opname]
        is_loaded = any(name in each if type(each) is tuple else name == each for each in loaded)
        return is_loaded or name in code.co_cellvars or "locals" in code.co_names
