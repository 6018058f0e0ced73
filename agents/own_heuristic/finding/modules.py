"""The globals that a plain function reads, and that its program sets as it plays."""

import builtins
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from arena.games import Game
from arena.usercode.script import is_blank

from ..calling.reading import Built, Example, Given, Role, SetUp
from ..calling.replay import data_in
from ..calling.rules import Unexplained
from ..loading import Found
from . import names
from .move_code.copies import may_be_a_start
from .project import Project, users_function
from .symbols import is_among


class Globals:
    def __init__(self, found: Found, project: Project, game: Game, *, takes_a_board: bool) -> None:
        self._project, self._game, self._takes_a_board = project, game, takes_a_board
        own = getattr(users_function(found.function), "__globals__", None)
        self._module = next((m for m in found.code.modules.values() if vars(m) is own), None)
        read = sorted(project.globals_used_by(found.function)) if self._module else []
        data = data_in(self._module) if self._module else {}
        self._values = {name: data[name] for name in read if name in data}
        if game.is_chess and self._module:  # only its main block may make the board
            absent = (name for name in read if name not in vars(self._module) | vars(builtins))
            self._values |= dict.fromkeys(filter(names.is_a_board, absent))
        self._changed = project.stored_by(project.others()).intersection(read)
        self._unset = {name: role for name in read if (role := self._if_unset(name))}
        self._set_up = tuple(self._fillers_of_tables(project.reached_from(found.function)))

    def holding(self, example: Example) -> list[Built | None]:
        """List the ways to set them. None is for a function that needs nothing set."""
        module = Built(self._module, None, tuple(self._unset.items()), set_up=self._set_up)
        plain = module if self._unset or self._set_up else None
        for part, value in example.items():
            if isinstance(value, ModuleType) and not self._takes_a_board:
                return [Built(value, None, (("__board__", part), *self._unset.items())), plain]
        board = next(filter(self._is_a_board, self._values), "") if Role.BOARD in example else ""
        if not board:
            return [plain]
        attributes = self._beside_a_board() | self._unset | {board: Role.BOARD}
        holder = module._replace(attributes=tuple(attributes.items()))
        return [holder] if self._takes_a_board else [holder, plain]

    def _fillers_of_tables(self, own: list[FunctionType]) -> Iterator[SetUp]:
        """Name what the program calls at its start to fill blank tables, such as `init_tables`."""
        project = self._project
        tables = {n for n, v in self._values.items() if v is not None and is_blank(v)}
        tables = {name for name in tables if not names.is_a_board(name)} - project.stored_by(own)
        for function in project.others() if tables else ():
            name = function.__name__
            is_here = getattr(self._module, name, None) is function
            is_a_set_up = is_here and names.is_a_set_up(name) and not names.required_of(function)
            fills_one = is_a_set_up and not tables.isdisjoint(project.stored_by([function]))
            if fills_one and project.calls.is_called(name):
                yield SetUp(name, (), is_for_each_call=False)

    def _if_unset(self, name: str) -> Role | Given | None:
        """Give the value of a global such as `MY_SIDE`, if it is set only once a game begins."""
        if name not in self._changed or not is_among(self._values.get(name), (None, "")):
            return None
        if names.is_either_side(name):
            return Role.OPPONENT if names.is_an_opponent(name) else Role.SIDE
        values = self._project.assigned_to(name)
        return Given(values[0]) if len(values) == 1 and values[0] is not None else None

    def _is_a_board(self, name: str) -> bool:
        """Say whether a global is the game's own board, rather than a mask or a template."""
        is_a_start, project = may_be_a_start(self._values[name], self._game), self._project
        is_named_so = names.is_a_board(name) or (is_a_start and self._game.is_chess)
        if not is_named_so or names.is_a_template(name):
            return False
        if not self._takes_a_board:
            return is_a_start or self._values[name] is None
        in_play = project.changes.in_a_scripts_loop.union(
            *(f.__code__.co_names for f in project.others())
        )
        return is_a_start and name in in_play and not name.isupper()

    def _beside_a_board(self) -> dict[str, Any]:
        """The turn is set too. What else goes with the board, such as a piece's place, is not."""
        changed = self._changed | self._project.changes.in_a_scripts_loop
        traps = {n: Unexplained(n) for n in self._values if n in changed and _tells_a_position(n)}
        return traps | dict.fromkeys(filter(names.is_the_turn, self._values), Role.MOVER)


def _tells_a_position(name: str) -> bool:
    kinds = names.is_a_square, names.is_a_count, names.is_a_last_move, names.is_a_height
    return any(fits(name) for fits in kinds) and not name.isupper()
