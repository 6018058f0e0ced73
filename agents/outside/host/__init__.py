"""The process in which a user's Python agent runs. It imports little, so that it starts quickly."""
