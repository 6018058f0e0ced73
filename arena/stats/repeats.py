"""When the pairs of one opening are a single piece of evidence, played over and over."""

import math

from ..experiment.model import Pairing

_MOSTLY_IDENTICAL = 0.9


def repeat_threshold(pairing: Pairing) -> float:
    """An opening's pairs count as one when at least this share of them are identical."""
    if any(agent.randomness == "seeded" for agent in pairing):
        return math.inf
    if any(agent.randomness == "unknown" or agent.timed for agent in pairing):
        return _MOSTLY_IDENTICAL
    return 0.0
