"""A scene as an image: the one drawing behind the window, and a stored game as a GIF."""

import contextlib
import os
from pathlib import Path

from PIL import Image

from arena.commands.play.replay import Replay
from arena.commands.play.wording import block_in_play, block_name
from arena.common.errors import InputError
from arena.games import BLOCKED, EMPTY
from arena.games.game import Square
from arena.games.picture import Cell, gaps, landing, moves_through, picture
from arena.report.files import replacing

from .canvas import Canvas, blend
from .scene import Box, Layout, Point, Scene, replay_scene

BACKGROUND = "#f4f6f8"
# Okabe and Ito's blue and orange, which colour-blind players can tell apart.
PLAYER_COLOURS = {1: "#0072b2", 2: "#e69f00"}
WINNING = "#fdf3b0"
_RESULT_MILLISECONDS = 3000
_GIF_MARK = b"A game replayed by arena"
_SHORTEST_MILLISECONDS = 20  # browsers slow down anything quicker
_PAPER, _FRAME, _STONE = "#ffffff", "#cfd7e1", "#7d8896"
_INK, _MUTED, _FAINT = "#1c2430", "#566171", "#9aa4b0"


def draw(
    scene: Scene, zoom: float = 1, *, square: Square | None = None, button: int | None = None
) -> Image.Image:
    """Draw a scene. `square` and `button` are what the mouse points at."""
    return _Drawing(scene, zoom).everything(square, button)


class _Drawing:
    def __init__(self, scene: Scene, zoom: float) -> None:
        self._scene, self._position, self._game = scene, scene.position, scene.position.game
        self._layout = Layout(scene)
        self._canvas = Canvas(self._layout.size, zoom, BACKGROUND)
        self._cells, self._gaps = picture(scene.position, scene.chosen), gaps(scene.position)
        self._mover_colour = PLAYER_COLOURS[scene.position.to_move]
        legal = scene.position.legal if scene.choosing else ()
        self._choices = {self._game.move_texts[move] for move in legal}

    def everything(self, pointed: Square | None, button: int | None) -> Image.Image:
        canvas, layout, scene = self._canvas, self._layout, self._scene
        for seat in (1, 2):
            self._plate(seat)
        canvas.text(layout.status, scene.status, 17, _INK, bold=scene.over)
        canvas.rectangle(layout.board.inset(-6), _FRAME, 10)
        self._block_in_play()
        meant = moves_through(self._position, [*scene.chosen, pointed]) if pointed else []
        previewed = self._landing(meant[0]) if scene.choosing and len(meant) == 1 else None
        for square, cell in self._cells.items():
            if cell.label and square not in self._gaps:
                self._labelled_cell(self._box(square), cell, square == previewed)
            elif not cell.label:
                self._cell(layout.box(square), cell, square == previewed)
            if square in scene.chosen or (scene.chosen and cell.target):
                width = 4 if square in scene.chosen else 2
                canvas.rectangle(layout.box(square).inset(1), None, 8, self._mover_colour, width)
        self._winning_lines()
        if hinted := self._landing(scene.hint):
            canvas.ring(layout.box(hinted).centre, layout.cell * 0.42, _INK, 3)
        self._labels()
        self._buttons(button)
        return canvas.image()

    def _landing(self, move: int | None) -> Square | None:
        if move is None or move not in self._position.legal:
            return None
        return landing(self._position, move)

    def _plate(self, seat: int) -> None:
        box, colour = self._layout.plates[seat - 1], PLAYER_COLOURS[seat]
        to_move = seat == self._position.to_move and not self._scene.over
        self._canvas.rectangle(box, _PAPER, 8, colour if to_move else _FRAME, 2.5 if to_move else 1)
        self._piece((box.left + 22, box.centre[1]), 30, seat, colour)
        name = box._replace(left=box.left + 40, right=box.right - 10)
        self._canvas.text(name, self._scene.names[seat - 1], 15, _INK)

    def _block_in_play(self) -> None:
        name, game = block_in_play(self._position), self._game
        if name and game.block and not self._scene.over:
            moves = (move for move in game.squares_of_moves if block_name(game, move) == name)
            boxes = sorted(self._layout.box(s) for m in moves for s in game.squares_of_moves[m])
            block = Box(boxes[0].left, boxes[0].top, boxes[-1].right, boxes[-1].bottom)
            self._canvas.rectangle(block.inset(-4), self._mover_colour, 8)

    def _box(self, square: Square) -> Box:
        """Give the box of a square, with the gaps in its column."""
        boxes = sorted(self._layout.box(s) for s in (square, *self._gaps) if s[1] == square[1])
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
        if pieces == "marks" and seat == 1:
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
        for line in self._game.lines:
            if all(self._cells[square].winning for square in line):
                start, end = (self._layout.box(square).centre for square in (line[0], line[-1]))
                self._canvas.line(start, end, _INK, 2 + self._layout.cell / 30)

    def _labels(self) -> None:
        layout = self._layout
        for row, label in enumerate(self._game.row_labels):
            centre = layout.board.left - 18, layout.box((row, 0)).centre[1]
            self._canvas.text(Box.around(centre, 12), label, 13, _MUTED)
        for column, label in enumerate(self._game.column_labels):
            centre = layout.box((0, column)).centre[0], layout.board.bottom + 18
            self._canvas.text(Box.around(centre, layout.cell / 2), label, 13, _MUTED)

        for column, label in enumerate(self._game.top_labels):
            centre = layout.box((0, column)).centre[0], layout.board.top - 18
            self._canvas.text(Box.around(centre, layout.cell / 2), label, 13, _MUTED)

    def _buttons(self, pointed: int | None) -> None:
        for number, button in enumerate(self._scene.all_buttons):
            box, lit = self._layout.buttons[number], button.enabled and number == pointed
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
