"""Shipped experiments, and named agents in `agents/`. Installed as `arena.configs`."""
