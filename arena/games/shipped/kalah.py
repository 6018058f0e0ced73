"""Kalah, the usual Mancala: each side's counts of seeds, side by side in one `wide` integer.

Holes are numbered in sowing order, from the mover's first pit. With six pits a side:

            12  11  10   9   8   7
    13                                   6      the waiter's store, and the mover's
             0   1   2   3   4   5

Hole 0 is in the lowest bits of the mover's integer, and hole 7 in those of the waiter's.
The board has two rows, each with its store at the end that it sows towards.
"""

from typing import NamedTuple

import numpy as np

from arena.common.text import plural
from arena.games.family import Family, GameOption, numbers
from arena.games.game import Game
from arena.games.state import EMPTY, MOVER, WAITER, Cells
from arena.native.bits import word
from arena.native.jit import portable
from arena.native.moveset import MoveSet, size
from arena.native.wide import Wide

_FRACTION_BITS = 16  # vector instructions cannot divide, so laps are counted in fixed point
_TURN_WORTH = 8  # in quarters of a seed
_AFTER_THE_TITLE = {"opposite": "", "always": " (empty captures)", "never": " (no captures)"}


def _build(pits: int, seeds: int, capture: str) -> Game:
    total, side = 2 * pits * seeds, pits + 1
    store, other_store = pits, 2 * pits + 1
    laps_a_hole = (1 << _FRACTION_BITS) // other_store + 1
    hole_bits = total.bit_length()
    side_bits, full_hole = side * hole_bits, (1 << hole_bits) - 1
    places = range(0, side_bits, hole_bits)
    # The seeds that must lie opposite for a capture. No hole has room for more than `full_hole`.
    fewest_captured = {"opposite": 1, "always": 0, "never": full_hole + 1}[capture]

    one = Wide(1, side_bits)
    all_pits = Wide((1 << (pits * hole_bits)) - 1, side_bits)
    one_in_each = Wide(sum(1 << (hole * hole_bits) for hole in range(side)), side_bits)
    at_the_start = Wide(seeds * one_in_each & all_pits, side_bits)

    @portable
    def count_in(holes: int, hole: int) -> int:
        return word(holes >> (hole * hole_bits)) & full_hole

    @portable
    def heap(count: int, hole: int) -> int:
        return (one * count) << (hole * hole_bits)

    @portable
    def one_in_the_first(holes: int) -> int:
        return one_in_each & (heap(1, holes) - 1)

    @portable
    def all_in_the_store(holes: int) -> int:
        return (holes * one_in_each) & heap(full_hole, store)  # the product adds them up there

    class Kalah(NamedTuple):
        mover: int = at_the_start
        waiter: int = at_the_start
        seat: int = 1

        def seeds_in(self, hole: int) -> int:
            return count_in(self.mover, hole) if hole < side else count_in(self.waiter, hole - side)

        def turned(self) -> "Kalah":
            """Give the same board with the other side to move."""
            return Kalah(self.waiter, self.mover, 3 - self.seat)

        def legal(self) -> MoveSet:
            moves = 0
            for pit in range(pits):
                moves |= (count_in(self.mover, pit) != 0) << pit
            return moves, 0

        def play(self, move: int) -> "Kalah":
            # 1. Sow, in every hole but the other side's store: as if from hole 0 to the last one,
            # less the holes up to this pit.
            count = count_in(self.mover, move)
            laps = (move + count) * laps_a_hole >> _FRACTION_BITS
            last = move + count - laps * other_store
            own = self.mover + laps * one_in_each + one_in_the_first(min(last + 1, side))
            own -= one_in_the_first(move + 1) + heap(count, move)
            other = self.waiter + laps * one_in_the_first(pits)
            other += one_in_the_first(max(last + 1 - side, 0))
            # 2. A last seed in an own empty pit captures the seeds opposite, if they are enough.
            pit = min(last, pits - 1)
            opposite = count_in(other, pits - 1 - pit)
            is_alone = (last < pits) & (count_in(own, pit) == 1)
            captures = int(is_alone & (opposite >= fewest_captured))
            own += captures * (heap(opposite + 1, store) - heap(1, pit))
            other -= captures * heap(opposite, pits - 1 - pit)
            # 3. Once either side is empty, each keeps what it has.
            if own & all_pits == 0 or other & all_pits == 0:
                own, other = all_in_the_store(own), all_in_the_store(other)
            state = Kalah(own, other, self.seat)
            return state if last == store else state.turned()

        def is_out_of_moves(self) -> bool:
            return self.mover & all_pits == 0

        def lost(self) -> bool:
            return self.is_out_of_moves() and 2 * count_in(self.mover, store) < total

        def mover_has_won(self) -> bool:
            return self.is_out_of_moves() and 2 * count_in(self.mover, store) > total

        def seat_to_move(self) -> int:
            return self.seat

        def cell(self, row: int, column: int) -> int:
            """Count the seeds in a cell, as seen with the mover's pits at the bottom."""
            if row == 1:
                return self.seeds_in(column - 1) if column > 0 else 0
            return self.seeds_in(other_store - column) if column < side else 0

        def cell_for_waiter(self, row: int, column: int) -> int:
            return self.turned().cell(row, column)

        def cells_as_array(self, seat: int) -> Cells:
            bottom, top = (self.mover, self.waiter) if seat == 1 else (self.waiter, self.mover)
            upper = [top >> place & full_hole for place in reversed(places)]
            return np.array([[*upper, 0], [0, *[bottom >> place & full_hole for place in places]]])

        def move_counts(self) -> tuple[int, int]:
            return size(self.legal()), size(self.turned().legal())

        def result_for_proof(self) -> int:
            ours, theirs = count_in(self.mover, store), count_in(self.waiter, store)
            return int(2 * ours > total) - int(2 * theirs > total)

        def prospects_for_proof(self) -> int:
            lead = count_in(self.mover, store) - count_in(self.waiter, store)
            return 4 * lead + _TURN_WORTH + size(self.legal())

        def pits(self) -> int:
            return pits

    def owner_at(state: Kalah, row: int, column: int) -> int:
        if column == (0 if row == 1 else side):
            return EMPTY
        return MOVER if state.seat == 2 - row else WAITER

    def effect(state: Kalah, move: int) -> str:
        """Word a move's capture and the last sweep, which the board does not tell apart."""
        holes, count = [state.seeds_in(hole) for hole in range(other_store)], state.seeds_in(move)
        holes[move] = 0
        for step in range(1, count + 1):
            holes[(move + step) % other_store] += 1
        last, said = (move + count) % other_store, []
        if (
            last < pits
            and holes[last] == 1
            and (opposite := holes[2 * pits - last]) >= fewest_captured
        ):
            holes[last] = holes[2 * pits - last] = 0
            said.append(f"captures {plural(opposite, 'seed') if opposite else 'its own last seed'}")
        own, other = sum(holes[:pits]), sum(holes[side:])
        if own + other and not (own and other):
            whose = "its own" if own else "the other side's"
            said.append(
                f"ends the game, which sweeps {plural(own + other, 'seed')} into {whose} store"
            )
        return ", and ".join(said)

    def move_at(row: int, column: int) -> int | None:
        return None if column in (0, side) else column - 1 if row == 1 else pits - column

    title = "Kalah" if (pits, seeds) == (6, 4) else f"Kalah with {pits} pits of {seeds}"
    return Game(
        name="kalah",
        title=title + _AFTER_THE_TITLE[capture],
        version=101,
        start=Kalah(),
        moves=tuple(range(1, pits + 1)),
        notation=f"one of the mover's pits, from 1 to {pits} in sowing order",
        shape=(2, pits + 2),
        move_at=move_at,
        # Until the next seed reaches a store, each move brings a seed nearer to one.
        max_plies=total * total * pits,
        branch_free=True,
        pieces="numbers",
        owner_at=owner_at,
        column_labels=("", *numbers(pits), ""),
        top_labels=("", *numbers(pits)[::-1], ""),
        counted="seeds",
        effect=effect,
        why_illegal="is empty",
    )


KALAH = Family(
    "kalah",
    _build,
    {
        "pits": GameOption(6, range(1, 13)),
        "seeds": GameOption(4, range(1, 25)),
        "capture": GameOption(
            "opposite",
            ("opposite", "always", "never"),
            "When a last seed in an own empty pit captures; `opposite` needs seeds there to take",
        ),
    },
    aliases=("mancala",),
)
