"""A game of your own. This one is three in a row on 4 by 4: change it into yours.

Try it with `arena play mygame.py`, or write `game: mygame.py` in a config.
"""

import numpy as np

SIZE = 4
DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]


def start():
    """The first board: a 2-D array of whole numbers. It holds everything but whose turn it is."""
    return np.zeros((SIZE, SIZE), dtype=int)


def legal_moves(board, player):
    """Numbers from 0 to 65,535. `player` is 1 or 2."""
    return [move for move in range(SIZE * SIZE) if board[move // SIZE, move % SIZE] == 0]


def play(board, move, player):
    """Change the board. Return `player` to give them another turn."""
    board[move // SIZE, move % SIZE] = player


def winner(board, player):
    """None while the game goes on, 0 for a draw, or else 1 or 2. `player` is to move."""
    if has_line(board, 3 - player):
        return 3 - player
    if len(legal_moves(board, player)) == 0:
        return 0
    return None


def has_line(board, player):
    for row in range(SIZE):
        for column in range(SIZE):
            for down, right in DIRECTIONS:
                last_row, last_column = row + 2 * down, column + 2 * right
                if last_row >= SIZE or not 0 <= last_column < SIZE:
                    continue
                middle, last = board[row + down, column + right], board[last_row, last_column]
                if board[row, column] == middle == last == player:
                    return True
    return False


# All the rest is optional.
TITLE = "Three in a row"
BOARD_HOLDS = "marks"  # 1 and 2 are the players' pieces; or "discs", or "numbers" for counts
ROW_LABELS = "1234"
COLUMN_LABELS = "abcd"
MOVE_NAMES = [column + row for row in ROW_LABELS for column in COLUMN_LABELS]
# MAX_PLIES = 200  # for a game that could go on for ever: it is drawn after so many moves
