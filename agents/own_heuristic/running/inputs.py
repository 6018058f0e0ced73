"""A leaf as the inputs of a traced program: its cells, the last move, and the two tokens."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from arena.games import BLOCKED, Game
from arena.games.shipped.chess.squares import KING

from ...tracing.interpreter import Tracer
from ...tracing.symbols import Variable
from ...tracing.tables import listed
from ..calling.leaf import NOWHERE, Leaf, has_pits, token_of, view_of
from ..finding.samples import positions
from .frames import Frame

LAST_MOVE, FIRST_TOKEN, SECOND_TOKEN = range(3)  # these inputs follow the cells

_MOST_CELLS_READ_ANEW = 32


class Inputs(NamedTuple):
    game: Game
    contents: range  # that a cell can have; a board with any other is left to the function

    @classmethod
    def of(cls, game: Game) -> "Inputs":
        if has_pits(game):
            return cls(game, range(int(positions(game)[0].board.sum()) + 1))
        if game.is_chess:
            return cls(game, range(-KING, KING + 1))
        if game.family:
            return cls(game, range(BLOCKED + (game.pieces == "tokens")))
        seen = {cell for each in positions(game) for seat in (1, 2) for cell in each.cells(seat)}
        room = 1 + (max(seen) - min(seen)) // 2 if game.pieces == "numbers" else 0
        return cls(game, range(min(0, *seen) - room * (min(seen) < 0), max(2, *seen) + room + 1))

    @property
    def cells(self) -> int:
        return math.prod(self.game.shape)

    @property
    def changing_cells(self) -> int:
        """How many are kept up to date as they change. Counts of seeds all change at every move."""
        is_read_anew = self.game.pieces == "numbers" and self.cells <= _MOST_CELLS_READ_ANEW
        return 0 if is_read_anew else self.cells

    def variables(self) -> list[Variable]:
        game = self.game
        cells = [Variable(len(self.contents)) for _ in range(self.cells)]
        grid = np.array(cells).reshape(game.shape)
        groups = _groups(grid, game) if len(self.contents) <= BLOCKED else []
        for number, group in enumerate(groups):
            for cell in group:
                cell.groups |= 1 << number
        for line in game.lines if game.lines_win else ():
            grid[line[0]].winning_lines.append(tuple(grid[square] for square in line))
        return [*cells, Variable(len(game.moves)), Variable(self.cells), Variable(self.cells)]

    def leaf(self, variables: Sequence[Variable], frame: Frame, tracer: Tracer) -> Leaf:
        """Make the leaf that stands for every position."""
        contents = _as_numpys(self.contents)
        cells = [listed(variable, contents) for variable in variables[: self.cells]]
        last_move, *tokens = (listed(each, range(each.size)) for each in variables[self.cells :])
        board = tracer.new_array(cells, self.game.shape, np.int64)
        return Leaf(board, frame.to_move, frame.side, last_move, frame.seat, (), tuple(tokens))

    def model_of(self, function: Any) -> None:
        """A plain board comes with no library."""

    def codes(self, leaf: Leaf) -> list[int] | None:
        """Give the inputs' values, unless one has none."""
        view = view_of(leaf, self.game)
        has_tokens = self.game.pieces == "tokens"
        tokens = [token_of(view, player) if has_tokens else 0 for player in (1, 2)]
        if NOWHERE in (leaf.last_move, *tokens) or not set(view.cells) <= set(self.contents):
            return None
        return [*(cell - self.contents.start for cell in view.cells), leaf.last_move, *tokens]


@functools.cache
def _as_numpys(contents: range) -> list[Any]:
    return list(np.array(contents, np.int64))


def _groups(grid: np.ndarray[Any, Any], game: Game) -> list[Any]:
    """List the small boards, or else the rows, columns and diagonals."""
    if side := game.block:
        return list(grid.reshape(side, side, side, side).swapaxes(1, 2).reshape(-1, side**2))
    slants = range(1 - grid.shape[0], grid.shape[1])
    return [*grid, *grid.T, *(half.diagonal(n) for half in (grid, grid[::-1]) for n in slants)]
