"""The tree of a Monte Carlo search. A node's children lie side by side in one array."""

import math
from typing import Any

import numpy as np

from arena.games.state import State
from arena.native import moveset, rng
from arena.native.bits import word
from arena.native.jit import portable

ROOT = 0
SPARE_NODES = 128  # a tree with less room than this is full

# Results, in half points. Each node's are for the side that moved into it.
LOSS, DRAW, WIN = range(3)
UNPROVEN = -1

Tree = Any  # records of NODE, by index
NODE = np.dtype(
    [
        ("visits", "i8"),
        ("half_points", "i8"),
        ("mean", "f4"),  # from 0 to 1
        ("uncertainty", "f4"),  # 1 / sqrt(visits)
        ("move", "u2"),
        ("extra_turn", "?"),  # the same side is to move here again
        ("proof", "i1"),
        ("parent", "i4"),
        ("first_child", "i4"),
        ("children", "i4"),
        ("tried", "i4"),  # the first so many children have been visited
        # For RAVE: the parent's simulations in which that side played this move, sooner or later.
        ("all_visits", "f4"),
        ("all_mean", "f4"),
    ],
    align=True,
)


@portable
def clear(node: Any, parent: int, move: int) -> None:
    node.visits = node.half_points = node.first_child = node.children = node.tried = 0
    node.parent, node.move, node.extra_turn, node.proof = parent, move, False, UNPROVEN
    node.mean, node.uncertainty = 0.5, 1
    node.all_mean, node.all_visits = 0.5, 1  # as if from one draw


@portable
def expand(tree: Tree, index: int, state: State, used: int, room: int) -> int:
    """Add a node's children, unless the tree is full. Give the number of nodes now in use."""
    moves = state.legal()
    if used + max(SPARE_NODES, moveset.size(moves)) > room:
        return used
    tree[index].first_child, tree[index].children = used, moveset.size(moves)
    while not moveset.is_empty(moves):
        clear(tree[used], index, moveset.first(moves))
        moves = moveset.rest(moves)
        used += 1
    return used


@portable
def select(tree: Tree, index: int, exploration: float, luck: int) -> int:
    """Pick an untried child at random, or else the one with the highest upper confidence bound."""
    node = tree[index]
    first = int(node.first_child)
    if node.tried < node.children:
        return _try(tree, node, first + node.tried + rng.below(luck, node.children - node.tried))
    reach = np.float32(exploration * math.sqrt(math.log(node.visits)))
    best, highest = first, np.float32(-1)
    for child in range(first, first + node.children):
        bound = tree[child].mean + reach * tree[child].uncertainty
        best = child if bound > highest else best
        highest = bound if bound > highest else highest
    return best


@portable
def select_by_rave(tree: Tree, index: int, exploration: float, rave: float, luck: int) -> int:
    """Do as `select` does, but judge a child with few visits, or none, by all plays of its move.

    The two means count alike after `rave` visits (Gelly and Silver, 2007).
    """
    node = tree[index]
    first, start = int(node.first_child), rng.below(luck, node.children)  # so ties fall at random
    reach = exploration * math.sqrt(math.log(max(node.visits, 1)))
    best, highest = first, -math.inf
    for turn in range(start, start + node.children):
        child = first + turn - (node.children if turn >= node.children else 0)
        own, share = tree[child], math.sqrt(rave / (3 * tree[child].visits + rave))
        bound = share * own.all_mean + (1 - share) * own.mean + reach * own.uncertainty
        if bound > highest and own.proof != LOSS:
            best, highest = child, bound
    return best if best < first + node.tried else _try(tree, node, best)


@portable
def _try(tree: Tree, node: Any, untried: int) -> int:
    """Put a child that has no visits next after those that have, and give its new place."""
    place = int(node.first_child + node.tried)
    one, other = tree[place], tree[untried]
    one.move, other.move = other.move, one.move
    one.all_visits, other.all_visits = other.all_visits, one.all_visits
    one.all_mean, other.all_mean = other.all_mean, one.all_mean
    node.tried += 1
    return place


@portable
def credit(node: Any, result: int) -> None:
    node.visits += 1
    node.half_points += result
    share = np.float32(1) / np.float32(node.visits)
    node.mean = np.float32(node.half_points) * np.float32(0.5) * share
    node.uncertainty = np.sqrt(share)
    if node.proof == LOSS:
        node.mean = -math.inf  # so that it is not selected again


@portable
def credit_all_moves(tree: Tree, node: Any, result: int, players: Any, player: int) -> None:
    """Credit a player's result to each child whose move that player was the first to play."""
    for index in range(node.first_child, node.first_child + node.children):
        child = tree[index]
        if players[child.move] == player:
            child.all_visits += 1
            child.all_mean += (result / WIN - child.all_mean) / child.all_visits


@portable
def proof_by_children(tree: Tree, node: Any) -> int:
    """Give what a node's children prove for its side to move: a win by one, or else by all."""
    best, are_all_proven = LOSS, node.tried == node.children
    for index in range(node.first_child, node.first_child + node.tried):
        best = max(best, tree[index].proof)
        are_all_proven &= tree[index].proof != UNPROVEN
    return best if best == WIN or are_all_proven else UNPROVEN


@portable
def favourite(tree: Tree, index: int) -> int:
    """Pick the child with the best proof, then the most visits, then the most points."""
    best = first = int(tree[index].first_child)
    for child in range(first, first + tree[index].children):
        if _standing(tree[child]) > _standing(tree[best]):
            best = child
    return best


@portable
def _standing(node: Any) -> tuple[int, int, int]:
    return (
        (DRAW if node.proof == UNPROVEN else word(int(node.proof))),
        node.visits,
        node.half_points,
    )
