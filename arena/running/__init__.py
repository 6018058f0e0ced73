"""Playing: the referee of one game, and spreading an experiment's games over workers."""
