"""Monte Carlo tree search. A node's children lie side by side in one array."""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from arena.agent import Analysis
from arena.agent.base import Traits
from arena.agent.compiled import TURN, chooser
from arena.agent.options import Count, Number, SearchOptions, Seconds, context_of
from arena.games import Game, Position
from arena.games.state import State, is_over, moves_again
from arena.native import moveset, rng
from arena.native.bits import word
from arena.native.jit import portable
from arena.native.memory import address_of, record_at, records_at

from .playouts import Sampler, playout

DEFAULT_SIMULATIONS = 1000
_MOST_NODES = 2**23  # 400 MB, touched only as needed; a full tree stops growing and plays on
_ENDLESS = 2**62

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


class MctsOptions(SearchOptions):
    time: Seconds | None = Field(None, description="Seconds a move")
    simulations: Count | None = Field(
        None, description=f"Simulations a move. Default: {DEFAULT_SIMULATIONS} without a time"
    )
    exploration: Annotated[Number, Field(ge=0, le=1e6)] = Field(
        1.4, description="UCT's constant, for results from 0 to 1"
    )

    @field_validator("simulations")
    @classmethod
    def _default_as_none(cls, count: int, info: ValidationInfo) -> int | None:
        is_timed = info.data.get("time") or context_of(info).on_a_clock
        return None if count == DEFAULT_SIMULATIONS and not is_timed else count

    def effective(self, game: Game) -> dict[str, Any]:
        count = self.simulations or (None if self.time or self.on_a_clock else DEFAULT_SIMULATIONS)
        return super().effective(game) | {"simulations": count}


class Mcts(Sampler[MctsOptions]):
    """UCT with random playouts: plays the move that it visited most."""

    options_model = MctsOptions

    def __init__(self, game: Game, options: MctsOptions) -> None:
        super().__init__(game, options)
        self._own_time = options.time
        thinking_time = None if options.simulations else options.time
        self.traits = Traits("compiled", options.time is not None, thinking_time)

    def prepare(self) -> None:
        simulations = self.options.effective(self.game)["simulations"] or _ENDLESS
        size = min(_MOST_NODES, (simulations + 1) * len(self.game.moves) + 2 * SPARE_NODES)
        self._play_with(chooser(choose, self.game), MEMORY)
        self._memory["simulations"], self._memory["tree_size"] = simulations, size
        self._memory["exploration"] = self.options.exploration
        self.rest()

    def rest(self) -> None:
        # A new tree takes no memory until it is written to.
        self._tree = np.empty(self._memory["tree_size"], NODE).view(np.recarray)
        self._memory["tree"] = address_of(self._tree)

    def analyse(self, position: Position, all_moves: bool) -> Analysis:
        nodes, tree = self.choose(position, None).nodes, self._tree
        line, root = [ROOT], tree[ROOT]
        while tree[line[-1]].tried:
            line.append(favourite(tree, line[-1]))
        scores = {child.move: _score(child) for child in tree[root.first_child :][: root.tried]}
        moves = {position.text_of(move): scores.get(move) for move in position.legal}
        return Analysis(
            position=str(position),
            move=position.text_of(tree[line[1]].move),
            score=_score(tree[line[1]]),
            nodes=nodes,
            moves=moves if all_moves else None,
            pv=position.texts_of(int(tree[index].move) for index in line[1:]),
        )


def _score(node: Any) -> float:
    """Give a node's mean result, from -1 to 1."""
    return round(float(node.half_points / node.visits - 1), 6)


def choose(start: Any, turn_address: int) -> float:
    """Choose the agent's move. `arena.agent.compiled` describes the arguments."""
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
    """Pick the child with the most visits, and among those the most points."""
    best = first = int(tree[index].first_child)
    for child in range(first, first + tree[index].tried):
        node, leader = tree[child], tree[best]
        if (node.visits, node.half_points) > (leader.visits, leader.half_points):
            best = child
    return best


@portable
def _clear(node: Any, parent: int, move: int) -> None:
    node.visits = node.half_points = node.first_child = node.children = node.tried = 0
    node.parent, node.move, node.extra_turn = parent, move, False


@portable
def _expand(tree: Tree, index: int, state: State, used: int, room: int) -> int:
    """Add a node's children, unless the tree is full. Give the number of nodes now in use."""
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
    """Pick an untried child at random, or else the one with the highest upper confidence bound."""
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
    """Credit a node and its ancestors with a result, given for the side to move at that node."""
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
