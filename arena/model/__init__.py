"""What a run folder holds: the experiment, its names, the records of games, and their store."""
