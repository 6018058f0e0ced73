"""Perfect play.

agent         the agent type, for any game
prover        asks `search` its yes-or-no questions, for a result, its length and a best move
connect4*     a faster solver, with an opening book, for Connect Four on its usual board
"""

from . import connect4  # noqa: F401  (importing registers it)
