"""The kinds of Python agent: one file for each, which arena's side and the host both import."""
