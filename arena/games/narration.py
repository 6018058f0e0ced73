"""What a move did and how a game ended, where the board alone does not say."""

from .picture import faces, winning_squares
from .position import Position

_REASONS = {
    "checkmate": "checkmate",
    "stalemate": "stalemate",
    "repetition": "the same position came three times",
    "fifty_moves": "fifty moves without a capture or a pawn move",
    "material": "neither side has the material to mate",
}
VERDICTS = {  # the reasons for which a game ends otherwise than its board says
    "resignation": "{loser} resigned",
    "adjudication": "adjudicated by the scores",
    "dead_stones": "counted without the dead stones",
}


def effect_of(before: Position, move: int) -> str:
    """Word what else a move does, to follow its name: ", and moves again"."""
    game, after = before.game, before.after(move)
    effects = [game.effect(before.state, move)] if game.effect else []
    if after.to_move == before.to_move and not after.is_over:
        effects.append("moves again")
    return "".join(f", and {effect}" for effect in effects if effect)


def how_it_ended(end: Position, loser: str) -> str:
    """Word why a finished game is over, or give "" where the board shows it."""
    game = end.game
    if end.is_cut_off:
        return "the game reached its most moves"
    if end.reason:
        return _REASONS[end.reason]
    if game.counted and not (game.block and winning_squares(end)):  # a line comes before the count
        most, fewest = sorted(_counts(end), reverse=True)
        return f"{most} {game.counted} to {fewest}"
    has_lost = end.winner not in (None, end.to_move)
    return f"{loser} {game.how_lost}" if has_lost and game.how_lost else ""


def _counts(end: Position) -> list[int]:
    """Count each player's pieces, the seeds in its pits, or the small boards that it has won."""
    cells = faces(end)
    if (side := end.game.block) and end.game.owner_at:
        return [sum(face.owner == seat for face in cells) // side**2 for seat in (1, 2)]
    if end.game.pieces == "numbers":
        return [sum(int(face.label) for face in cells if face.owner == seat) for seat in (1, 2)]
    return [sum(face.content == seat for face in cells) for seat in (1, 2)]
