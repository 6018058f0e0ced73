"""Kalah, the usual Mancala: every hole's count of seeds, side by side in one `wide` integer.

Holes are numbered in sowing order, from the mover's first pit. With six pits a side:

            12  11  10   9   8   7
    13                                   6      the waiter's store, and the mover's
             0   1   2   3   4   5

The board has two rows, each with its store at the end that it sows towards.
"""

from typing import NamedTuple

from ..native.bits import word
from ..native.moveset import MoveSet, size
from ..native.wide import Wide
from .family import Family, Option, numbers
from .game import Game
from .state import EMPTY, MOVER, WAITER


def _build(pits: int, seeds: int) -> Game:
    total, side = 2 * pits * seeds, pits + 1
    own_store, other_store = pits, 2 * pits + 1
    hole_bits = total.bit_length()
    side_bits, full_hole = side * hole_bits, (1 << hole_bits) - 1

    one = Wide(1, 2 * side_bits)
    own_pits = Wide((1 << (pits * hole_bits)) - 1, 2 * side_bits)
    one_side = sum(seeds << (pit * hole_bits) for pit in range(pits))
    at_the_start = Wide(one_side | one_side << side_bits, 2 * side_bits)

    class Kalah(NamedTuple):
        holes: int = at_the_start
        seat: int = 1

        def seeds_in(self, hole: int) -> int:
            return word(self.holes >> (hole * hole_bits)) & full_hole

        def with_more(self, hole: int, count: int) -> "Kalah":
            wide_count = (one & 0) + count
            return Kalah(self.holes + (wide_count << (hole * hole_bits)), self.seat)

        def gathered(self, hole: int, store: int) -> "Kalah":
            count = self.seeds_in(hole)
            return self.with_more(hole, -count).with_more(store, count)

        def turned(self) -> "Kalah":
            """The same board, with the other side to move."""
            own = self.holes & ((one << side_bits) - 1)
            return Kalah((self.holes >> side_bits) | (own << side_bits), 3 - self.seat)

        def legal(self) -> MoveSet:
            moves = 0
            for pit in range(pits):
                moves |= (self.seeds_in(pit) != 0) << pit
            return moves, 0

        def play(self, move: int) -> "Kalah":
            # 1. Sow, in every hole but the other side's store.
            state, hole = self.with_more(move, -self.seeds_in(move)), move
            for _ in range(self.seeds_in(move)):
                hole = 0 if hole + 1 == other_store else hole + 1
                state = state.with_more(hole, 1)
            # 2. A last seed in an own empty pit captures the seeds opposite.
            opposite = 2 * pits - hole
            if hole < pits and state.seeds_in(hole) == 1 and state.seeds_in(opposite) > 0:
                state = state.gathered(hole, own_store).gathered(opposite, own_store)
            # 3. Once either side is empty, each keeps what it has.
            if state.is_out_of_moves() or state.turned().is_out_of_moves():
                for pit in range(pits):
                    state = state.gathered(pit, own_store).gathered(side + pit, other_store)
            return state if hole == own_store else state.turned()

        def is_out_of_moves(self) -> bool:
            return self.holes & own_pits == 0

        def lost(self) -> bool:
            return self.is_out_of_moves() and 2 * self.seeds_in(own_store) < total

        def mover_has_won(self) -> bool:
            return self.is_out_of_moves() and 2 * self.seeds_in(own_store) > total

        def seat_to_move(self) -> int:
            return self.seat

        def cell(self, row: int, column: int) -> int:
            """With the mover's pits at the bottom."""
            if row == 1:
                return self.seeds_in(column - 1) if column > 0 else 0
            return self.seeds_in(other_store - column) if column < side else 0

        def cell_for_waiter(self, row: int, column: int) -> int:
            return self.turned().cell(row, column)

        def move_counts(self) -> tuple[int, int]:
            return size(self.legal()), size(self.turned().legal())

        def pits(self) -> int:
            return pits

    def owner_at(state: Kalah, row: int, column: int) -> int:
        if column == (0 if row == 1 else side):
            return EMPTY
        return MOVER if state.seat == 2 - row else WAITER

    def move_at(row: int, column: int) -> int | None:
        return None if column in (0, side) else column - 1 if row == 1 else pits - column

    return Game(
        name="kalah",
        title="Kalah" if (pits, seeds) == (6, 4) else f"Kalah with {pits} pits of {seeds}",
        start=Kalah(),
        moves=tuple(range(1, pits + 1)),
        notation=f"one of the mover's pits, from 1 to {pits} in sowing order",
        shape=(2, pits + 2),
        move_at=move_at,
        # Until the next seed reaches a store, each move brings a seed nearer to one.
        max_plies=total * total * pits,
        pieces="numbers",
        owner_at=owner_at,
        column_labels=("", *numbers(pits), ""),
        top_labels=("", *numbers(pits)[::-1], ""),
        why_illegal="is empty",
    )


KALAH = Family(
    "kalah",
    _build,
    {"pits": Option(6, range(1, 13)), "seeds": Option(4, range(1, 25))},
    aliases=("mancala",),
)
