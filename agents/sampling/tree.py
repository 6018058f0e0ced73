"""The compiled search of UCT. A node's children lie side by side in one array."""

import math
from typing import Any

import numpy as np

from arena.agent.compiled import TURN
from arena.games.state import State, is_over, moves_again
from arena.native import moveset, rng
from arena.native.bits import word
from arena.native.jit import portable
from arena.native.memory import record_at, records_at

from .playouts import playout

ROOT = 0
SPARE_NODES = 128  # a tree with less room than this is full
Tree = Any  # records of NODE, by index
NODE = np.dtype(
    [
        ("visits", "i8"),
        ("half_points", "i8"),  # won by the side that moved into this node
        ("mean", "f4"),  # from 0 to 1
        ("uncertainty", "f4"),  # 1 / sqrt(visits)
        ("move", "u2"),
        ("extra_turn", "?"),  # that side is to move here again
        ("parent", "i4"),
        ("first_child", "i4"),
        ("children", "i4"),
        ("tried", "i4"),  # the first so many children have been visited
    ],
    align=True,
)
MEMORY = np.dtype(
    [
        ("stopped", "?"),
        ("simulations", "i8"),
        ("exploration", "f8"),
        ("tree", "i8"),  # its address
        ("tree_size", "i8"),
    ]
)


def choose(start: Any, turn_address: int) -> float:
    """The agent's `choose`, in the sense of `arena.agent.compiled`."""
    turn = record_at(turn_address, TURN)
    memory = record_at(turn.memory, MEMORY)
    tree = records_at(memory.tree, NODE)
    _clear(tree[ROOT], ROOT, 0)
    used = visited = 1
    for count in range(memory.simulations):
        luck = rng.draw(turn.luck, count)
        # 1. Descend to a node that is new or ends the game, expanding on the way.
        state, index = start[0], ROOT
        while (index == ROOT or tree[index].visits > 0) and not is_over(state):
            if tree[index].children == 0:
                used = _expand(tree, index, state, used, memory.tree_size)
                if tree[index].children == 0:
                    break
            index = _select(tree, index, memory.exploration, luck)
            child = state.play(word(tree[index].move))
            state, tree[index].extra_turn = child, moves_again(state, child)
            visited += 1
        # 2. Play on at random.
        result, plies = playout(state, rng.draw(luck, 0))
        visited += plies
        # 3. Credit every node on the way back.
        _back_up(tree, index, 1 + result)
        if memory.stopped:
            break
    turn.nodes = visited
    return float(tree[favourite(tree, ROOT)].move)


@portable
def favourite(tree: Tree, index: int) -> int:
    """The child with the most visits, and then the most points."""
    best = first = int(tree[index].first_child)
    for child in range(first, first + tree[index].tried):
        if (tree[child].visits, tree[child].half_points) > (
            tree[best].visits,
            tree[best].half_points,
        ):
            best = child
    return best


@portable
def _clear(node: Any, parent: int, move: int) -> None:
    node.visits = node.half_points = node.first_child = node.children = node.tried = 0
    node.parent, node.move, node.extra_turn = parent, move, False


@portable
def _expand(tree: Tree, index: int, state: State, used: int, room: int) -> int:
    """Gives the nodes now used: no more than before, if the tree is full."""
    moves = state.legal()
    if used + max(SPARE_NODES, moveset.size(moves)) > room:
        return used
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
    """`half_points` are those of the side to move at this node."""
    while True:
        node = tree[index]
        half_points = half_points if node.extra_turn else 2 - half_points
        node.visits += 1
        node.half_points += half_points
        share = np.float32(1) / np.float32(node.visits)
        node.mean = np.float32(node.half_points) * np.float32(0.5) * share
        node.uncertainty = np.sqrt(share)
        if index == ROOT:
            return
        index = node.parent
