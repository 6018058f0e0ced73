"""Playing arena's moves through the author's own move code."""

import contextlib
import copy
import enum
import functools
import inspect
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from arena.games import Game, Position
from arena.usercode.care import WaitsForPlayer, carefully

from .layout import Layout
from .leaf import Leaf, has_gravity, has_pits, view_of
from .rules import Parts, Path, follow, put

World = dict[str, Any]
"""The user's objects: `game`, and `board` where a method makes that apart from it."""

_FIRST_GLOBALS = "__first_globals__"


class Slot(enum.Enum):
    """An argument that depends on the move."""

    MOVE = enum.auto()  # its next part
    SIDE = enum.auto()
    OPPONENT = enum.auto()
    BOTH_SIDES = enum.auto()  # in a list
    FIRST_SQUARE = enum.auto()  # for a constructor that places the pieces of Isolation
    SECOND_SQUARE = enum.auto()


class Part(NamedTuple):
    """An argument that is one of the user's objects."""

    path: Path


class Asked(NamedTuple):
    """An argument that is worked out: the row to which a disc drops, or an object for the move."""

    helper: Callable[..., Any]
    arguments: tuple[Any, ...]


class Coding(NamedTuple):
    """How a move is written. `form` has a letter for each number, and brackets around a pair.

    r c   row and column            n   the square's number      y x   where the piece stands now
    R C   those of a small board    b   its number               m     as n, with a border
    i j   those inside that board   k   the number inside it     t     text, such as d3
    p     the pit                   N   counted board by board   s S   the side: 0 and 1, or 1 and 0
    d     the step from where the piece stands, or else from the corner, in rows with a border
    """

    form: str
    offset: int = 0
    is_flipped: bool = False  # row 0 is at the bottom
    is_transposed: bool = False
    pack: type | None = None  # `tuple` or `list`, if its parts are one argument
    pits: tuple[Any, ...] = ()  # what each side calls its pits, in the order of sowing

    @property
    def is_by_boards(self) -> bool:
        return self.form[0] in "bkN"

    def parts(self, position: Position, move: int) -> list[Any]:
        numbers, parts = self._numbers(position, move), []
        for group in self.form.split():
            values = [numbers[letter] for letter in group.strip("()")]
            parts.append(tuple(values) if group[0] == "(" else values[0])
        return [self.pack(parts)] if self.pack else parts

    def _numbers(self, position: Position, move: int) -> dict[str, Any]:
        game, (rows, columns) = position.game, position.game.shape
        if has_pits(game):
            return {
                "p": self.pits[position.to_move - 1][move],
                "s": position.to_move - 1,
                "S": 2 - position.to_move,
            }
        squares = game.squares_of_moves[move]
        if has_gravity(game):
            squares = [square for square in squares if not position.cell(*square)]
        row, column = self._turned(max(squares), rows)
        numbers = {"r": row, "c": column, "n": row * columns + column}
        if side := game.block:
            numbers |= {"R": row // side, "C": column // side, "i": row % side, "j": column % side}
            numbers["b"] = numbers["R"] * side + numbers["C"]
            numbers["k"] = numbers["i"] * side + numbers["j"]
            numbers["N"] = numbers["b"] * side**2 + numbers["k"]
        if game.pieces == "tokens" and position.to_move in (cells := position.cells()):
            origin = divmod(cells.index(position.to_move), columns)
            numbers["y"], numbers["x"] = self._turned(origin, rows)
        others = {"m": (row + 1) * (columns + 2) + column + 1, "t": f"{chr(97 + column)}{row + 1}"}
        others["d"] = (row - numbers.get("y", 0)) * (columns + 2) + column - numbers.get("x", 0)
        return {letter: number + self.offset for letter, number in numbers.items()} | others

    def _turned(self, square: tuple[int, int], rows: int) -> tuple[int, int]:
        row, column = rows - 1 - square[0] if self.is_flipped else square[0], square[1]
        return (column, row) if self.is_transposed else (row, column)


class Start(NamedTuple):
    """How the user's objects are made: by a call, as a module's globals, or as a plain board."""

    make: Callable[..., Any] | ModuleType | Layout
    arguments: tuple[Any, ...] = ()
    then: str = ""  # a method that sets the game up, or that makes its board
    guessed: tuple[int, ...] = ()  # the places of the arguments of which nothing is known

    @property
    def makes_its_board(self) -> bool:
        return not any(isinstance(each, Layout) for each in (self.make, *self.arguments))

    @property
    def plies(self) -> int:
        """How many of a game's moves it takes."""
        return 2 * count_of(Slot.FIRST_SQUARE, self.arguments)


class Update(NamedTuple):
    """A method that the program calls after each move, on some attributes and perhaps for one."""

    owner: Path
    method: str
    arguments: tuple[str, ...] = ()
    target: str = ""


@dataclass(frozen=True, eq=False)
class Driver:
    start: Start
    sides: tuple[Any, Any]
    move: Callable[..., Any]
    arguments: tuple[Any, ...]
    coding: Coding
    turn: tuple[Path, tuple[Any, Any]] | None = None  # which the move code leaves to its caller
    updates: tuple[Update, ...] = ()  # likewise

    @property
    def takes_a_side(self) -> bool:
        return count_of(Slot.SIDE, self.arguments) > 0

    @property
    def names_the_sides(self) -> bool:
        given = (count_of(slot, self.start.arguments) for slot in (Slot.OPPONENT, Slot.BOTH_SIDES))
        return self.takes_a_side or any(given)

    def begin(self, position: Position) -> World:
        return begun(self.start, self.sides, position, self.coding)

    def play(self, world: World, position: Position, move: int) -> None:
        if move in position.game.squares_of_moves:  # a pass changes only the turn
            parts = self.coding.parts(position, move)
            answer = self.move(*self._values(self.arguments, world, position, parts))
            given = [each.path for each in self.arguments if type(each) is Part]
            _keep_new_board(world, given, answer)
        if self.turn:
            path, values = self.turn
            put(follow(world, path[:-1]), path[-1], values[position.after(move).to_move - 1])
        for path, method, arguments, target in self.updates:
            owner = follow(world, path)
            answer = getattr(owner, method)(*(getattr(owner, name) for name in arguments))
            if target:
                setattr(owner, target, answer)

    def _values(
        self, arguments: Any, world: World, position: Position, parts: list[Any]
    ) -> list[Any]:
        waiting, values = iter(parts), []
        for each in arguments:
            if type(each) is Asked:
                values.append(each.helper(*self._values(each.arguments, world, position, parts)))
            elif type(each) is Part:
                values.append(follow(world, each.path))
            elif each is Slot.MOVE:
                values.append(next(waiting))
            else:
                values.append(_of_a_side(each, self.sides, position.to_move))
        return values

    def replayed(self, position: Position) -> World:
        line = position.line()
        world = self.begin(line[min(self.start.plies, len(line) - 1)])
        for before, move in list(zip(line, position.history, strict=False))[self.start.plies :]:
            self.play(world, before, move)
        return world


def count_of(slot: Slot, arguments: Sequence[Any]) -> int:
    """Count a slot among some arguments, and among those from which any is worked out."""
    return sum(count_of(slot, a.arguments) if type(a) is Asked else a is slot for a in arguments)


def position_after(line: Sequence[int], game: Game) -> Position:
    return functools.reduce(Position.after, line, Position.parse(game))


def _of_a_side(argument: Any, sides: tuple[Any, Any], player: int) -> Any:
    if argument is Slot.SIDE or argument is Slot.OPPONENT:
        return sides[player - 1 if argument is Slot.SIDE else 2 - player]
    return list(sides) if argument is Slot.BOTH_SIDES else argument


def _keep_new_board(world: World, given: list[Path], answer: Any) -> None:
    """Put a board that move code has returned in the place of the one that it was given."""
    for path in reversed(given):
        old = follow(world, path)
        for new in (answer, *(answer if type(answer) is tuple else ())):
            is_sized = isinstance(old, list | tuple | str | np.ndarray)
            if type(new) is type(old) and (not is_sized or _outline(new) == _outline(old)):
                put(follow(world, path[:-1]), path[-1], new)
                return


def _outline(board: Any) -> tuple[int, bool]:
    return len(board), len(board) > 0 and isinstance(board[0], list | np.ndarray)


def begun(start: Start, sides: tuple[Any, Any], position: Position, coding: Coding) -> World:
    def value(argument: Any) -> Any:
        if isinstance(argument, Layout):
            return argument.converter(position.game)(position.board)
        if argument is Slot.FIRST_SQUARE or argument is Slot.SECOND_SQUARE:
            ply = argument is Slot.SECOND_SQUARE
            as_a_square = coding._replace(form="r c", pack=None)
            return tuple(as_a_square.parts(position.line()[ply], position.history[ply]))
        return _of_a_side(copy.deepcopy(argument), sides, 1)

    with _seeded():
        if isinstance(start.make, ModuleType):
            world = {"game": _with_its_first_globals(start.make)}
        elif isinstance(start.make, Layout):
            world = {"game": value(start.make)}
        else:
            world = {"game": constructed(start.make, list(map(value, start.arguments)))}
        if start.then and (board := getattr(world["game"], start.then)()) is not None:
            world["board"] = board
    return world


def constructed(make: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Make an object, and keep it even if its constructor goes on to wait for a player."""
    if not inspect.isclass(make) or make.__new__ is not object.__new__:
        return make(*arguments)
    made: Any = object.__new__(make)
    with contextlib.suppress(WaitsForPlayer):
        made.__init__(*arguments)
    return made


@contextlib.contextmanager
def _seeded() -> Iterator[None]:
    """Seed the random generators meanwhile, since a program may draw who begins."""
    states = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def data_in(module: ModuleType) -> dict[str, Any]:
    """Give the globals that hold data."""
    return {
        name: value
        for name, value in vars(module).items()
        if not (name.startswith("__") or callable(value) or isinstance(value, ModuleType))
    }


def _with_its_first_globals(module: ModuleType) -> ModuleType:
    if _FIRST_GLOBALS not in vars(module):
        vars(module)[_FIRST_GLOBALS] = copy.deepcopy(data_in(module))
    vars(module).update(copy.deepcopy(vars(module)[_FIRST_GLOBALS]))
    return module


@dataclass(frozen=True)
class Replica:
    """The user's own objects, and how to make them stand for a position."""

    driver: Driver
    rule: Parts
    example: tuple[int, ...]  # the moves of a position, from which the rule starts
    symbols: tuple[Any, ...]  # of an empty cell and the players' pieces, where those are plain
    turns: tuple[tuple[Any, Any], ...]  # what its variables call the two players
    unexplained: int  # how many of its variables change as no feature does
    can_carry: bool  # its move code has followed every game to the end
    is_carried: bool = False  # each position is reached by that code, since setting is not enough

    # Where arena says which cell a move fills, it decides how the cells are numbered.

    @property
    def row_0(self) -> str:
        return "bottom" if self.driver.coding.is_flipped else "top"

    @property
    def index(self) -> str:
        return "board_cell" if self.driver.coding.is_by_boards else "row_column"


class Objects:
    """One set of a replica's objects, which stands for one leaf after another."""

    def __init__(self, replica: Replica, game: Game) -> None:
        self._replica, self._game = replica, game
        self._parent: tuple[Position, World] | None = None
        self._world = self._replayed(replica.example)

    def at(self, leaf: Leaf) -> World:
        if self._replica.is_carried:
            return self._carried(leaf.line)
        self._replica.rule.fill(self._world, view_of(leaf, self._game, self._world))
        return self._world

    def _replayed(self, line: Sequence[int]) -> World:
        with carefully():
            return self._replica.driver.replayed(position_after(line, self._game))

    def _carried(self, line: Sequence[int]) -> World:
        """Replay a line, or only its last move if it has the same parent as the last leaf."""
        driver = self._replica.driver
        if len(line) <= driver.start.plies or isinstance(driver.start.make, ModuleType):
            return self._replayed(line)
        if not self._parent or list(self._parent[0].history) != list(line[:-1]):
            self._parent = position_after(line[:-1], self._game), self._replayed(line[:-1])
        position, world = self._parent
        with carefully():
            driver.play(world := copy.deepcopy(world), position, line[-1])
        return world
