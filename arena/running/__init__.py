"""A run: checking its agents, scheduling the games that it lacks, and storing them."""
