"""Minimax, for every game.

options      what a config may say
agent        the agent: its heuristic, its budgets and its analysis
searcher     sets up the `workspace`, the memory that Python and the compiled code share
root         the choice among the root's moves
search       negamax, with `scores`, `ordering` and `table` beside it
captures     chess's: first in the order, and on past the horizon
endgame      Isolation's longest path, which takes the place of the search
"""
