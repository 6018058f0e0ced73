"""`arena play` and `arena replay`, in a terminal or a window. No game is known here by name."""
