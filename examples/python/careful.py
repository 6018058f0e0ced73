"""Wins when it can, and avoids a move that lets the opponent win. It plays all four games.

arena match connect4 examples/python/careful.py RandomAI
"""


def choose(position, context):
    wins = [move for move in position.legal_moves if position.play(move).winner]
    safe = [move for move in position.legal_moves if not can_win(position.play(move))]
    return context.rng.choice(wins or safe or position.legal_moves)


def can_win(position):
    return any(position.play(move).winner for move in position.legal_moves)
