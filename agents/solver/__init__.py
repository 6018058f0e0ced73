"""Perfect play: an exact solver for Connect Four, and minimax to the end for every other game."""

from . import connect4  # noqa: F401  (importing registers it)
