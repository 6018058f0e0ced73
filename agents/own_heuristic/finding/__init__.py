"""Finding out how a heuristic is to be called, from evidence, or else by asking."""
