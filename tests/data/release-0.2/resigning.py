"""It picks at random only once it has no safe move, so only some openings repeat."""
import random


def choose(position, context):
    for move in sorted(position.legal_moves, key=lambda column: abs(column - 3)):
        after = position.play(move)
        if after.is_over or not any(after.play(reply).winner for reply in after.legal_moves):
            return move
    return random.choice(position.legal_moves)
