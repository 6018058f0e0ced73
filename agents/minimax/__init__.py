"""Minimax, for every game.

options      what a config may say
agent        the agent: budgets, special cases and analysis
root         the choice among the root's moves, and iterative deepening
search       the compiled negamax, with `ordering`, `table` and `scores` beside it
workspace    the memory that Python and the compiled search share
endgame      what a game may offer in place of the search, as `isolation` does
"""

from . import isolation  # noqa: F401  (importing registers it)
