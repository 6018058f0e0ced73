"""Othello, written plainly. It plays the same games as arena's own `othello`."""

import numpy as np

SIZE = 8
PASS = SIZE * SIZE
DIRECTIONS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]

TITLE = "Othello"
BOARD_HOLDS = "discs"
ROW_LABELS = "12345678"
COLUMN_LABELS = "abcdefgh"
MOVE_NAMES = [column + row for row in ROW_LABELS for column in COLUMN_LABELS] + ["pass"]


def start():
    board = np.zeros((SIZE, SIZE), dtype=int)
    board[3, 4] = board[4, 3] = 1
    board[3, 3] = board[4, 4] = 2
    return board


def flips(board, row, column, down, right, player):
    """How many discs a new one here would flip in one direction."""
    count, row, column = 0, row + down, column + right
    while 0 <= row < SIZE and 0 <= column < SIZE and board[row, column] != 0:
        if board[row, column] == player:
            return count
        count, row, column = count + 1, row + down, column + right
    return 0


def placements(board, player):
    moves = []
    for row in range(SIZE):
        for column in range(SIZE):
            if board[row, column] != 0:
                continue
            for down, right in DIRECTIONS:
                if flips(board, row, column, down, right, player):
                    moves.append(SIZE * row + column)
                    break
    return moves


def legal_moves(board, player):
    return placements(board, player) or [PASS]


def play(board, move, player):
    if move == PASS:
        return
    row, column = move // SIZE, move % SIZE
    for down, right in DIRECTIONS:
        for step in range(1, flips(board, row, column, down, right, player) + 1):
            board[row + step * down, column + step * right] = player
    board[row, column] = player


def winner(board, player):
    if placements(board, player) or placements(board, 3 - player):
        return None
    lead = np.sum(board == 1) - np.sum(board == 2)
    return 1 if lead > 0 else 2 if lead < 0 else 0
