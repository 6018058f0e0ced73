"""The compiled search of UCT. A node's children lie side by side in one array."""

import math
from typing import Any

import numpy as np

from arena.games import State
from arena.games.game import is_over
from arena.native import moveset, rng
from arena.native.jit import kernel, portable

from .playouts import playout

ROOT = 0
Tree = np.ndarray[Any, Any]
NODE = np.dtype(
    [
        ("move", "i8"),
        ("visits", "i8"),
        ("half_points", "i8"),  # won by the side that moved into this node
        ("mean", "f4"),  # from 0 to 1
        ("uncertainty", "f4"),  # 1 / sqrt(visits)
        ("parent", "i4"),
        ("first_child", "i4"),
        ("children", "i2"),
        ("tried", "i2"),  # the first so many children have been visited
    ],
    align=True,
)


@kernel
def simulate(
    start: State, tree: Tree, used: int, count: int, key: int, exploration: float
) -> tuple[int, int]:
    """Run `count` simulations. Gives the nodes now used (0 starts a tree) and positions visited."""
    if used == 0:
        _clear(tree[ROOT], ROOT, 0)
        used = 1
    visited = 0
    for _ in range(count):
        luck = rng.draw(key, tree[ROOT].visits)
        # 1. Descend to a node that is new or ends the game, expanding on the way.
        state, index = start, ROOT
        while (index == ROOT or tree[index].visits > 0) and not is_over(state):
            if tree[index].children == 0:
                if used + moveset.MAX_MOVES > len(tree):
                    break
                used = _expand(tree, index, state, used)
            index = _select(tree, index, exploration, luck)
            state = state.play(tree[index].move)
            visited += 1
        # 2. Play on at random.
        result, plies = playout(state, rng.draw(luck, 0))
        visited += plies
        # 3. Credit every node on the way back.
        _back_up(tree, index, 1 - result)
    return used, visited


@portable
def _clear(node: Any, parent: int, move: int) -> None:
    node.visits = node.half_points = node.children = node.tried = 0
    node.parent, node.move = parent, move


@portable
def _expand(tree: Tree, index: int, state: State, used: int) -> int:
    moves = state.legal()
    tree[index].first_child, tree[index].children = used, moveset.size(moves)
    while not moveset.is_empty(moves):
        _clear(tree[used], index, moveset.first(moves))
        moves = moveset.rest(moves)
        used += 1
    return used


@portable
def _select(tree: Tree, index: int, exploration: float, luck: int) -> int:
    """An untried child at random; when there is none, the highest upper confidence bound."""
    node = tree[index]
    first = int(node.first_child)
    if node.tried < node.children:
        fresh = first + int(node.tried)
        other = fresh + rng.below(luck, node.children - node.tried)
        tree[fresh].move, tree[other].move = tree[other].move, tree[fresh].move
        node.tried += 1
        return fresh
    reach = np.float32(exploration * math.sqrt(math.log(node.visits)))
    best, highest = first, np.float32(-1)
    for child in range(first, first + node.children):
        bound = tree[child].mean + reach * tree[child].uncertainty
        best = child if bound > highest else best
        highest = bound if bound > highest else highest
    return best


@portable
def _back_up(tree: Tree, index: int, half_points: int) -> None:
    while True:
        node = tree[index]
        node.visits += 1
        node.half_points += half_points
        share = np.float32(1) / np.float32(node.visits)
        node.mean = np.float32(node.half_points) * np.float32(0.5) * share
        node.uncertainty = np.sqrt(share)
        if index == ROOT:
            return
        index, half_points = node.parent, 2 - half_points
