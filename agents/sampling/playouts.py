"""What the sampling agents share: their base class, and random games to the end."""

from typing import Any

import numpy as np

from arena.agent import Agent, Decision
from arena.agent.base import OptionsT, Traits
from arena.agent.compiled import CompiledAgent, CompiledPlayer
from arena.common.alarm import Alarm
from arena.games import Position
from arena.games.state import State, is_decided, is_over, moves_again, result_of_move
from arena.native import moveset, rng
from arena.native.bits import add, multiply, shift_right
from arena.native.jit import portable
from arena.native.memory import Pointer, blend, load_state, stack_words, store_state, words_at
from arena.native.moveset import NO_MOVE

# A fixed number, whatever the processor's vector width, so that results are the same everywhere.
LANES = 16
MOST_FIELDS = 8
_LOW_HALF = 0xFFFF_FFFF
_MULTIPLIER = 4_294_883_355  # gives multiply-with-carry a period of about 2**63

# The lanes' memory: rows of LANES words, then a row for each field of the state.
_RANDOM, _GAMES_LEFT, _SIGN, _MOVES, _STATE = (row * LANES for row in range(5))
_LANE_WORDS = _STATE + MOST_FIELDS * LANES


class Sampler(Agent[OptionsT], CompiledAgent):
    """An agent whose choice is compiled, and which another thread can cut short."""

    randomness = "seeded"
    traits = Traits("compiled")
    _own_time: float | None = None

    def _play_with(self, choose: int, layout: np.dtype[Any]) -> None:
        """Use a `chooser` that reads a record of this layout, and ends once it says `stopped`."""
        memory = np.zeros(1, layout)
        self._memory = memory[0]
        self._player = CompiledPlayer(self.game, choose, memory)
        self._player.allow_asking()

    def compiled_player(self) -> CompiledPlayer:
        self._memory["stopped"] = False
        return self._player

    def interrupt(self) -> None:
        self._memory["stopped"] = True

    def choose(self, position: Position, time_limit: float | None) -> Decision:
        self._memory["stopped"] = False
        with Alarm(self.seconds_to_think(position, self._own_time, time_limit), self.interrupt):
            return Decision(*self._player.ask(position, self.luck(position)))


@portable
def _next_random(bits: int) -> int:
    """Step by multiply-with-carry: three vector instructions, where `rng.draw` takes twenty."""
    return add(multiply(bits & _LOW_HALF, _MULTIPLIER), shift_right(bits, 32))


@portable
def _random_start(key: int) -> int:
    return shift_right(key, 1) | 1  # neither of the generator's two fixed points


@portable
def playout(state: State, key: int) -> tuple[int, int]:
    """Play one game. Give its result for the side to move (+1, 0 or -1) and its length."""
    bits, plies, sign = _random_start(key), 0, 1  # the sign is +1 while that side is to move
    while not is_decided(state):
        bits = _next_random(bits)
        move = state.move_at_random(bits)
        if move == NO_MOVE:
            return 0, plies
        child = state.play(move)
        state, sign = child, sign if moves_again(state, child) else -sign
        plies += 1
    return (-sign if state.lost() else sign), plies


@portable
def careful_playout(
    state: State, key: int, decisive: bool, players: Pointer, player: int
) -> tuple[int, int]:
    """Do as `playout` does, and note in `players` who was first to play each move.

    The side to move is `player`, and the other is one more. If `decisive`, each takes a win in one
    move, and otherwise picks among the moves that allow the other none.
    """
    bits, plies, sign = _random_start(key), 0, 1
    while not is_over(state):
        if decisive and state.can_win_in_one():
            return sign, plies + 1
        moves = state.legal()
        while True:
            bits = _next_random(bits)
            move = moveset.nth(moves, rng.low_below(bits, moveset.size(moves)))
            child, moves = state.play(move), moveset.without(moves, move)
            if not decisive or moveset.is_empty(moves) or not _loses_at_once(state, child):
                break
        if players[move] < player:
            players[move] = player + (sign < 0)
        state, sign = child, sign if moves_again(state, child) else -sign
        plies += 1
    return (-sign if state.lost() else sign if state.mover_has_won() else 0), plies


@portable
def _loses_at_once(state: State, child: State) -> bool:
    if is_over(child):
        return result_of_move(state, child) < 0
    return not moves_again(state, child) and child.can_win_in_one()


def one_by_one(state: Any, move: int, count: int, key: int, move_count: int, total: int) -> float:
    """Play `count` games from `state[0]` that begin with `move`, and give their total plies.

    Their results, for the side that plays `move`, are added to the word at the address `total`.
    """
    start, key = state[0].play(move), rng.draw(key, move)
    sign, plies = 1 if moves_again(state[0], start) else -1, count
    for index in range(count):
        result, length = playout(start, rng.draw(key, index))
        words_at(total)[0] += sign * result
        plies += length
    return plies


def in_lanes(state: Any, move: int, count: int, key: int, move_count: int, total: int) -> float:
    """Do as `one_by_one` does, but side by side in vector lanes. The game is `branch_free`."""
    start = state[0].play(move)
    if is_over(start):
        words_at(total)[0] += count * result_of_move(state[0], start)
        return count
    result, plies = _lanes(start, count, rng.draw(key, move), move_count)
    words_at(total)[0] += result if moves_again(state[0], start) else -result
    return count + plies


@portable
def _lanes(start: State, count: int, key: int, move_count: int) -> tuple[int, int]:
    """Play `count` games. Give their total result for the side to move, and their total plies.

    Each lane plays its share of the games. The inner loop has no branch, so that the compiler
    can vectorise it: a lane draws any move of the game, and stays put if that one is illegal.
    """
    lanes, start_moves = stack_words(_LANE_WORDS), start.legal()[0]
    for lane in range(LANES):
        lanes[_RANDOM + lane] = _random_start(rng.draw(key, lane))
        lanes[_GAMES_LEFT + lane] = (count + lane) // LANES
        lanes[_SIGN + lane] = 1  # +1 while the side that started is to move
        lanes[_MOVES + lane] = start_moves
        store_state(start, lanes, _STATE + lane, LANES)
    # All ones, but the compiler cannot tell. If it could, it would turn the masks below into
    # masked stores, which are several times slower on AMD processors.
    yes = ~(move_count >> 32)
    total = plies = finished = 0
    while finished < count:
        for lane in range(LANES):
            bits = lanes[_RANDOM + lane] = _next_random(lanes[_RANDOM + lane])
            move = rng.low_below(bits, move_count)
            state = load_state(start, lanes, _STATE + lane, LANES)
            played = state.play(move)
            moves, replies = lanes[_MOVES + lane], played.legal()[0]
            # Conditions are masks here: all ones for yes, and 0 for no.
            moved = yes & -(shift_right(moves, move) & 1) & -(lanes[_GAMES_LEFT + lane] > 0)
            lost, won = moved & -played.lost(), moved & -played.mover_has_won()
            over = lost | won | (moved & -(replies == 0))
            sign = lanes[_SIGN + lane]
            next_sign = _either(-moves_again(state, played), sign, -sign)
            store_state(
                blend(over, start, blend(moved, played, state)), lanes, _STATE + lane, LANES
            )
            lanes[_MOVES + lane] = _either(over, start_moves, _either(moved, replies, moves))
            lanes[_SIGN + lane] = _either(over, 1, _either(moved, next_sign, sign))
            lanes[_GAMES_LEFT + lane] += over
            total += (-next_sign & lost) + (next_sign & won)
            plies -= moved
            finished -= over
    return total, plies


@portable
def _either(mask: int, yes: int, no: int) -> int:
    return no ^ ((yes ^ no) & mask)
