import random


class connect4Player:
    def __init__(self, position, seed=0, CVDMode=False):
        self.position = position
        random.seed(seed + 1)


class randomAI(connect4Player):
    def play(self, env, move):
        move[:] = [random.choice([c for c in range(7) if env.topPosition[c] >= 0])]
