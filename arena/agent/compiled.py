"""Agents whose whole choice of a move is compiled, so that a game of theirs needs no Python.

Such an agent is one `jit.callback`, `choose(address of the state, address of its TURN)`, which
returns the move. Unless it looks at the state itself, one compilation serves every game.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from arena.games import Game, Position
from arena.games.state import State
from arena.native import moveset
from arena.native.jit import AddressOf, callback, kernel, portable
from arena.native.memory import address_of, call_at, on_stack, record_at, untouched_zeros, words_at
from arena.native.moveset import NO_MOVE

GAMES_A_START = 256  # at most; so a byte can tell them apart
UNLIMITED = 2**62  # a limit that no search reaches, and that leaves room to add to it

Turn = Any  # a record of TURN
TURN = np.dtype(
    [
        # The agent's own: its function, and whatever that reads.
        ("choose", "i8"),
        ("memory", "i8"),
        # The question.
        ("legal", "i8"),  # the address of the moves, ascending, a word each
        ("legal_count", "i8"),
        ("ply", "i8"),
        ("seat", "i8"),  # the state's `seat_to_move`
        ("luck", "i8"),  # as from `Agent.luck`
        ("game", "i8"),  # how many it has played since `Agent.start`
        # The rest of a `Decision`.
        ("nodes", "i8"),
        ("depth", "i8"),
        ("budget_spent", "i8"),
    ]
)


def chooser(function: Callable[..., float], game: Game | None = None) -> int:
    """Compile a `choose`, and give its address. With a game, it reads the state as `state[0]`."""
    return int(callback(function, AddressOf(game.compiled_start) if game else 0, 0).address)


class CompiledAgent(ABC):
    """What an agent type inherits from, too, if compiled code can ask it for its moves."""

    def __init_subclass__(cls) -> None:
        """Take the compiled player from a subclass that chooses its moves otherwise."""
        super().__init_subclass__()
        if "choose" in vars(cls) and "compiled_player" not in vars(cls):
            cls.compiled_player = lambda self: None  # type: ignore[method-assign]

    @abstractmethod
    def compiled_player(self) -> "CompiledPlayer | None":
        """Give it once the agent is prepared, unless its options need Python.

        An agent that is timed is not asked. One `start` then does for many games, with no `finish`.
        """

    def compile_shared_part(self) -> None:  # noqa: B027
        """Do the part of `prepare` that all games share, while another worker does the rest."""


class CompiledPlayer:
    def __init__(self, game: Game, choose: int, memory: np.ndarray[Any, Any]) -> None:
        self._game, self._memory = game, memory
        self._legal = untouched_zeros((len(game.moves),), np.int64)
        turns = np.zeros(1, TURN)
        self.address, self.turn = address_of(turns), turns[0]
        self.turn["choose"] = self._choose = choose
        self.turn["memory"], self.turn["legal"] = address_of(memory), address_of(self._legal)

    def allow_asking(self) -> None:
        """Compile what `ask` needs."""
        self._ask = self._game.kernel(_ask, 0, 0, 0, 0)

    def ask(self, position: Position, luck: int, function: int = 0) -> tuple[Any, ...]:
        """Give a `Decision`'s fields, from `choose` or from another function of its kind."""
        ply = len(position.history)
        return self._ask(position.state, function or self._choose, self.address, ply, luck)


@kernel
def _ask(state: State, choose: int, address: int, ply: int, luck: int) -> tuple[Any, ...]:
    turn = record_at(address, TURN)
    turn.game = 0
    move = take_turn(state, choose, address, ply, luck)
    return move, turn.nodes, turn.depth, turn.budget_spent != 0


@portable
def take_turn(state: State, choose: int, address: int, ply: int, luck: int) -> int:
    """Give the agent's move, or NO_MOVE if it or the rules have failed."""
    turn, moves = record_at(address, TURN), state.legal()
    turn.ply, turn.seat, turn.luck = ply, state.seat_to_move(), luck
    turn.legal_count = moveset.size(moves)
    for place in range(turn.legal_count):
        words_at(turn.legal)[place] = moveset.first(moves)
        moves = moveset.rest(moves)
    return int(call_at(choose, (on_stack(state), address))) if turn.legal_count else NO_MOVE
