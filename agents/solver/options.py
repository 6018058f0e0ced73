"""The solver's options."""

from pydantic import Field

from arena.agent import Options
from arena.agent.options import Count

DEFAULT_NODES = 1_000_000


class SolverOptions(Options):
    nodes: Count | None = Field(
        None,
        description="Positions to search before calling a result unknown. Default: no limit in "
        f"Connect Four, {DEFAULT_NODES:,} in other games",
    )
    book: bool = Field(
        True, description="Use the Connect Four opening book, if installed. It changes only speed"
    )
