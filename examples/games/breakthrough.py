"""Breakthrough. A pawn steps straight or diagonally forward, and captures only diagonally.

Whoever reaches the far row wins, as does whoever takes the other side's last pawn.
"""

import numpy as np

SIZE = 6
SQUARES = SIZE * SIZE

TITLE = "Breakthrough"
BOARD_HOLDS = "discs"
ROW_LABELS = [str(SIZE - row) for row in range(SIZE)]
COLUMN_LABELS = "abcdefgh"[:SIZE]
NAMES = [column + row for row in ROW_LABELS for column in COLUMN_LABELS]
MOVE_NAMES = [origin + target for origin in NAMES for target in NAMES]  # such as b2c3


def start():
    board = np.zeros((SIZE, SIZE), dtype=int)
    board[:2], board[-2:] = 2, 1
    return board


def legal_moves(board, player):
    moves = []
    for row in range(SIZE):
        ahead = row - 1 if player == 1 else row + 1
        for column in range(SIZE):
            if board[row, column] != player:
                continue
            for aside in range(max(column - 1, 0), min(column + 2, SIZE)):
                there = board[ahead, aside]
                if there == 0 or (there != player and aside != column):
                    moves.append(SQUARES * (SIZE * row + column) + SIZE * ahead + aside)
    return moves


def play(board, move, player):
    origin, target = move // SQUARES, move % SQUARES
    board[origin // SIZE, origin % SIZE] = 0
    board[target // SIZE, target % SIZE] = player


def winner(board, player):
    if 1 in board[0] or 2 not in board:
        return 1
    if 2 in board[-1] or 1 not in board:
        return 2
    return None
