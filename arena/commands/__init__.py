"""One entry for each command that has logic of its own, and `cli`, which reads their arguments."""
