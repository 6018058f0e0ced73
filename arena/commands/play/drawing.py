"""A position as an image: the one drawing behind both the window and a stored game's GIF."""

import contextlib
import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
from PIL import Image, ImageColor, ImageDraw, ImageFont

from arena.common.errors import InputError
from arena.games import BLOCKED, EMPTY, Position
from arena.games.game import Square
from arena.games.picture import Cell, gaps, landing, moves_through, picture, winning_lines
from arena.games.shipped.chess.squares import FIGURINES
from arena.report.files import replacing

from .explanation import block_in_play, block_name
from .game import Replay

Point = tuple[float, float]

# In points, which are pixels until the window is resized.
_WIDTH, _MARGIN, _GAP = 560, 32, 10
_PLATE_TOP, _PLATE_HEIGHT, _STATUS_HEIGHT, _BUTTON_HEIGHT = 14, 38, 42, 36
_LABEL_HEIGHT = 20
_BOARD_SIDE = _WIDTH - 2 * _MARGIN

MOVE_BUTTONS = 8
_OVERSAMPLING = 2  # Pillow does not smooth edges, so draw large and shrink

BACKGROUND = "#f4f6f8"
# Okabe and Ito's blue and orange, which colour-blind players can tell apart.
PLAYER_COLOURS = {1: "#0072b2", 2: "#e69f00"}
WINNING = "#fdf3b0"
_RESULT_MILLISECONDS = 3000
_GIF_MARK = b"A game replayed by arena"
_SHORTEST_MILLISECONDS = 20  # browsers slow down anything quicker
_PAPER, _FRAME, _STONE = "#ffffff", "#cfd7e1", "#7d8896"
_CHESS_SQUARES, _LAST_SQUARE = ("#eadfc8", "#b3906a"), "#f2e25c"
_INK, _MUTED, _FAINT = "#1c2430", "#566171", "#9aa4b0"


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
    """All that the window, or one frame of a GIF, shows."""

    position: Position
    names: tuple[str, ...]  # the first player's first
    status: str
    over: bool = False
    choosing: bool = False  # a person is to move: show the legal moves
    hint: int | None = None  # a move
    buttons: tuple[Button, ...] = ()
    chosen: tuple[Square, ...] = ()  # the squares clicked so far, of a move that takes several
    move_buttons: tuple[Button, ...] | None = None  # for moves that are no square, if any can be
    turned: bool = False  # round, for a person who plays Black

    @property
    def all_buttons(self) -> tuple[Button, ...]:
        """List the buttons in the order of `Geometry.buttons`."""
        return self.buttons + (self.move_buttons or ())


def replay_scene(game: Replay, ply: int) -> Scene:
    over = ply == game.end
    status = game.outcome if over else game.caption(ply)
    return Scene(game.positions[ply], game.names, status, over)


class Geometry:
    """Where the parts of a scene lie: from the top, name plates, status line, board and buttons."""

    def __init__(self, scene: Scene) -> None:
        self._game = game = scene.position.game
        self.turned = scene.turned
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
        if self.turned:
            rows, columns = self._game.shape
            square = rows - 1 - square[0], columns - 1 - square[1]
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


def blend(colour: str, background: str, strength: float) -> str:
    pairs = zip(ImageColor.getrgb(colour), ImageColor.getrgb(background), strict=True)
    return "#" + "".join(f"{round(a * strength + b * (1 - strength)):02x}" for a, b in pairs)


@functools.lru_cache(maxsize=32)
def _font(pixels: int, bold: bool) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(str(Path(mpl.get_data_path(), "fonts", "ttf", name)), pixels)


class Canvas:
    """A Pillow image on which smooth shapes and text are drawn, measured in points."""

    def __init__(self, size: tuple[int, int], zoom: float, background: str) -> None:
        self._scale = zoom * _OVERSAMPLING
        width, height = (max(1, round(length * zoom)) * _OVERSAMPLING for length in size)
        self._image = Image.new("RGB", (width, height), background)
        self._draw = ImageDraw.Draw(self._image)

    def image(self) -> Image.Image:
        return self._image.reduce(_OVERSAMPLING)

    def _pixels(self, *lengths: float) -> list[int]:
        return [round(length * self._scale) for length in lengths]

    def rectangle(
        self, box: Box, fill: str | None, radius: float, edge: str | None = None, width: float = 1
    ) -> None:
        corner, thickness = self._pixels(radius, width)
        self._draw.rounded_rectangle(self._pixels(*box), corner, fill, edge, thickness)

    def disc(self, centre: Point, radius: float, colour: str) -> None:
        self._draw.ellipse(self._pixels(*Box.around(centre, radius)), colour)

    def ring(self, centre: Point, radius: float, colour: str, width: float) -> None:
        box = self._pixels(*Box.around(centre, radius))
        self._draw.ellipse(box, None, colour, *self._pixels(width))

    def line(self, start: Point, end: Point, colour: str, width: float) -> None:
        *ends, thickness = self._pixels(*start, *end, width)
        self._draw.line(ends, colour, thickness)
        for tip in (start, end):
            self.disc(tip, width / 2 - 0.25, colour)

    def text(self, box: Box, text: str, size: float, colour: str, *, bold: bool = False) -> None:
        """Centre text in a box. Too long a text shrinks a little, then loses its middle."""
        room, pixels = self._pixels(box.width, size)
        length = _font(max(1, pixels), bold).getlength(text)
        font = _font(max(1, round(pixels * min(1, max(0.75, room / (length + 1))))), bold)
        shown, kept = text, len(text) // 2
        while kept > 1 and font.getlength(shown) > room:
            kept -= 1
            shown = f"{text[:kept]}…{text[-kept:]}"
        x, y = self._pixels(*box.centre)
        self._draw.text((x, y), shown, colour, font, anchor="mm")


def draw(
    scene: Scene, zoom: float = 1, *, square: Square | None = None, button: int | None = None
) -> Image.Image:
    """Draw a scene. `square` and `button` are what the mouse points at."""
    return _Drawing(scene, zoom).everything(square, button)


class _Drawing:
    def __init__(self, scene: Scene, zoom: float) -> None:
        self._scene, self._position, self._game = scene, scene.position, scene.position.game
        self._geometry = Geometry(scene)
        self._canvas = Canvas(self._geometry.size, zoom, BACKGROUND)
        self._cells, self._gaps = picture(scene.position, scene.chosen), gaps(scene.position)
        self._mover_colour = PLAYER_COLOURS[scene.position.to_move]
        legal = scene.position.legal if scene.choosing else ()
        self._choices = {self._game.move_texts[move] for move in legal}

    def everything(self, pointed: Square | None, button: int | None) -> Image.Image:
        canvas, geometry, scene = self._canvas, self._geometry, self._scene
        for seat in (1, 2):
            self._plate(seat)
        canvas.text(geometry.status, scene.status, 17, _INK, bold=scene.over)
        canvas.rectangle(geometry.board.inset(-6), _FRAME, 10)
        self._block_in_play()
        meant = moves_through(self._position, [*scene.chosen, pointed]) if pointed else []
        previewed = self._landing(meant[0]) if scene.choosing and len(meant) == 1 else None
        for square, cell in self._cells.items():
            if self._game.pieces == "chessmen":
                self._chess_square(square, cell)
            elif cell.label and square not in self._gaps:
                self._labelled_cell(self._box(square), cell, square == previewed)
            elif not cell.label:
                self._cell(geometry.box(square), cell, square == previewed)
            if square in scene.chosen or (scene.chosen and cell.target):
                width = 4 if square in scene.chosen else 2
                canvas.rectangle(geometry.box(square).inset(1), None, 8, self._mover_colour, width)
        self._winning_lines()
        if hinted := self._landing(scene.hint):
            canvas.ring(geometry.box(hinted).centre, geometry.cell * 0.42, _INK, 3)
        self._labels()
        self._buttons(button)
        return canvas.image()

    def _landing(self, move: int | None) -> Square | None:
        if move is None or move not in self._position.legal:
            return None
        return landing(self._position, move)

    def _plate(self, seat: int) -> None:
        box, colour = self._geometry.plates[seat - 1], PLAYER_COLOURS[seat]
        to_move = seat == self._position.to_move and not self._scene.over
        self._canvas.rectangle(box, _PAPER, 8, colour if to_move else _FRAME, 2.5 if to_move else 1)
        self._piece((box.left + 22, box.centre[1]), 30, seat, colour)
        name = box._replace(left=box.left + 40, right=box.right - 10)
        self._canvas.text(name, self._scene.names[seat - 1], 15, _INK)

    def _block_in_play(self) -> None:
        name, game = block_in_play(self._position), self._game
        if name and game.block and not self._scene.over:
            moves = (move for move in game.squares_of_moves if block_name(game, move) == name)
            boxes = sorted(self._geometry.box(s) for m in moves for s in game.squares_of_moves[m])
            block = Box(boxes[0].left, boxes[0].top, boxes[-1].right, boxes[-1].bottom)
            self._canvas.rectangle(block.inset(-4), self._mover_colour, 8)

    def _box(self, square: Square) -> Box:
        """Give the box of a square, with the gaps in its column."""
        boxes = sorted(self._geometry.box(s) for s in (square, *self._gaps) if s[1] == square[1])
        return boxes[0]._replace(bottom=boxes[-1].bottom)

    def _labelled_cell(self, box: Box, cell: Cell, previewed: bool) -> None:
        size, offered = box.width, cell.target and self._scene.choosing and cell.owner
        ground = blend(self._mover_colour, _PAPER, 0.45) if previewed else self._ground(cell)
        edge = _INK if cell.last else self._mover_colour if offered else None
        radius = size * (0.45 if cell.owner else 0.08)
        self._canvas.rectangle(box.inset(max(1.25, size / 25)), ground, radius, edge, 2)
        self._canvas.text(
            box, cell.label, size * 0.4, _FAINT if cell.label == "0" else _INK, bold=True
        )

    def _cell(self, box: Box, cell: Cell, previewed: bool) -> None:
        canvas, size, centre = self._canvas, box.width, box.centre
        offered, ground = cell.target and self._scene.choosing, self._ground(cell)
        if self._game.pieces == "discs":
            if cell.winning:
                canvas.disc(centre, size * 0.49, WINNING)
            canvas.disc(centre, size * 0.41, _STONE if cell.content == BLOCKED else _PAPER)
        else:
            canvas.rectangle(box.inset(max(1.25, size / 50)), ground, size / 14)
        if previewed:
            ghost = blend(self._mover_colour, _PAPER, 0.4)
            self._piece(centre, size, self._position.to_move, ghost)
        elif cell.content in PLAYER_COLOURS:
            self._piece(centre, size, cell.content, PLAYER_COLOURS[cell.content])
            if cell.last and self._game.pieces == "discs":
                canvas.ring(centre, size * 0.2, _PAPER, size * 0.06)
        elif cell.content == EMPTY and not (self._game.row_labels or self._game.column_labels):
            colour = self._mover_colour if offered else _FAINT
            canvas.text(box, cell.move or "", 7 + size / 10, colour, bold=offered)
        elif cell.content == BLOCKED and cell.move in self._choices:  # a move that takes away
            canvas.text(box, cell.move, 7 + size / 5, _PAPER, bold=True)
        elif offered and cell.content == EMPTY and not (self._game.lines and self._game.row_labels):
            canvas.disc(centre, size * 0.09, blend(self._mover_colour, _PAPER, 0.6))

    def _chess_square(self, square: Square, cell: Cell) -> None:
        box, ground = self._geometry.box(square), _CHESS_SQUARES[sum(square) % 2]
        self._canvas.rectangle(box, blend(_LAST_SQUARE, ground, 0.6) if cell.last else ground, 0)
        if cell.letter:
            self._chessman(box.centre, box.width, cell.letter)

    def _chessman(self, centre: Point, size: float, letter: str) -> None:
        """Draw a piece: a white one is the solid figurine in white, under the hollow one."""
        box, solid = Box.around(centre, size), FIGURINES[letter.lower()]
        self._canvas.text(box, solid, size * 0.9, _PAPER if letter.isupper() else _INK)
        if letter.isupper():
            self._canvas.text(box, FIGURINES[letter], size * 0.9, _INK)

    def _ground(self, cell: Cell) -> str:
        if cell.content == BLOCKED:
            return _STONE
        if cell.winning:
            return WINNING
        if cell.last and cell.content in PLAYER_COLOURS:
            return blend(PLAYER_COLOURS[cell.content], _PAPER, 0.25)
        return blend(PLAYER_COLOURS[cell.owner], _PAPER, 0.3) if cell.owner else _PAPER

    def _piece(self, centre: Point, size: float, seat: int, colour: str) -> None:
        canvas, pieces = self._canvas, self._game.pieces
        if pieces == "chessmen":
            self._chessman(centre, size, "Kk"[seat - 1])
        elif pieces == "marks" and seat == 1:
            left, top, right, bottom = Box.around(centre, size * 0.23)
            canvas.line((left, top), (right, bottom), colour, size * 0.11)
            canvas.line((left, bottom), (right, top), colour, size * 0.11)
        elif pieces == "marks":
            canvas.ring(centre, size * 0.31, colour, size * 0.11)
        else:
            canvas.disc(centre, size * (0.41 if pieces == "discs" else 0.38), colour)
        if pieces == "tokens":
            token = self._game.tokens[seat - 1]
            canvas.text(Box.around(centre, size), token, size * 0.55, _PAPER if seat == 1 else _INK)

    def _winning_lines(self) -> None:
        for line in winning_lines(self._position):
            if all(self._cells[square].winning for square in line):
                start, end = (self._geometry.box(square).centre for square in (line[0], line[-1]))
                self._canvas.line(start, end, _INK, 2 + self._geometry.cell / 30)

    def _labels(self) -> None:
        geometry = self._geometry
        for row, label in enumerate(self._game.row_labels):
            centre = geometry.board.left - 18, geometry.box((row, 0)).centre[1]
            self._canvas.text(Box.around(centre, 12), label, 13, _MUTED)
        self._column_labels(self._game.column_labels, geometry.board.bottom + 18)
        self._column_labels(self._game.top_labels, geometry.board.top - 18)

    def _column_labels(self, labels: tuple[str, ...], height: float) -> None:
        for column, label in enumerate(labels):
            centre = self._geometry.box((0, column)).centre[0], height
            self._canvas.text(Box.around(centre, self._geometry.cell / 2), label, 13, _MUTED)

    def _buttons(self, pointed: int | None) -> None:
        for number, button in enumerate(self._scene.all_buttons):
            box, lit = self._geometry.buttons[number], button.enabled and number == pointed
            fill = _FRAME if lit else _PAPER if button.enabled else BACKGROUND
            self._canvas.rectangle(box, fill, 8, _FAINT if button.enabled else _FRAME)
            self._canvas.text(box, button.label, 14, _INK if button.enabled else _FAINT)


def save_gif(game: Replay, path: Path, delay: float) -> None:
    """Save a game as a GIF, with a frame for the opening and for each move. The last is held."""
    if os.path.lexists(path) and not _is_our_gif(path):
        raise InputError(f"{path} is there already, and is not arena's: choose another name")
    frames = [draw(replay_scene(game, ply)) for ply in range(game.start, game.end + 1)]
    # With one palette for all, a frame stores only what has changed.
    palette = _palette([*frames[:2], frames[-1]])
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    step = max(round(1000 * delay), _SHORTEST_MILLISECONDS)
    durations = [*[step] * len(rest), max(step, _RESULT_MILLISECONDS)]
    with replacing(path) as scratch:
        first.save(
            scratch,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=durations,
            loop=0,
            comment=_GIF_MARK,
        )


def _is_our_gif(path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError), Image.open(path) as image:
        return bool(image.info.get("comment") == _GIF_MARK)
    return False


def _palette(frames: list[Image.Image]) -> Image.Image:
    width, height = frames[0].size
    sheet = Image.new("RGB", (width, height * len(frames)))
    for number, frame in enumerate(frames):
        sheet.paste(frame, (0, height * number))
    return sheet.quantize(255)
