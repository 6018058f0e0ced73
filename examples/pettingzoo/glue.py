"""A policy for PettingZoo's connect_four_v3 or tictactoe_v3. Put your own in place of `policy`.

arena match connect4 examples/pettingzoo/glue.py RandomAI
"""

import numpy as np


def policy(observation):
    """The legal action nearest to the middle. An object's `act` method will do too."""
    legal = np.flatnonzero(observation["action_mask"])
    return min(legal, key=lambda action: abs(action - len(observation["action_mask"]) // 2))


def choose(position, context):
    actions = range(7) if position.board.shape == (6, 7) else range(1, 10)  # as arena's moves
    planes = [position.board == position.to_move, position.board == 3 - position.to_move]
    mask = np.isin(actions, position.legal_moves).astype(np.int8)
    observation = {"observation": np.stack(planes, axis=2).astype(np.int8), "action_mask": mask}
    return actions[int(policy(observation))]
