"""An exact Connect Four solver.

It scores a position by its *margin* for the side to move: 0 in a draw; otherwise the number of
discs that the winner has in hand just before connecting four, negative when that is the opponent.
Unlike a count of plies, a margin only changes its sign from one move to the next.
"""
