"""Solutions of CS50's tic-tac-toe. `host/cs50.py` stands in for the course's runner."""

from pydantic import Field

from .base import Clock
from .hosted import Hosted, HostedOptions, Reference


class Cs50Options(HostedOptions):
    file: Reference | None = Field(
        None, description="The file, with X, O, EMPTY and minimax(board)"
    )


class Cs50(Hosted[Cs50Options]):
    """A tictactoe.py from CS50's Introduction to AI."""

    options_model = Cs50Options
    kind = "cs50"
    only_game = "tictactoe"
    clock = Clock(60)  # the course has none, and plain minimax is slow on the empty board
