import random

import numpy as np
from helper import nth

DRAWN_AT_LOAD = random.randrange(7) + int(np.random.randint(7))


def choose(position, context, shift=0):
    luck = int(context.rng.integers(7)) + random.randrange(7) + int(np.random.randint(7))
    return nth(position.legal_moves, DRAWN_AT_LOAD + luck + shift)
