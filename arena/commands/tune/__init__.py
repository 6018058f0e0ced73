"""Searching an agent's options for its best score, then checking the winner on fresh seeds."""

from .api import tune
from .outcome import Tuning

__all__ = ["Tuning", "tune"]
