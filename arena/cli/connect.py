"""`arena connect`."""

from typing import Annotated

import typer
from typer import Option

from .common import AGENT_HELP

commands = typer.Typer()


@commands.command()
def connect(
    agent: Annotated[str, Option("--agent", metavar="AGENT", help=AGENT_HELP)],
    port: Annotated[
        int, Option("--port", "-p", metavar="PORT", min=1, max=65535, help="The server's port.")
    ] = 31415,
    host: Annotated[str, Option("--host", metavar="HOST", help="Its machine.")] = "127.0.0.1",
    seed: Annotated[int, Option(metavar="N", min=0, max=2**53, help="The first game's seed.")] = 0,
) -> None:
    """Play an agent as a client of a UNSW nine-board server."""
    from ..protocols.unsw_client import connect

    for result in connect(agent, host, port, seed):
        print(result, flush=True)
