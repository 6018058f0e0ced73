"""A position as a grid of cells: all that a terminal, a window or a page needs to draw it."""

from dataclasses import dataclass

from .game import WAITER, Square
from .position import Position


@dataclass(frozen=True)
class Cell:
    content: int  # 0 empty, 1 and 2 the players, 3 blocked
    move: str | None  # the move that choosing this cell stands for
    target: bool  # a legal move puts the mover's piece here
    last: bool  # the last move put a piece here
    winning: bool  # part of the line that won


@dataclass(frozen=True)
class Picture:
    cells: tuple[tuple[Cell, ...], ...]  # by row, row 0 on top
    pieces: str  # "discs", "marks" (X and O) or "tokens" (one piece a side, which moves)
    block: int  # a heavier line after this many cells, or 0 for none
    row_labels: tuple[str, ...]  # without labels, an empty cell is known by its move
    column_labels: tuple[str, ...]


def picture(position: Position) -> Picture:
    game, board = position.game, position.board
    targets = {landing(position, move) for move in position.legal}
    last = landing(position.rewound(1), position.history[-1]) if position.history else None
    winning = winning_squares(position)

    def cell(square: Square) -> Cell:
        move = game.move_at(*square)
        text = None if move is None else game.move_texts[move]
        return Cell(int(board[square]), text, square in targets, square == last, square in winning)

    rows, columns = game.shape
    cells = tuple(tuple(cell((row, column)) for column in range(columns)) for row in range(rows))
    return Picture(cells, game.pieces, game.block, game.row_labels, game.column_labels)


def landing(position: Position, move: int) -> Square | None:
    """Where a legal move takes effect: the first of its cells that it changes."""
    game, before, after = position.game, position.state, position.state.play(move)
    for square in game.squares():
        if game.move_at(*square) == move and bool(before.cell(*square)) != bool(
            after.cell(*square)
        ):
            return square
    return None


def winning_squares(position: Position) -> set[Square]:
    """Those of every line that the winner has completed."""
    if not position.winner:
        return set()
    game, state = position.game, position.state
    winners = {square for square in game.squares() if state.cell(*square) == WAITER}
    return {square for line in game.lines if winners.issuperset(line) for square in line}
