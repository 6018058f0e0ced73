"""Everything that chooses a move. Installed as `arena_agents`, and found through entry points."""
