"""Minimax, for every game.

options      what a config may say
agent        the agent: budgets, special cases and analysis
root         the choice among the root's moves, and iterative deepening
search       the compiled negamax, with `ordering`, `table` and `scores` beside it
workspace    the memory that Python and the compiled search share
endgame      Isolation's longest path
"""
