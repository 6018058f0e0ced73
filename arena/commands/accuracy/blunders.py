"""The rows of blunders.csv: each move that gave away a better result."""

from typing import NamedTuple

from arena.games import Position
from arena.stats.accuracy import GradedMove, MoveResults, best_moves


class Blunder(NamedTuple):
    id: str  # of the game, if there was one
    agent: str
    ply: int
    position: str  # before the move
    played: str  # empty after a fault
    best_moves: str
    kind: str


def blunder_of(
    game_id: str, graded: GradedMove, position: Position, results: MoveResults, move: int | None
) -> Blunder:
    played = "" if move is None else position.text_of(move)
    best, kind = best_moves_text(position, results), str(graded.blunder)
    return Blunder(game_id, graded.agent, graded.ply, str(position), played, best, kind)


def best_moves_text(position: Position, results: MoveResults) -> str:
    return " ".join(position.text_of(move) for move in best_moves(results))
