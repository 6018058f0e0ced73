"""Uniformly random games to the end: one at a time, or many side by side in vector lanes."""

from arena.games import State
from arena.native import moveset, rng
from arena.native.bits import shift_left, shift_right
from arena.native.jit import kernel
from arena.native.memory import load_state, stack_allocator, store_state
from arena.native.portable import portable

# A fixed number, whatever the processor's vector width, so that results are the same everywhere.
LANES = 16
MOST_FIELDS = 8

# The lanes' memory: rows of LANES words, then a row for each field of the state.
_RANDOM, _GAMES_LEFT, _SIGN, _STATE = (row * LANES for row in range(4))
_lane_memory = stack_allocator(_STATE + MOST_FIELDS * LANES)


@portable
def _next_random(bits: int) -> int:
    """Xorshift: unlike `rng.draw` it needs no multiplication, which vector units do slowly."""
    bits ^= shift_left(bits, 13)
    bits ^= shift_right(bits, 7)
    return bits ^ shift_left(bits, 17)


@portable
def playout(state: State, key: int) -> tuple[int, int]:
    """One game's result for the side to move, +1, 0 or -1, and its length."""
    bits, plies = key | 1, 0
    while not state.lost():
        moves = state.legal()
        if moveset.is_empty(moves):
            return 0, plies
        bits = _next_random(bits)
        state = state.play(moveset.nth(moves, rng.below(bits, moveset.size(moves))))
        plies += 1
    return (1 if plies & 1 else -1), plies


@kernel
def one_by_one(state: State, count: int, key: int, move_count: int) -> tuple[int, int]:
    """The total result of `count` games for the side to move, and their total length."""
    total = plies = 0
    for index in range(count):
        result, length = playout(state, rng.draw(key, index))
        total += result
        plies += length
    return total, plies


@kernel
def in_lanes(start: State, count: int, key: int, move_count: int) -> tuple[int, int]:
    """Like `one_by_one`, for an unfinished state of a `branch_free` game.

    Each lane plays its share of the games. The inner loop has no branch, so that the compiler
    can vectorise it: a lane draws any move of the game, and stays put if that one is illegal.
    """
    lanes = _lane_memory()
    for lane in range(LANES):
        lanes[_RANDOM + lane] = rng.draw(key, lane) | 1
        lanes[_GAMES_LEFT + lane] = (count + lane) // LANES
        lanes[_SIGN + lane] = 1  # +1 while the side that started is to move
        store_state(start, lanes, _STATE + lane, LANES)
    total = plies = finished = 0
    while finished < count:
        for lane in range(LANES):
            bits = lanes[_RANDOM + lane] = _next_random(lanes[_RANDOM + lane])
            move, sign = rng.below(bits, move_count & 0x3F), lanes[_SIGN + lane]
            state = load_state(start, lanes, _STATE + lane, LANES)
            played = state.play(move)
            moved = (shift_right(state.legal()[0], move) & 1 != 0) & (lanes[_GAMES_LEFT + lane] > 0)
            won = moved & played.lost()
            over = won | (moved & (played.legal()[0] == 0))
            state = played if moved else state
            store_state(start if over else state, lanes, _STATE + lane, LANES)
            lanes[_SIGN + lane] = 1 if over else -sign if moved else sign
            lanes[_GAMES_LEFT + lane] -= over
            total += sign if won else 0
            plies += moved
            finished += over
    return total, plies
