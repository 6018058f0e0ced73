"""A ladder's numbers: its ratings, whom a newcomer plays, and what its games show."""
