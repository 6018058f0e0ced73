"""Take one to three stones, or put one back. Whoever takes the last wins."""
import numpy as np

MAX_PLIES = 9
MOVE_NAMES = ["back", "one", "two", "three"]


def start():
    return np.array([[13]])


def legal_moves(board, player):
    return [n for n in range(4) if n <= board[0, 0]]


def play(board, move, player):
    board[0, 0] -= move if move else -1


def winner(board, player):
    return 3 - player if board[0, 0] == 0 else None
