"""All that a search reads and writes, as one record that travels down it as a single pointer."""

from typing import Any

import numpy as np

from arena.native.moveset import MAX_MOVES

from .scores import MAX_PLY

UNLIMITED = 2**62
KILLERS_KEPT = 2
SIDES = 2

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
        # The heuristic's address (0 for none), and its tables' for even and odd plies.
        ("heuristic", "i8"),
        ("heuristic_tables", "i8", (SIDES,)),
        # Unless 0, what every horizon is worth to the searcher in place of the heuristic.
        ("horizon_score", "i8"),
        # The transposition table.
        ("table", "i8"),
        ("table_entries", "i8"),
        ("generation", "i8"),
        ("keep_deeper", "?"),
        # Techniques.
        ("pruning", "?"),
        ("scouting", "?"),
        ("natural_order", "?"),
        ("best_first", "?"),
        ("use_killers", "?"),
        ("use_history", "?"),
        ("killers", "i1", (MAX_PLY, KILLERS_KEPT)),
        # Higher goes first. A row for each side, then one for each ply under `best_first`.
        ("priority", "f8", (SIDES + MAX_PLY, MAX_MOVES)),
        # Row n is the best line from ply n, ended by NO_MOVE; or the way to an abort.
        ("lines", "i1", (MAX_PLY + 1, MAX_PLY + 1)),
    ],
    align=True,
)
