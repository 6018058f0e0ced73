"""Positions on which to try a heuristic: the same ones every time, from every stage of a game."""

import functools
from typing import NamedTuple

import numpy as np

from arena.games import Game, Position
from arena.native import rng
from arena.native.moveset import NO_MOVE

from .layout import Board

_GAMES, _LEAVES_A_GAME = 48, 5
_LONGEST_GAME = 400  # plies
_TRIES_TO_GO_ON = 4
_NEAR = 2  # moves in natural order


class Leaf(NamedTuple):
    """All that a heuristic may be told of a position."""

    board: Board  # the searching side is 1
    to_move: int  # in the same terms
    last_move: int = NO_MOVE
    seat: int = 1  # the searching side's

    @classmethod
    def of(cls, position: Position, searcher: int) -> "Leaf":
        board = np.array(position.cells(searcher), np.int64).reshape(position.game.shape)
        last_move = position.history[-1] if position.history else NO_MOVE
        return cls(board, 1 if position.to_move == searcher else 2, last_move, searcher)

    def with_sides_swapped(self) -> "Leaf":
        """On a board of pieces."""
        is_piece = (self.board == 1) | (self.board == 2)
        board = np.where(is_piece, 3 - self.board, self.board)
        return Leaf(board, 3 - self.to_move, self.last_move, 3 - self.seat)


class Sample(NamedTuple):
    position: Position
    leaf: Leaf


@functools.cache
def samples(game: Game) -> list[Sample]:
    """Any few that come first are varied too."""
    found = []
    for turn in range(_LEAVES_A_GAME):
        for key, line in enumerate(_games(game)):
            if unfinished := line[1:-1]:
                stage = (key + turn) % _LEAVES_A_GAME  # 0 is just before the end
                luck = rng.draw(key, turn)
                back = rng.below(luck, len(unfinished)) if stage else 0
                position = unfinished[-1 - back]
                found.append(Sample(position, Leaf.of(position, 1 + luck % 2)))
    return found


def won_positions(game: Game) -> list[Leaf]:
    """Boards that any heuristic should find good for side 1: a winner's, made better still."""
    leaves = [Leaf.of(line[-2], winner) for line in _games(game) if (winner := line[-1].winner)]
    for board, *_ in leaves:
        if game.lines:
            board[board == 2] = 0
        elif game.pieces == "discs":  # which are counted, as in Othello
            board[board == 2] = 1
    return leaves


@functools.cache
def _games(game: Game) -> list[list[Position]]:
    return [_game(game, key) for key in range(_GAMES)]


def _game(game: Game, key: int) -> list[Position]:
    """Uniform play ends early and scatters its pieces. So some games go on, and some cluster."""
    goes_on, clusters = key % 2 == 1, key % 3 == 2
    line = [Position.parse(game)]
    while (position := line[-1]).legal and len(line) < _LONGEST_GAME:
        luck, moves = rng.draw(key, len(line)), position.legal
        if clusters and position.history:
            moves = tuple(m for m in moves if abs(m - position.history[-1]) <= _NEAR) or moves
        for attempt in range(_TRIES_TO_GO_ON if goes_on else 1):
            child = position.after(moves[rng.below(rng.draw(luck, attempt), len(moves))])
            if not child.is_over:
                break
        line.append(child)
    return line
