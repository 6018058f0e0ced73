"""Searching an agent's options for its best score, then checking the winner on fresh seeds."""
