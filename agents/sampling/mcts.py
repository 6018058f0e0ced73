"""Monte Carlo tree search: its options, and the steps of a simulation."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from arena.agent import Analysis
from arena.agent.base import Outcome, Traits
from arena.agent.compiled import TURN, UNLIMITED, chooser
from arena.agent.options import Count, Number, SearchOptions, Seconds, context_of
from arena.common.values import or_a_switch
from arena.games import Game, Position
from arena.games.state import is_over, moves_again
from arena.native import rng
from arena.native.bits import word
from arena.native.jit import AddressOf, callback, portable
from arena.native.memory import address_of, call_at, on_stack, record_at, records_at, words_at

from .playouts import Sampler, careful_playout, playout
from .tree import (
    DRAW,
    LOSS,
    NODE,
    ROOT,
    SPARE_NODES,
    UNPROVEN,
    WIN,
    Tree,
    clear,
    credit,
    credit_all_moves,
    expand,
    favourite,
    proof_by_children,
    select,
    select_by_rave,
)

DEFAULT_SIMULATIONS = 1000
_MOST_NODES = 2**23  # 470 MB, touched only as needed; a full tree stops growing and plays on
_USUAL_RAVE = 1000
_EXPLORATION, _EXPLORATION_WITH_RAVE = 1.4, 0.1
_OUTCOMES: dict[int, Outcome] = {LOSS: "loss", DRAW: "draw", WIN: "win"}

MEMORY = np.dtype(
    [
        ("stopped", "?"),
        ("simulations", "i8"),
        ("exploration", "f8"),
        ("tree", "i8"),  # its address
        ("tree_size", "i8"),
        # The techniques, and the address of `rollout` if any of them is on.
        ("decisive", "?"),
        ("solver", "?"),
        ("rave", "f8"),
        ("rollout", "i8"),
        ("plies", "i8"),  # of its last playout
        # For RAVE: the address of who first played each move, and the number of the leaf's side
        # to move. The other side's is one more, and no earlier simulation has used either.
        ("players", "i8"),
        ("player", "i8"),
    ],
    align=True,
)


Rave = Annotated[Number, BeforeValidator(lambda value: or_a_switch(value, _USUAL_RAVE))]


class MctsOptions(SearchOptions):
    time: Seconds | None = Field(None, description="Seconds a move")
    simulations: Count | None = Field(
        None, description=f"Simulations a move. Default: {DEFAULT_SIMULATIONS} without a time"
    )
    playout: Literal["random", "decisive"] = Field(
        "random", description="random, or decisive, which takes a win and avoids a loss in one move"
    )
    solver: bool = Field(False, description="Prove wins and losses in the tree (MCTS-Solver)")
    rave: Annotated[Rave, Field(ge=0, le=1e12)] = Field(
        0, description=f"RAVE's equivalence parameter, in visits; true is {_USUAL_RAVE}"
    )
    exploration: Annotated[Number, Field(ge=0, le=1e6)] | None = Field(
        None,
        description="UCT's constant, for results from 0 to 1. "
        f"Default: {_EXPLORATION}, or {_EXPLORATION_WITH_RAVE} with rave",
    )

    @field_validator("exploration")
    @classmethod
    def _usual_as_none(cls, value: float, info: ValidationInfo) -> float | None:
        return None if value == _usual_exploration(info.data.get("rave")) else value

    @field_validator("simulations")
    @classmethod
    def _default_as_none(cls, count: int, info: ValidationInfo) -> int | None:
        is_timed = info.data.get("time") or context_of(info).on_a_clock
        return None if count == DEFAULT_SIMULATIONS and not is_timed else count

    def effective(self, game: Game) -> dict[str, Any]:
        count = self.simulations or (None if self.time or self.on_a_clock else DEFAULT_SIMULATIONS)
        reach = _usual_exploration(self.rave) if self.exploration is None else self.exploration
        return super().effective(game) | {"simulations": count, "exploration": reach}


def _usual_exploration(rave: float | None) -> float:
    return _EXPLORATION_WITH_RAVE if rave else _EXPLORATION


class Mcts(Sampler[MctsOptions]):
    """UCT with random playouts: plays the move that it visited most."""

    options_model = MctsOptions

    def __init__(self, game: Game, options: MctsOptions) -> None:
        super().__init__(game, options)
        self._own_time = options.time
        thinking_time = None if options.simulations else options.time
        self.traits = Traits("compiled", options.time is not None, thinking_time)

    def prepare(self) -> None:
        options, effective = self.options, self.options.effective(self.game)
        simulations = effective["simulations"] or UNLIMITED
        size = min(_MOST_NODES, (simulations + 1) * len(self.game.moves) + 2 * SPARE_NODES)
        self._play_with(chooser(choose, self.game), MEMORY)
        memory, self._players = self._memory, np.zeros(len(self.game.moves), np.int64)
        memory["simulations"], memory["tree_size"] = simulations, size
        memory["exploration"], memory["rave"] = effective["exploration"], options.rave
        memory["decisive"], memory["solver"] = options.playout == "decisive", options.solver
        memory["players"] = address_of(self._players)
        if memory["decisive"] or options.solver or options.rave:
            state = AddressOf(self.game.compiled_start)
            memory["rollout"] = callback(rollout, state, 0, 0, 0).address
        self._make_room()

    def start(self, seed: int, seat: int) -> None:
        super().start(seed, seat)
        if not len(self._tree):
            self._make_room()

    def rest(self) -> None:
        self._tree = np.empty(0, NODE).view(np.recarray)

    def _make_room(self) -> None:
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
            result=_OUTCOMES.get(WIN - root.proof),
            nodes=nodes,
            moves=moves if all_moves else None,
            pv=position.texts_of(int(tree[index].move) for index in line[1:]),
        )


def _score(node: Any) -> float | None:
    """Give a node's mean result, from -1 to 1, or its proven one."""
    if not node.visits:
        return None
    points = node.half_points / node.visits if node.proof == UNPROVEN else node.proof
    return round(float(points - DRAW), 6)


def choose(start: Any, turn_address: int) -> float:
    """Choose the agent's move. `arena.agent.compiled` describes the arguments."""
    turn = record_at(turn_address, TURN)
    memory = record_at(turn.memory, MEMORY)
    tree = records_at(memory.tree, NODE)
    clear(tree[ROOT], ROOT, 0)
    used = visited = 1
    for count in range(memory.simulations):
        luck = rng.draw(turn.luck, count)
        # 1. Descend to a node that is new or whose result is known, expanding on the way.
        state, index = start[0], ROOT
        while (index == ROOT or tree[index].visits > 0) and not is_over(state):
            if tree[index].children == 0 and tree[index].proof == UNPROVEN:
                used = expand(tree, index, state, used, memory.tree_size)
            if tree[index].children == 0 or tree[index].proof != UNPROVEN:
                break
            # Even with RAVE, each of the root's moves is tried once: it may win on the spot.
            if memory.rave and tree[ROOT].tried == tree[ROOT].children:
                index = select_by_rave(tree, index, memory.exploration, memory.rave, luck)
            else:
                index = select(tree, index, memory.exploration, luck)
            child = state.play(word(tree[index].move))
            state, tree[index].extra_turn = child, moves_again(state, child)
            visited += 1
        # 2. Play on from there.
        if memory.rollout:
            result = int(call_at(memory.rollout, (on_stack(state), turn.memory, word(index), luck)))
            visited += memory.plies
        else:
            result, plies = playout(state, rng.draw(luck, 0))
            visited += plies
        # 3. Credit every node on the way back.
        _back_up(tree, index, DRAW + result, memory)
        if memory.stopped or tree[ROOT].proof != UNPROVEN:
            break
    turn.nodes = visited
    return float(tree[favourite(tree, ROOT)].move)


def rollout(state_at: Any, memory_address: int, index: int, luck: int) -> float:
    """Give a leaf's result for its side to move, as the options ask. Only they need it compiled."""
    state, memory = state_at[0], record_at(memory_address, MEMORY)
    node = records_at(memory.tree, NODE)[index]
    memory.player, memory.plies = memory.player + 2, 0
    # A decisive playout would take a win here, so the tree must not try other moves.
    looks = (memory.solver or memory.decisive) and node.proof == UNPROVEN
    if looks and (is_over(state) or state.can_win_in_one()):
        result = LOSS if state.lost() else DRAW if is_over(state) else WIN
        node.proof = _turned(node, WIN if state.mover_has_won() else result)
    if node.proof != UNPROVEN:
        return _turned(node, word(node.proof)) - DRAW
    players, key = words_at(memory.players), rng.draw(luck, 0)
    result, memory.plies = careful_playout(state, key, memory.decisive, players, memory.player)
    return result


@portable
def _back_up(tree: Tree, index: int, result: int, memory: Any) -> None:
    """Credit a node and its ancestors with a result, given for the side to move at that node."""
    player, has_news = memory.player, False
    while True:
        node = tree[index]
        if memory.rave:
            credit_all_moves(tree, node, result, words_at(memory.players), player)
        if has_news:
            proof = proof_by_children(tree, node)
            node.proof = UNPROVEN if proof == UNPROVEN else _turned(node, proof)
        result = _turned(node, result)
        credit(node, result)
        if index == ROOT:
            return
        if memory.rave:
            player ^= not node.extra_turn
            words_at(memory.players)[node.move] = player
        index, has_news = node.parent, memory.solver and node.proof != UNPROVEN


@portable
def _turned(node: Any, result: int) -> int:
    """Turn a result for a node's side to move into one for the side that moved there, or back."""
    return result if node.extra_turn else WIN - result
