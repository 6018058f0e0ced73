"""Heuristics as students write them, for benchmarks/heuristics.py."""

import numpy as np

DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]
AROUND = [*DIRECTIONS, *((-down, -right) for down, right in DIRECTIONS)]
FOURS_THROUGH = np.array([[3, 4, 5, 7, 5, 4, 3], [4, 6, 8, 10, 8, 6, 4], [5, 8, 11, 13, 11, 8, 5]])
FOURS_THROUGH = np.vstack([FOURS_THROUGH, FOURS_THROUGH[::-1]])
QUARTER = [[100, -20, 10, 5], [-20, -50, -2, -2], [10, -2, -1, -1], [5, -2, -1, -1]]
WORTH = [row + row[::-1] for row in QUARTER + QUARTER[::-1]]
POINTS = [0, 1, 5, 25, 40, 1000]


def windows(board, rows, columns, length):
    for row in range(rows):
        for column in range(columns):
            for down, right in DIRECTIONS:
                if (
                    row + (length - 1) * down < rows
                    and 0 <= column + (length - 1) * right < columns
                ):
                    yield [board[row + n * down][column + n * right] for n in range(length)]


# Connect Four.


def tenths(board, piece):
    total = 0.3 * [row[3] for row in board].count(piece)
    for window in windows(board, 6, 7, 4):
        if window.count(0) == 1:
            total += 0.5 * (window.count(piece) == 3) - 0.4 * (window.count(3 - piece) == 3)
    return total


def in_numpy(board, piece):
    return FOURS_THROUGH[board == piece].sum() - FOURS_THROUGH[board == 3 - piece].sum()


# Othello.


def squares(board, piece):
    cells = ((WORTH[r][c], board[r][c]) for r in range(8) for c in range(8))
    return sum(worth * ((cell == piece) - (cell == 3 - piece)) for worth, cell in cells)


def ratio(board, piece):
    own = sum(row.count(piece) for row in board)
    other = sum(row.count(3 - piece) for row in board)
    return 100 * (own - other) / (own + other)


def is_legal(board, row, column, piece):
    if board[row][column] != 0:
        return False
    for down, right in AROUND:
        r, c, passed = row + down, column + right, 0
        while 0 <= r < 8 and 0 <= c < 8 and board[r][c] == 3 - piece:
            r, c, passed = r + down, c + right, passed + 1
        if passed and 0 <= r < 8 and 0 <= c < 8 and board[r][c] == piece:
            return True
    return False


def count_moves(board, piece):
    return sum(1 for r in range(8) for c in range(8) if is_legal(board, r, c, piece))


def mobility(board, piece):
    corners = [board[0][0], board[0][7], board[7][0], board[7][7]]
    moves = count_moves(board, piece) - count_moves(board, 3 - piece)
    return 10 * moves + 100 * (corners.count(piece) - corners.count(3 - piece))


# Gomoku.


def fives(board, piece):
    total = 0
    for window in windows(board, 15, 15, 5):
        own, other = window.count(piece), window.count(3 - piece)
        if other == 0:
            total += POINTS[own]
        elif own == 0:
            total -= POINTS[other]
    return total


# Knights.


def custom_score(game, player):
    if game.is_loser(player):
        return float("-inf")
    if game.is_winner(player):
        return float("inf")
    own = len(game.get_legal_moves(player))
    return float(own - 2 * len(game.get_legal_moves(game.get_opponent(player))))


# Kalah.


def stores(ring, side):
    return (ring[6] - ring[13]) * (1 if side == 1 else -1)
