"""Users' code, whether a game, a heuristic or an agent: loading, watching and compiling it."""
