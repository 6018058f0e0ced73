import random

random.seed(7)


def choose(position, context):
    return random.choice(position.legal_moves)
