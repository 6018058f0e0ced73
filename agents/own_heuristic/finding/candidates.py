"""The readings that are worth trying on a given board."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any

from ...tracing.tables import key_of
from ..calling.call import FAILURES
from ..calling.chess_board import ChessBoard
from ..calling.layout import Layout
from ..calling.leaf import Leaf
from ..calling.reading import (
    AnyBoard,
    Built,
    Cells,
    Example,
    Given,
    Reading,
    Role,
)
from ..calling.replay import Part, Replica, position_after
from ..loading import Found
from ..request import Request
from .arguments import Arguments
from .constructors import tried
from .move_code.copies import objects_in
from .owners import Owners
from .project import Project
from .samples import numbers_written, positions
from .symbols import Pair, distinct


class Candidates:
    def __init__(self, found: Found, request: Request, project: Project) -> None:
        self._found, self._request, self._game = found, request, request.game
        self.arguments = arguments = Arguments(found, request, project)
        self._owners = Owners(found, project, request.game, takes_a_board=arguments.takes_a_board)

    def on_a_plain_board(self, layout: Layout) -> list[Reading]:
        sides = numbers_written(self._game) or layout.pieces
        return self._readings(layout, {Role.BOARD: self._board(layout)}, sides)

    def on_a_chess_board(self, board: ChessBoard, sides: Pair) -> list[Reading]:
        try:
            example = board.at(Leaf.of(positions(self._game)[0], 1, 1))
        except FAILURES:  # of its own class of board, which the trial will report
            example = object.__new__(board.kind or object)
        return self._readings(board, {Role.BOARD: example}, sides)

    def owner_on(self, layout: Layout) -> Any:
        """Give a method's likeliest `self`. For a plain function that is None."""
        if self._found.owner is None:
            return None
        return self._owners.of_the_function({Role.BOARD: self._board(layout)}, layout.pieces)[0]

    def in_an_object(self, layout: Layout, classes: Sequence[type]) -> list[Reading]:
        """Put a plain board into an object of the user's, for which no move code was found."""
        example = self._owners.in_a_dict(self._board(layout))
        for kind in classes:
            example |= self._owners.holder(kind, layout, self._board(layout))
        return self._readings(layout, example, layout.pieces) if example else []

    def on_a_replica(self, replica: Replica) -> list[Reading]:
        position = position_after(replica.example, self._game)
        objects = objects_in(tried(replica.driver.replayed, position) or {}, self._game)
        example: Example = {Part(path): value for path, value in objects.items()}
        pieces: list[Any] = [replica.symbols[1:3]] if len(replica.symbols) > 2 else []
        pairs = distinct([*replica.turns, *pieces], key_of) or [(1, 2)]
        return [each for sides in pairs for each in self._readings(replica, example, sides)]

    def _board(self, layout: Layout) -> Any:
        return layout.converter(self._game)(positions(self._game)[0].board)

    def _readings(self, board: AnyBoard, example: Example, sides: Pair) -> list[Reading]:
        data = [each for each, value in example.items() if not isinstance(value, ModuleType)]
        readings = []
        for owner in self._owners.of_the_function(example, sides, board):
            boards = [each for each in data if each != owner]
            has_a_board = _holds_a_board(owner, example)
            for arguments in self.arguments.lists(board, boards, has_a_board):
                readings.append(Reading(board, arguments, self._request.sides or sides, owner))
        return readings


def _holds_a_board(owner: Any, example: Example) -> bool:
    if not isinstance(owner, Built):
        return isinstance(owner, Part) or owner is Role.BOARD
    own = (each for each in owner.renewed if not isinstance(each, Given))
    return any(isinstance(each, Cells) or each in example for each in own)
