"""`arena play`, `arena replay` and `arena connect`: single games, outside any run."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from .common import AGENT_HELP, Game

commands = typer.Typer()

Gui = Annotated[bool, Option("--gui", help="Use a window instead of the terminal.")]


@commands.command()
def play(
    game: Game,
    position: Annotated[
        list[str] | None, Argument(metavar="[POSITION]", help="Start after these moves.")
    ] = None,
    agent: Annotated[
        str | None,
        Option("--agent", metavar="AGENT", help=f"{AGENT_HELP} Or human. Default: Champion."),
    ] = None,
    opponent: Annotated[
        str | None,
        Option(metavar="AGENT", help="The other side: name both to watch. Default: human."),
    ] = None,
    first: Annotated[
        str | None, Option(metavar="WHO", help="Who moves first: human, agent or opponent.")
    ] = None,
    opening_plies: Annotated[
        int, Option(metavar="N", min=0, help="Start after N random moves.")
    ] = 0,
    seed: Annotated[
        int | None,
        Option(metavar="N", help="For the opening and the agents' luck. Default: a new one."),
    ] = None,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="Show depth, nodes, time and every move's score.")
    ] = False,
    gui: Gui = False,
    delay: Annotated[
        float | None, Option(metavar="S", help="Seconds between watched moves. Default: 0.5.")
    ] = None,
) -> None:
    """Play against an agent, or watch two agents play.

    Type a move, undo, hint or quit. The agents' moves alone go to stdout, so it can be piped.
    """
    from arena.commands.play import launch
    from arena.commands.play.players import Starts, read_sides
    from arena.games import Position, find_game

    rules = find_game(game)
    openings = Starts(Position.parse(rules, " ".join(position or ())), opening_plies)
    sides = read_sides(rules, agent, opponent)
    launch.play(sides, openings, first=first, seed=seed, verbose=verbose, gui=gui, delay=delay)


@commands.command()
def replay(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run folder.")],
    agent: Annotated[str | None, Option(metavar="NAME", help="A game of this agent.")] = None,
    opponent: Annotated[str | None, Option(metavar="NAME", help="Against this one.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Under this seed.")] = None,
    result: Annotated[
        str | None,
        Option(metavar="WORD", help="The agent's win, loss or draw; or who won: first, second."),
    ] = None,
    ending: Annotated[
        str | None, Option(metavar="WORD", help="normal, illegal_move, timeout or crash.")
    ] = None,
    game_id: Annotated[
        str | None, Option("--id", metavar="ID", help="The game with this id in games.csv.")
    ] = None,
    listed: Annotated[bool, Option("--list", help="List the matching games instead.")] = False,
    number: Annotated[int, Option(metavar="N", help="Which of the matching games.")] = 1,
    gui: Gui = False,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Save it as an animated GIF.")] = None,
    delay: Annotated[
        float | None, Option(metavar="S", help="Seconds a move in a GIF or window. Default: 0.5.")
    ] = None,
) -> None:
    """Step through a stored game, or save it as a GIF.

    For a game that OurAgent lost: arena replay DIR --agent OurAgent --result loss
    """
    from arena.commands.play import launch
    from arena.commands.play.selection import Wanted

    wanted = Wanted(
        agent=agent, opponent=opponent, seed=seed, result=result, ending=ending, id=game_id
    )
    launch.replay(folder, wanted, number=number, listed=listed, gui=gui, gif=gif, delay=delay)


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
    from arena.commands.connect import connect

    for result in connect(agent, host, port, seed):
        print(result, flush=True)
