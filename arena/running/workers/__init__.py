"""Worker processes on this machine, and the batches of games that they play."""
