"""Argument parsing over the Python API, and nothing else."""
