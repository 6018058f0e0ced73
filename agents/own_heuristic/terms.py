"""A board as the terms of a sum: each cell, and perhaps each whole row, column and diagonal.

All the terms' tables lie end to end in one array of entries:

    the empty board | cell 0: a value each, and one for any other | cell 1 ... | line 0 | line 1 ...

A line has an entry for each pattern, whose number in base 3 has a digit for each of its cells.
"""

import itertools
import math
import operator
from collections.abc import Iterator

import numpy as np

from arena.games import Game

from .layout import Board

LONGEST_LINE = 8  # cells; a longer line has too many patterns
_LINE_VALUES = range(3)
_PIECES, _NUMBERS = range(4), range(-128, 256)
_STRIDES = [len(_LINE_VALUES) ** place for place in range(LONGEST_LINE)]
_FEW_PATTERNS = 30_000
_MOST_CELLS = 700

Pieces = dict[int, int]  # what is in each cell that is not empty


class Terms:
    def __init__(self, cells: int, lines: list[tuple[int, ...]], values: range) -> None:
        self.values = values
        self.cells_of = [(), *((cell,) for cell in range(cells)), *lines]
        sizes = [1, *[len(values) + 1] * cells, *(len(_LINE_VALUES) ** len(line) for line in lines)]
        self.starts = np.cumsum([0, *sizes])[:-1]
        # A value that is out of range overruns its lines' tables, by half a table at most.
        self.size = sum(sizes) + max(sizes)
        self.strides = np.zeros((len(self.cells_of), cells), np.int64)
        for term, members in enumerate(self.cells_of):
            self.strides[term, members] = _STRIDES[: len(members)]

    def covers(self, board: Board) -> bool:
        return int(board.min()) in self.values and int(board.max()) in self.values

    def places(self, board: Board) -> Board:
        """Where each term's entry is, for a board that it covers."""
        places: Board = self.starts + self.strides @ (board.ravel() - self.values.start)
        return places

    def place(self, term: int, pieces: Pieces) -> int:
        """Where one term's entry is."""
        digits = [pieces.get(cell, 0) - self.values.start for cell in self.cells_of[term]]
        return int(self.starts[term] + sum(map(operator.mul, digits, _STRIDES)))

    def links(self) -> Board:
        """For each cell, its terms and its stride in each. Term 0, at no stride, fills up."""
        terms = [np.flatnonzero(strides) for strides in self.strides.T]
        links = np.zeros((len(terms), max(map(len, terms)), 2), np.int64)
        for cell, own in enumerate(terms):
            links[cell, : len(own)] = np.column_stack([own, self.strides[own, cell]])
        return links

    def likeliest_patterns(self, boards: list[Board]) -> Iterator[tuple[int, Pieces]]:
        """Terms with what they may hold: cells, then lines by how often boards have such cells."""
        flat = np.reshape(boards, (len(boards), -1))
        for value, cell in itertools.product(np.unique(flat).tolist(), range(flat.shape[1])):
            if value and value in self.values:
                yield 1 + cell, {cell: value}
        shares = np.array([(flat == value).sum(axis=0) + 1 for value in _LINE_VALUES]) / len(flat)
        found: list[tuple[float, int, tuple[int, ...]]] = []
        for term, line in enumerate(self.cells_of):
            if len(line) > 1:
                patterns = list(itertools.product(_LINE_VALUES, repeat=len(line)))
                chances = shares[patterns, line].prod(axis=1)
                found += zip((-chances).tolist(), itertools.repeat(term), patterns)
        for _, term, pattern in sorted(found):
            contents = zip(self.cells_of[term], pattern, strict=True)
            yield term, {cell: content for cell, content in contents if content}


def terms_to_try(game: Game, boards: list[Board]) -> list[Terms]:
    """For boards like these. Cells alone come first where lines would take long to fill."""
    cells = math.prod(game.shape)
    if cells > _MOST_CELLS:
        return []
    contents = set(np.unique(boards).tolist())
    if game.pieces == "numbers" or not contents <= set(_PIECES):
        return [Terms(cells, [], _NUMBERS)]
    if not contents <= set(_LINE_VALUES):
        return [Terms(cells, [], _PIECES)]
    lines = [line for line in _whole_lines(game) if 1 < len(line) <= LONGEST_LINE]
    with_lines = Terms(cells, lines, _LINE_VALUES)
    if with_lines.size <= _FEW_PATTERNS and has_short_lines(game):
        return [with_lines]
    return [Terms(cells, [], _LINE_VALUES), with_lines]


def has_short_lines(game: Game) -> bool:
    return (game.block or max(game.shape)) <= LONGEST_LINE


def _whole_lines(game: Game) -> Iterator[tuple[int, ...]]:
    """From edge to edge, of the board or of each small board. Two share one cell at most."""
    cells = np.arange(math.prod(game.shape)).reshape(game.shape)
    height, width = (game.block, game.block) if game.block else game.shape
    for top in range(0, game.shape[0], height):
        for left in range(0, game.shape[1], width):
            part = cells[top : top + height, left : left + width]
            slants = range(1 - height, width)
            diagonals = [side.diagonal(n) for side in (part, part[::-1]) for n in slants]
            yield from (tuple(line.tolist()) for line in (*part, *part.T, *diagonals))
