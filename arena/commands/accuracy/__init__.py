"""Grading moves against perfect play. docs/accuracy.md has the method."""

from .grading import grade

__all__ = ["grade"]
