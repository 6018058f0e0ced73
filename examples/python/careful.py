"""Wins when it can, and avoids a move that lets the opponent win. It plays every game.

arena match connect4 examples/python/careful.py RandomAI
"""


def choose(position, context):
    me, opponent = position.to_move, 3 - position.to_move
    wins = [move for move in position.legal_moves if position.play(move).winner == me]
    safe = [move for move in position.legal_moves if not can_win(position.play(move), opponent)]
    return context.rng.choice(wins or safe or position.legal_moves)


def can_win(position, player):
    if position.is_over or position.to_move != player:
        return position.winner == player
    return any(position.play(move).winner == player for move in position.legal_moves)
