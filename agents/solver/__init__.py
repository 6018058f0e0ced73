"""Perfect play: an exact solver for Connect Four, and the generic search for every other game."""

from .connect4 import engine as _  # noqa: F401  (importing registers it)
