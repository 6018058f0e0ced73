def nth(moves, number):
    return moves[number % len(moves)]
