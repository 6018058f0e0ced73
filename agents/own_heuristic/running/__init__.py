"""Running a heuristic inside a search: as tables, compiled, or interpreted."""
