"""A run folder's files, plots and page, and what a run prints."""
