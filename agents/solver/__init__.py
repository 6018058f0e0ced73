"""Perfect play: an exact solver for Connect Four, and the generic search for every other game."""
