"""Wide integers give compiled what Python's own give."""

import random
from typing import NamedTuple

from arena.native import moveset
from arena.native.bits import lowest_bit, word
from arena.native.jit import kernel, portable, specialised
from arena.native.wide import Wide, popcount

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


def nth_move(pair, index):
    return moveset.nth(pair.a, index)


def test_operators_agree_with_python():
    compiled, chance = specialised(kernel(mixed), Pair(), 0), random.Random(0)
    for _ in range(500):
        pair = Pair(*(chance.getrandbits(chance.randrange(1, SIZE)) + 1 for _ in range(2)))
        places = chance.randrange(SIZE)
        assert compiled(pair, places) == mixed(pair, places)


def test_every_move_of_a_wide_set_can_be_drawn():
    compiled, chance = specialised(kernel(nth_move), Pair(), 0), random.Random(0)
    for count in (1, 5, 200, SIZE):
        moves = sorted(chance.sample(range(SIZE), count))
        pair = Pair(sum(1 << move for move in moves), 0)
        assert [compiled(pair, index) for index in range(count)] == moves
