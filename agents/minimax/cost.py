"""A rough guess at a search's size, to warn of one that would never end."""

import statistics

from arena.games import Position
from arena.native import rng

HOPELESS_NODES = 1e11  # about an hour a move
_PROBES = 16
_PRUNED_POWER = 0.65  # perfect ordering would leave the square root of the tree


def estimated_nodes(position: Position, depth: int, *, pruning: bool) -> float:
    """Knuth's estimate: the product of the branching along a random line, averaged."""
    leaves = statistics.fmean(_probe(position, depth, key) for key in range(_PROBES))
    return leaves**_PRUNED_POWER if pruning else leaves


def _probe(position: Position, depth: int, key: int) -> float:
    leaves = 1.0
    for ply in range(depth):
        if not (legal := position.legal):
            break
        leaves = min(leaves * len(legal), 1e300)
        position = position.after(legal[rng.below(rng.draw(key, ply), len(legal))])
    return leaves
