"""Grading moves against perfect play. docs/accuracy.md has the method."""
