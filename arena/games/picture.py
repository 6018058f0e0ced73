"""A position as a grid of cells: all that a terminal, a window or a page needs to draw it."""

import functools
import itertools
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from .game import Square, straight_lines
from .position import Position
from .shipped.chess.moves import origin_of, target_of
from .shipped.chess.squares import LETTERS, row_and_column
from .state import EMPTY, MOVER


class Face(NamedTuple):
    """What a cell shows, whatever has just been played."""

    content: int  # 0 empty, 1 and 2 the players, 3 blocked
    label: str = ""  # in place of a piece, such as a count of seeds
    owner: int = 0  # the player whose pit it is, or who has won its board
    letter: str = ""  # of a chess piece, as in a FEN


@dataclass(frozen=True)
class Cell:
    content: int
    label: str
    owner: int
    letter: str
    move: str | None  # the move that choosing this cell stands for
    target: bool  # choosing it makes a legal move, or begins one
    last: bool  # the last move took effect here
    winning: bool  # part of the line that won


def picture(position: Position, chosen: Collection[Square] = ()) -> dict[Square, Cell]:
    """Give each square's cell. With some squares `chosen`, only their moves have targets."""
    game, moves = position.game, moves_through(position, chosen)
    targets: set[Square | None]
    if game.pieces == "chessmen":  # a piece is chosen first, and then its square
        targets = {_squares_of(position, move)[bool(chosen)] for move in moves}
        named = {}
    elif game.move_at:
        targets = {landing(position, move) for move in moves}
        named = {square: m for m, squares in game.squares_of_moves.items() for square in squares}
    else:
        squares_of = _squares_by_move(position)
        targets = {square for move in moves for square in squares_of[move]}
        named = {squares[0]: move for move, squares in squares_of.items() if len(squares) == 1}
    last = landing(position.rewound(1), position.history[-1]) if position.history else None
    winning = winning_squares(position)

    def cell(square: Square, face: Face) -> Cell:
        text = game.move_texts[named[square]] if square in named else None
        return Cell(*face, text, square in targets, square == last, square in winning)

    return {s: cell(s, face) for s, face in zip(game.squares(), faces(position), strict=True)}


def faces(position: Position) -> list[Face]:
    """Give what each drawn square shows, row after row."""
    game = position.game
    if game.pieces == "chessmen":
        return [_CHESS_FACES[content] for content in position.cells()]
    if not (game.label_at or game.owner_at or game.pieces == "numbers"):
        return [_PLAIN_FACES[content] for content in position.cells()]
    return [_face(position, square) for square in game.squares()]


_PLAIN_FACES = [Face(content) for content in range(4)]
_CHESS_FACES = {EMPTY: Face(EMPTY)} | {
    sign * kind: Face(player, letter=letter if player == 1 else letter.lower())
    for kind, letter in enumerate(LETTERS[1:], start=1)
    for player, sign in ((1, 1), (2, -1))
}


def _face(position: Position, square: Square) -> Face:
    game, content = position.game, position.cell(*square)
    label = str(content) if game.pieces == "numbers" else ""
    if game.label_at:
        label = str(game.label_at(position.state, *square))
    shows_a_piece = not label and game.pieces != "numbers"
    return Face(content if shows_a_piece else EMPTY, label, _owner(position, square))


def _owner(position: Position, square: Square) -> int:
    owner_at = position.game.owner_at
    if not owner_at or (side := owner_at(position.state, *square)) == EMPTY:
        return 0
    return position.to_move if side == MOVER else 3 - position.to_move


def gaps(start: Position) -> set[Square]:
    """Find the squares that are no pit on a board of pits. A store beside one spreads over it."""
    game = start.game
    if game.pieces != "numbers" or not game.owner_at:
        return set()
    return {square for square in game.squares() if not _owner(start, square)}


def moves_through(position: Position, chosen: Collection[Square]) -> list[int]:
    """Give the legal moves that choosing all of these squares may mean."""
    squares_of = _squares_by_move(position).items()
    if position.game.pieces == "chessmen":
        return [move for move, squares in squares_of if squares[: len(chosen)] == list(chosen)]
    return [move for move, squares in squares_of if set(chosen) <= set(squares)]


def is_chosen_in_full(position: Position, chosen: Collection[Square]) -> bool:
    """Say whether these squares leave one move. A chess piece with one move awaits its square."""
    is_begun = len(chosen) > (position.game.pieces == "chessmen")
    return is_begun and len(moves_through(position, chosen)) == 1


def moves_off_the_board(position: Position) -> list[int]:
    """Give the legal moves that no square stands for by itself, such as `pass`."""
    game = position.game
    if game.pieces == "chessmen":
        return []
    return [m for m in position.legal if not game.move_at or m not in game.squares_of_moves]


@functools.lru_cache(maxsize=4)
def _squares_by_move(position: Position) -> dict[int, list[Square]]:
    return {move: _squares_of(position, move) for move in position.legal}


def _squares_of(position: Position, move: int) -> list[Square]:
    """List the squares by which a person chooses a legal move."""
    game, mover = position.game, position.to_move
    if game.pieces == "chessmen":
        return [row_and_column(origin_of(move)), row_and_column(target_of(move))]
    if game.move_at:
        squares = game.squares_of_moves.get(move, [])
        return [square for square in squares if _owner(position, square) in (0, mover)]
    # The rules do not say, so see what it does. Where it fills a cell, what it flips is no choice.
    after = position.after(move)
    cells = {square: (position.cell(*square), after.cell(*square)) for square in game.squares()}
    changed = [square for square, (old, new) in cells.items() if old != new]
    if game.pieces == "numbers" or all(cells[square][0] != EMPTY for square in changed):
        return changed
    return [square for square in changed if cells[square][0] in (EMPTY, mover)]


def landing(position: Position, move: int) -> Square | None:
    """Where a legal move takes effect: the first of its cells that it fills, or else empties."""
    squares = _squares_of(position, move)
    if position.game.pieces == "chessmen":
        return squares[-1]
    after = position.after(move)
    if position.game.pieces == "numbers":
        # What leaves one cell for another is a piece, whatever its number.
        for origin, target in itertools.permutations(squares, 2) if len(squares) == 2 else ():
            if (after.cell(*origin), after.cell(*target)) == (0, position.cell(*origin)):
                return target
        # Seeds are taken from the pit that is chosen.
        fewer = [square for square in squares if after.cell(*square) < position.cell(*square)]
        return next(iter(fewer or squares), None)
    if not position.game.move_at:
        return next((square for square in squares if after.cell(*square)), None)
    return next((s for s in squares if bool(position.cell(*s)) != bool(after.cell(*s))), None)


def winning_squares(position: Position) -> set[Square]:
    """Give the squares of every line that the winner has completed."""
    if not (winner := position.winner):
        return set()
    game = position.game
    if (size := game.block) and game.owner_at:  # the line is one of small boards
        boards = {square: (square[0] // size, square[1] // size) for square in game.squares()}
        won = {board for square, board in boards.items() if _owner(position, square) == winner}
        lines = straight_lines((game.shape[0] // size, game.shape[1] // size), size)
        in_a_line = {board for line in lines if won.issuperset(line) for board in line}
        return {square for square, board in boards.items() if board in in_a_line}
    return {square for line in winning_lines(position) for square in line}


def winning_lines(position: Position) -> list[tuple[Square, ...]]:
    """List those of the game's `lines` that the winner has filled, but for overlines that fail."""
    game, winner = position.game, position.winner
    if not winner:
        return []
    winners = {square for square in game.squares() if position.cell(*square) == winner}
    full = [line for line in game.lines if winners.issuperset(line)]
    return [line for line in full if not game.exact_lines or winners.isdisjoint(_beyond(line))]


def _beyond(line: tuple[Square, ...]) -> list[Square]:
    """Give the two squares that would make a straight line longer. They may be off the board."""
    ends = (line[0], line[1]), (line[-1], line[-2])
    return [(2 * end[0] - inner[0], 2 * end[1] - inner[1]) for end, inner in ends]
