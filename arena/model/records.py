"""What is kept of a game, and the table of games that statistics and reports start from."""

import json
import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Result = Literal["first", "second", "draw"]
Ending = Literal["normal", "illegal_move", "timeout", "crash"]
NO_CLOCK = -1  # in place of seconds

Row = tuple[Any, ...]
"""A `GameRecord` as it travels and is stored: one plain tuple, which is several times quicker."""


class Effort(NamedTuple):
    """One seat's totals over a game."""

    turns: int  # times that it was asked to move
    nodes: int
    seconds: float
    faults: int
    searches: int  # moves that reported a depth
    depths: int  # the sum of those depths
    budgets_spent: int  # searches ended by a time or node budget


class GameRecord(NamedTuple):
    seed: int
    opening: str
    moves: str  # from the start, the opening included
    result: Result
    ending: Ending
    plies: int
    first: Effort
    second: Effort
    fault_log: str  # "" or JSON: [{"seat": 1, "ply": 4, "kind": "crash", "detail": "..."}]
    reason: str = ""  # as `Position.reason`, or a `Verdict`'s
    move_log: str = ""  # "" or JSON, for each move after the opening: [score, depth, milliseconds]
    # The fewest seconds that its game clock showed as a seat moved.
    first_least_left: float = NO_CLOCK
    second_least_left: float = NO_CLOCK

    def row(self) -> Row:
        return (*self[:_EFFORTS], *self.first, *self.second, *self[_EFFORTS + 2 :])


_EFFORTS = GameRecord._fields.index("first")


SEATS = ("first", "second")
ROW_COLUMNS = (
    *GameRecord._fields[:_EFFORTS],
    *(f"{seat}_{field}" for seat in SEATS for field in Effort._fields),
    *GameRecord._fields[_EFFORTS + 2 :],
)


def faults_in(fault_log: str) -> list[dict[str, Any]]:
    return list(json.loads(fault_log or "[]"))


def columns_of(*names: str) -> Callable[[Row], Any]:
    """Make a function that picks these columns from a row."""
    return operator.itemgetter(*map(ROW_COLUMNS.index, names))


GAMES_CSV_COLUMNS = (
    *("id", "first", "second", "seed", "opening", "moves", "result", "ending", "plies"),
    *(f"{seat}_{what}" for seat in SEATS for what in ("nodes", "seconds", "faults")),
    "reason",
)

# `Store.games` returns these too: `pairing` is an index into `Experiment.pairings`, and
# `agent_first` says whether that pairing's agent has the first seat.
INNER_COLUMNS = (
    *("pairing", "agent_first", "fault_log", "move_log", "first_least_left", "second_least_left"),
    *(f"{s}_{what}" for s in SEATS for what in ("turns", "searches", "depths", "budgets_spent")),
)
