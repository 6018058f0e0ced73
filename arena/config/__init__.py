"""From YAML or a dict to a validated `Experiment`, with every mistake told at once."""
