"""All that a search reads and writes, as one record that travels down it as a single pointer."""

from typing import Any

import numpy as np

from arena.games.state import BY_TURNS, State
from arena.native.jit import portable

MAX_PLY = 250
KILLERS_KEPT = 2
SIDES = 2

# In place of a depth: a move's score without a search, its urgency as a capture, and 1 if it is
# among the moves to search.
STATIC, URGENCY, IS_SEARCHED = 0, -1, -2

DELAY, SHALLOWER, GIVE_UP = range(3)
WHEN_LOST = {"delay": DELAY, "shallower": SHALLOWER, "give_up": GIVE_UP}

# Rows 0 and 1 of `root_lines` take turns, so that an unfinished search leaves the last one's whole.
NO_LINE, TRIAL_LINE = -1, 2

Workspace = Any  # a record of WORKSPACE; compiled code reads its fields as attributes

WORKSPACE = np.dtype(
    [
        # The budget. Another thread stops the search by setting the limit to 0.
        ("nodes", "i8"),
        ("node_limit", "i8"),
        # Counts. `horizons` is how often a guess stood in for a finished game.
        ("horizons", "i8"),
        ("draws", "i8"),
        ("cutoffs", "i8"),
        ("table_hits", "i8"),
        ("table_collisions", "i8"),
        # The heuristic's address (0 for none), and its tables' for each side to move.
        ("heuristic", "i8"),
        ("heuristic_tables", "i8", (SIDES,)),
        ("tables_by_seat", "i8", (SIDES, SIDES)),  # from which those are taken at each turn
        ("leaf_ply", "i8"),  # of the position that it was last asked about
        # Unless 0, what every horizon is worth to the searcher in place of the heuristic.
        ("horizon_score", "i8"),
        # The transposition table.
        ("table", "i8"),
        ("table_entries", "i8"),
        ("game", "i8"),
        ("generation", "i8"),
        ("uses_table", "?"),
        ("keep_deeper", "?"),
        # Techniques.
        ("pruning", "?"),
        ("scouting", "?"),
        ("natural_order", "?"),
        ("best_first", "?"),
        ("captures_first", "?"),
        ("quiescence", "?"),
        ("use_killers", "?"),
        ("use_history", "?"),
        ("forcing", "?"),
        ("near", "i8"),
        ("width", "i8"),
        # The address of every move's priority, of which the highest goes first: a row for each
        # side, then one for each ply under `best_first`.
        ("priorities", "i8"),
        ("row_bytes", "i8"),
        ("usual_priorities", "i8"),  # a row without any history
        ("seat", "i8"),  # the searcher's, where sides do not simply take turns
        # The root's options, and the addresses of what it calls.
        ("most_depth", "i8"),
        ("max_plies", "i8"),  # of the game
        ("first_move", "i8"),
        ("when_lost", "i8"),
        ("budgeted", "?"),
        ("to_the_end", "?"),
        ("wants_exact_scores", "?"),
        ("address", "i8"),  # of this record
        ("score_move", "i8"),
        ("score_blocks", "i8"),
        # Addresses of a float for every move: the order of search; that of ties, or 0 for a random
        # one; room for `best_first`, or 0, and likewise for `captures_first`, which those two may
        # share; and room for other scores.
        ("root_priorities", "i8"),
        ("tie_priorities", "i8"),
        ("static_scores", "i8"),
        ("urgencies", "i8"),
        ("move_scores", "i8"),
        # This turn at the root.
        ("state", "i8"),  # its address
        ("luck", "i8"),
        ("root_moves", "i8"),  # their address, in the order of search
        ("root_count", "i8"),
        ("deepest", "i8"),
        ("end_is_far_off", "?"),  # it searches to the end, which is many plies away
        ("cut_short", "?"),
        ("ran_out", "?"),  # of nodes
        ("has_failed", "?"),  # the heuristic gave no score
        # The root's `Choice`.
        ("proven", "?"),
        ("move", "i8"),
        ("score", "f8"),
        ("depth", "i8"),
        ("line", "i8"),
        ("move_at_depth", "i4", (MAX_PLY,)),  # what each finished search chose
        ("root_lines", "i4", (TRIAL_LINE + 1, MAX_PLY + 1)),
        ("path", "i4", (MAX_PLY,)),  # the moves from the root to the node that is being searched
        ("killers", "i4", (MAX_PLY, KILLERS_KEPT)),
        # Row n is the best line from ply n, ended by NO_MOVE; or the way to an abort.
        ("lines", "i4", (MAX_PLY + 1, MAX_PLY + 1)),
    ],
    align=True,
)


@portable
def side_to_move(state: State, work: Workspace, ply: int) -> int:
    """Give 0 if the searcher is to move, and 1 if its opponent is."""
    if state.seat_to_move() == BY_TURNS:
        return ply & 1
    return int(state.seat_to_move() != work.seat)
