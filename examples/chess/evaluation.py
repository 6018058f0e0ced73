"""An evaluation function as people write it for python-chess: material, and the centre."""

import chess

WORTH = {chess.PAWN: 100, chess.KNIGHT: 300, chess.BISHOP: 300, chess.ROOK: 500, chess.QUEEN: 900}
CENTRE = 5  # what a step towards the middle of the board is worth
STEPS = [min(file, 7 - file) + min(rank, 7 - rank) for rank in range(8) for file in range(8)]


def evaluate(board: chess.Board) -> int:
    """Score a position for White."""
    if board.is_checkmate():
        return -100_000 if board.turn == chess.WHITE else 100_000
    score = 0
    for kind, worth in WORTH.items():
        for square in board.pieces(kind, chess.WHITE):
            score += worth + CENTRE * STEPS[square]
        for square in board.pieces(kind, chess.BLACK):
            score -= worth + CENTRE * STEPS[square]
    return score


def with_mobility(board: chess.Board) -> int:
    """Add a little for each move that the side to move has."""
    moves = board.legal_moves.count()
    return evaluate(board) + (moves if board.turn == chess.WHITE else -moves)
