"""Two players in the style of UC Davis ECS 170.

arena match connect4 examples/course/players.py:blockerAI RandomAI
"""

import random
from copy import deepcopy


class connect4Player:
    def __init__(self, position, seed=0, CVDMode=False):
        self.position = position
        self.opponent = None
        self.seed = seed
        random.seed(seed)


class randomAI(connect4Player):
    def play(self, env, move_dict):
        move_dict["move"] = random.choice(open_columns(env))


class blockerAI(connect4Player):
    """Publishes a random move at once, and better ones as it finds them."""

    def play(self, env, move_dict):
        move_dict["move"] = random.choice(open_columns(env))
        for player in (self.opponent.position, self.position):
            for column in open_columns(env):
                if ends_game(deepcopy(env), column, player):
                    move_dict["move"] = column


def open_columns(env):
    return [column for column, row in enumerate(env.topPosition) if row >= 0]


def ends_game(env, column, player):
    env.board[env.topPosition[column]][column] = player
    env.topPosition[column] -= 1
    env.history[0].append(column)
    return env.gameOver(column, player)
