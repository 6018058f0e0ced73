"""Playing and watching in a window, and GIFs from the same drawing."""
