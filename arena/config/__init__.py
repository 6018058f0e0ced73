"""From YAML or a dict to a validated `Experiment`, with every mistake told at once.

load.py takes a config through these steps:

1. Read it, remembering where each value stands (document.py).
2. Bring its spellings and short forms to one form (normalise.py).
3. Apply `--set` (overrides.py).
4. Expand its entries into agents (roster.py, with globs.py and sweeps.py).
5. Validate each agent (specs.py) and the other keys (settings.py), and deal the openings.
"""
