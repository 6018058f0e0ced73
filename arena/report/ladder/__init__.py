"""What a ladder's report has beyond a run's: its answer, its tables, and the changes in source."""
