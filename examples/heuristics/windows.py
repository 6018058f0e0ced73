"""A Connect Four heuristic in plain Python, of the kind that tutorials teach.

arena match connect4 minimax,heuristic=examples/heuristics/windows.py:score OurAgent
"""

CENTRE = 3
OWN = {2: 2, 3: 5}  # by the discs in a window of four whose other cells are empty
OPPONENTS = {2: 0, 3: 4}


def windows(board):
    for row in range(6):
        for column in range(7):
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                if row + 3 * down < 6 and 0 <= column + 3 * right < 7:
                    yield [board[row + n * down][column + n * right] for n in range(4)]


def score(board, piece):
    total = CENTRE * [row[3] for row in board].count(piece)
    for window in windows(board):
        own, opponents = window.count(piece), window.count(3 - piece)
        if opponents == 0:
            total += OWN.get(own, 0)
        if own == 0:
            total -= OPPONENTS.get(opponents, 0)
    return total
