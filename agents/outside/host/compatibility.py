"""What agents written years ago expect of their libraries."""

import numpy as np


def restore_numpy_aliases() -> None:
    """NumPy 1.24 removed these names for the built-in types."""
    vars(np).update(int=int, float=float)
