"""The games that come with arena: one file for a game, or for a family of boards."""
