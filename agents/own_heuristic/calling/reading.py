"""A reading: one way to call a heuristic, with every choice made."""

import enum
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from arena.common.text import find
from arena.common.values import items
from arena.games import Position

from ...tracing.tables import key_of
from .chess_board import ChessBoard
from .layout import Layout, read_symbols
from .leaf import Leaf
from .replay import Part, Replica

ScoresFor = Literal["first", "second", "mover", "last_mover"]
Returns = int | Literal["side", "difference"]  # which part of a tuple is the score


class Role(enum.StrEnum):
    """What an argument is. These are the words of the `arguments` option."""

    BOARD = enum.auto()
    SIDE = enum.auto()  # for which the score is wanted
    OPPONENT = enum.auto()
    MOVER = enum.auto()
    LAST_MOVER = enum.auto()
    OWN_TURN = enum.auto()  # true if the side for which the score is wanted is to move
    LAST_MOVE = enum.auto()
    LAST_ROW = enum.auto()
    LAST_COLUMN = enum.auto()
    OWN_BITS = enum.auto()
    OPPONENT_BITS = enum.auto()
    ALL_BITS = enum.auto()
    SMALL_BOARDS = enum.auto()  # who has won each
    SMALL_BOARDS_BY_ROWS = enum.auto()
    NEXT_BOARD = enum.auto()  # to which the last move sends the mover, from 0 to 8
    NEXT_BOARD_OR_NONE = enum.auto()  # if that is finished
    NEXT_BOARD_OR_MINUS_1 = enum.auto()
    LAST_BOARD = enum.auto()  # on which the last move was made
    CONFIG = enum.auto()
    WEIGHTS = enum.auto()
    INFO = enum.auto()
    UDACITY_BOARD = enum.auto()
    UDACITY_PLAYER = enum.auto()


OF_A_SIDE = (Role.SIDE, Role.OPPONENT, Role.OWN_BITS, Role.OPPONENT_BITS, Role.UDACITY_PLAYER)
SMALL_BOARDS = (Role.SMALL_BOARDS, Role.SMALL_BOARDS_BY_ROWS)
OWN_FORM = (Role.BOARD, Role.WEIGHTS, Role.INFO)
KAGGLE_FORM = (Role.BOARD, Role.SIDE, Role.CONFIG)
UDACITY_FORM = (Role.UDACITY_BOARD, Role.UDACITY_PLAYER)


@dataclass(frozen=True)
class Given:
    """An argument that is the same in every position."""

    value: Any
    name: str = ""  # of the global that holds it

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Given) and key_of(self.value) == key_of(other.value)

    def __hash__(self) -> int:
        return hash(key_of(self.value))


@dataclass(frozen=True, eq=False)
class Cells:
    """A part of the board, such as Kalah's stores: a cell's number, or lists of those."""

    numbers: Any
    is_an_array: bool = False

    def of(self, leaf: Leaf) -> Any:
        cells = leaf.board.ravel()[np.array(self.numbers)]
        return cells if self.is_an_array else cells.tolist()


class Worked(NamedTuple):
    """An argument that a helper of the user's works out from the others, such as the moves."""

    helper: Callable[..., Any]
    places: tuple[int, ...]  # of its own arguments among the function's, where `self` comes first
    instead_of: Role | None = None  # what the helper gets in this argument's own place


class SetUp(NamedTuple):
    """A method that the program calls before it searches, such as `load` or `set_board`."""

    method: str
    arguments: tuple[Any, ...]
    is_for_each_call: bool  # since it looks at the position


class Built(NamedTuple):
    """An object of the user's class, or their module, whose attributes are set for each call."""

    kind: Any
    arguments: tuple[Any, ...] | None  # None leaves its constructor out
    attributes: tuple[tuple[str, Any], ...] = ()
    is_new_each_time: bool = False
    set_up: tuple[SetUp, ...] = ()

    @property
    def renewed(self) -> list[Any]:
        """What it is given anew for each call."""
        by_methods = (a for each in self.set_up if each.is_for_each_call for a in each.arguments)
        by_its_constructor = (self.arguments or ()) if self.is_new_each_time else ()
        return [*by_its_constructor, *(each for _, each in self.attributes), *by_methods]

    @property
    def supplies(self) -> list[Any]:
        once = (a for each in self.set_up for a in each.arguments)
        return [*(self.arguments or ()), *once, *self.renewed]


Argument = Role | Given | Cells | Worked | Part | Built

Example = dict[Argument, Any]
"""What may stand for the board, each with its value in some position."""


def read_arguments(value: Any) -> tuple[Any, ...]:
    """Read the `arguments` option, in which anything but a role's word is a value."""
    listed = read_symbols(value) if isinstance(value, str) else items(value)
    words = [role.value for role in Role if "udacity" not in role]

    def read(item: Any) -> Any:
        may_be_a_role = isinstance(item, str) and not item.isupper()  # WEIGHTS names a global
        return (find(item, words) or item) if may_be_a_role else item

    return tuple(map(read, listed))


def as_argument(written: Any) -> Argument:
    return Role(written) if isinstance(written, str) and written in list(Role) else Given(written)


AnyBoard = Layout | Replica | ChessBoard


@dataclass(frozen=True)
class Reading:
    board: AnyBoard
    arguments: tuple[Argument, ...]
    sides: tuple[Any, Any] = (1, 2)  # what the function calls the first player and the second
    owner: Part | Built | None = None  # a method's `self`, or a module whose globals are set
    scores_for: ScoresFor | None = None  # None if it is told its side
    recolours: bool = False  # so that the searching side is the one for which it scores
    returns: Returns | None = None  # None if it returns the score alone
    remark: str = ""  # on the evidence
    differs_from_0_2: bool = False  # releases 0.1 and 0.2 may have called it another way

    def supplies(self) -> list[Any]:
        """List its arguments, and all that its objects are given."""
        return list(_supplies_in((*self.arguments, self.owner)))

    def roles(self) -> list[Role]:
        return [each for each in self.supplies() if isinstance(each, Role)]

    @property
    def takes_a_side(self) -> bool:
        return self.returns == "side" or any(role in OF_A_SIDE for role in self.roles())

    @property
    def uses_sides(self) -> bool:
        """Whether it is given a player at all: the one that is scored, or the one to move."""
        return self.takes_a_side or Role.MOVER in self.roles()

    @property
    def is_carried(self) -> bool:
        return isinstance(self.board, Replica) and self.board.is_carried

    @property
    def is_of_python_chess(self) -> bool:
        return isinstance(self.board, ChessBoard)

    def leaf_at(self, position: Position, seat: int) -> Leaf:
        return Leaf.of(position, seat, self.side_of(seat))

    def side_of(self, seat: int) -> int:
        """Give the number under which the function sees the player in a seat."""
        if not self.recolours:
            return seat
        return 2 if self.scores_for == "second" else 1

    def sign(self, side: int, to_move: int) -> int:
        """Give 1 if the function's score is for `side`, and -1 if it is for the other."""
        scored = {None: side, "first": 1, "second": 2, "mover": to_move, "last_mover": 3 - to_move}
        return 1 if scored[self.scores_for] == side else -1


def _supplies_in(arguments: Iterable[Any]) -> Iterator[Any]:
    for each in arguments:
        yield from _supplies_in(each.supplies) if isinstance(each, Built) else [each]
