"""Running a function once on a board of unknown cells, to get tables and exact arithmetic."""
