"""Calling a heuristic, once it is known how: its board, its arguments and its side."""
