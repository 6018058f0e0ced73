"""Wide integers give compiled what Python's own give."""

import random
from typing import NamedTuple

import pytest

from arena.native import moveset
from arena.native.bits import lowest_bit, word
from arena.native.jit import kernel, portable, specialised
from arena.native.wide import Wide, highest_bit, popcount

SIZE = 361
ALL = Wide((1 << SIZE) - 1, SIZE)


@portable
class Pair(NamedTuple):
    a: int = ALL
    b: int = ALL


def mixed(pair, places):
    a, b = pair
    total = 0
    total |= ((a << places) & ALL) ^ (b >> places) ^ ((a - b) & ALL) ^ ((a + b) & ~b & ALL)
    total ^= ((a >> 10) * places) & ALL
    return popcount(total), lowest_bit(a), word(total >> places), a < b, not a & b


def shifted(pair, places):
    """With a negative number too, whose sign must be copied in."""
    up, down = pair.a << places, ~pair.a >> places
    return word(up), word(down), popcount(up & pair.b), popcount(down & pair.b), highest_bit(pair.a)


def nth_move(pair, index):
    return moveset.nth(pair.a, index)


def test_operators_agree_with_python():
    compiled, chance = specialised(kernel(mixed), Pair(), 0), random.Random(0)
    for _ in range(500):
        pair = Pair(*(chance.getrandbits(chance.randrange(1, SIZE)) + 1 for _ in range(2)))
        places = chance.randrange(SIZE)
        assert compiled(pair, places) == mixed(pair, places)


@pytest.mark.parametrize("size", [100, 225, 256, 400])
def test_shifts_agree_with_python_at_every_distance(size):
    @portable
    class Sized(NamedTuple):
        a: int = Wide(0, size)
        b: int = Wide(0, size)

    compiled, chance = specialised(kernel(shifted), Sized(), 0), random.Random(0)
    for places in range(size):
        pair = Sized(chance.getrandbits(size) | 1, chance.getrandbits(size))
        assert compiled(pair, places) == shifted(pair, places)


def test_every_move_of_a_wide_set_can_be_drawn():
    compiled, chance = specialised(kernel(nth_move), Pair(), 0), random.Random(0)
    for count in (1, 5, 200, SIZE):
        moves = sorted(chance.sample(range(SIZE), count))
        pair = Pair(sum(1 << move for move in moves), 0)
        assert [compiled(pair, index) for index in range(count)] == moves
