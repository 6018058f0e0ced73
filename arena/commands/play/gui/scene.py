"""What a window or a GIF's frame shows, and where each part of it lies."""

from dataclasses import dataclass
from typing import NamedTuple

from arena.commands.play.replay import Replay
from arena.games import Position
from arena.games.game import Square

Point = tuple[float, float]

# In points, which are pixels until the window is resized.
_WIDTH, _MARGIN, _GAP = 560, 32, 10
_PLATE_TOP, _PLATE_HEIGHT, _STATUS_HEIGHT, _BUTTON_HEIGHT = 14, 38, 42, 36
_LABEL_HEIGHT = 20
_BOARD_SIDE = _WIDTH - 2 * _MARGIN

MOVE_BUTTONS = 8


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, radius: float) -> "Box":
        x, y = centre
        return cls(x - radius, y - radius, x + radius, y + radius)

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    def inset(self, by: float) -> "Box":
        return Box(self.left + by, self.top + by, self.right - by, self.bottom - by)

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom


class Button(NamedTuple):
    label: str
    keys: tuple[str, ...]  # that press it, as pygame names them
    enabled: bool = True


@dataclass(frozen=True)
class Scene:
    position: Position
    names: tuple[str, ...]  # the first player's first
    status: str
    over: bool = False
    choosing: bool = False  # a person is to move: show the legal moves
    hint: int | None = None  # a move
    buttons: tuple[Button, ...] = ()
    chosen: tuple[Square, ...] = ()  # the squares clicked so far, of a move that takes several
    move_buttons: tuple[Button, ...] | None = None  # for moves that are no square, if any can be

    @property
    def all_buttons(self) -> tuple[Button, ...]:
        """In the order of `Layout.buttons`."""
        return self.buttons + (self.move_buttons or ())


def replay_scene(game: Replay, ply: int) -> Scene:
    over = ply == game.end
    status = game.outcome if over else game.caption(ply)
    return Scene(game.positions[ply], game.names, status, over)


class Layout:
    """From the top: a name plate for each player, the status line, the board and the buttons."""

    def __init__(self, scene: Scene) -> None:
        self._game = game = scene.position.game
        rows, columns = shape = game.shape_as_drawn
        self._block = game.block or max(shape)
        row_gaps, column_gaps = ((length - 1) // self._block * _GAP for length in shape)
        self.cell = min((_BOARD_SIDE - row_gaps) / rows, (_BOARD_SIDE - column_gaps) / columns)
        self.plates = _side_by_side(2, _PLATE_TOP, _PLATE_HEIGHT)
        top = self.plates[0].bottom
        self.status = Box(_GAP, top, _WIDTH - _GAP, top + _STATUS_HEIGHT)
        left = (_WIDTH - columns * self.cell - column_gaps) / 2
        top = self.status.bottom + _GAP + bool(game.top_labels) * _LABEL_HEIGHT
        self.board = Box(left, top, _WIDTH - left, top + rows * self.cell + row_gaps)
        top = self.board.bottom + _MARGIN
        for_moves = _side_by_side(MOVE_BUTTONS, top, _BUTTON_HEIGHT)
        if scene.move_buttons is not None:
            top += _BUTTON_HEIGHT + _GAP
        self.buttons = _side_by_side(len(scene.buttons), top, _BUTTON_HEIGHT) + for_moves
        self.size = _WIDTH, round(top + bool(scene.buttons) * (_BUTTON_HEIGHT + _PLATE_TOP))

    def box(self, square: Square) -> Box:
        down, across = (index * self.cell + index // self._block * _GAP for index in square)
        left, top = self.board.left + across, self.board.top + down
        return Box(left, top, left + self.cell, top + self.cell)

    def square_at(self, point: Point) -> Square | None:
        return next(
            (square for square in self._game.squares() if self.box(square).holds(point)), None
        )

    def button_at(self, point: Point) -> int | None:
        return next((n for n, box in enumerate(self.buttons) if box.holds(point)), None)


def _side_by_side(count: int, top: float, height: float) -> list[Box]:
    step = (_BOARD_SIDE + _GAP) / max(count, 1)
    lefts = (_MARGIN + n * step for n in range(count))
    return [Box(left, top, left + step - _GAP, top + height) for left in lefts]
