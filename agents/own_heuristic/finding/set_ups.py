"""The methods that a program calls on its agent before it searches, such as `load`."""

from types import FunctionType
from typing import Any

from arena.games import Game

from ..calling.reading import Example, Given, Role, SetUp
from . import names
from .constructors import size_for
from .project import Project, methods_of


class SetUps:
    def __init__(self, project: Project, game: Game, *, takes_a_board: bool) -> None:
        self._project, self._game, self._takes_a_board = project, game, takes_a_board

    def for_attributes(
        self, kind: type, wanted: set[str], preset: set[str], boards: set[str], example: Example
    ) -> dict[str, SetUp]:
        """Give a call for each wanted attribute that only that call sets.

        The constructor has set those that are `preset`. The `boards` hold the position.
        """
        project, found = self._project, dict[str, SetUp]()
        own = project.reached_from(project.function)
        later = [f for f, _ in project.members if f.__name__ not in ("__init__", "__new__")]
        methods = (m for m in methods_of(kind) if m in later and names.is_a_set_up(m.__name__))
        for method in (each for each in methods if each not in own and not project.searches(each)):
            reached = [each for each in project.reached_from(method) if each not in own]
            by_others = project.stored_by(each for each in later if each not in reached)
            if call := self._call_of(method, example):
                stored = project.stored_by(reached)
                is_meant = project.calls.is_called(method.__name__) or Role.SIDE in call.arguments
                has_run = method in project.reached_from(kind.__init__)  # type: ignore[misc]
                kept = set() if is_meant and not has_run and not stored & boards else preset
                found = dict.fromkeys(stored & wanted - by_others - kept, call) | found
        return found

    def _call_of(self, method: FunctionType, example: Example) -> SetUp | None:
        arguments: list[Any] = []
        for place, name in enumerate(each.name for each in names.required_of(method)[1:]):
            passed = self._project.passed_to(method.__name__, place, name)
            if size := size_for(name, self._game, [each.value for each in passed]):
                arguments.append(Given(size))
            elif names.is_either_side(name):
                arguments.append(Role.OPPONENT if names.is_an_opponent(name) else Role.SIDE)
            elif names.is_a_board(name) and example:
                arguments.append(next(iter(example)))
            elif len(passed) == 1:
                arguments.append(Given(*passed[0]))
            else:
                return None
        is_given_a_board = any(each in example for each in arguments)
        reads_one = any(map(names.is_a_board, self._project.names_used_by(method)))
        is_for_each_call = is_given_a_board or (reads_one and not self._takes_a_board)
        return SetUp(method.__name__, tuple(arguments), is_for_each_call)
