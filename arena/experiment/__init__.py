"""From YAML to a validated, immutable experiment: sweeps, openings and the schedule."""
