"""A ConnectX submission that covers its own discs, and otherwise plays at random.

arena match connect4 examples/kaggle/submission.py RandomAI
"""

import random


def top_disc(board, column, columns):
    return next((disc for disc in board[column::columns] if disc), 0)


def agent(observation, configuration):
    board, columns = observation.board, configuration.columns
    free = [column for column in range(columns) if board[column] == 0]
    ours = [column for column in free if top_disc(board, column, columns) == observation.mark]
    return random.choice(ours or free)
