"""Minimax, for every game.

options      what a config may say
agent        the agent: its heuristic, its budgets and its analysis
searcher     sets up the `workspace`, the memory that Python and the compiled code share
root         the choice among the root's moves, with `blocking` and `review` beside it
search       negamax, with `evaluation`, `ordering`, `table` and `scores` beside it
endgame      what a game may offer in place of the search, as `isolation` does
"""

from . import isolation  # noqa: F401  (importing registers it)
