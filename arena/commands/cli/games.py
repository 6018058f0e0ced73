"""The commands about single positions and games: analyse, perft, play, replay and connect."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.common.errors import InputError

from .flags import AGENT_HELP, Game

commands = typer.Typer()

Gui = Annotated[bool, Option("--gui", help="Use a window instead of the terminal.")]
Moves = Annotated[
    list[str] | None,
    Argument(
        metavar="[POSITION]", help='Moves from the start, such as "3 3 2".', show_default=False
    ),
]


@commands.command("analyze", hidden=True)
@commands.command()
def analyse(
    game: Game,
    moves: Moves = None,
    agent: Annotated[
        str | None, Option("--agent", metavar="AGENT", help=f"{AGENT_HELP} Default: Champion.")
    ] = None,
    positions: Annotated[
        Path | None, Option(metavar="FILE", help="Analyse these instead, one a line.")
    ] = None,
    first_column: Annotated[
        int | None, Option(min=0, max=1, metavar="0|1", help="What that file calls column 0.")
    ] = None,
    all_moves: Annotated[
        bool, Option("--all-moves", help="Give every move's exact score.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a position.")] = False,
    seed: Annotated[int, Option(min=0, max=2**53, metavar="N", help="For random agents.")] = 0,
) -> None:
    """Show what an agent makes of a position."""
    from arena.commands.play.explanation import explained
    from arena.config.openings.reading import read_positions
    from arena.config.roster import one_agent
    from arena.config.shipped import default_agent
    from arena.games import Position, find_game
    from arena.running.analysis import analyse_position, ready_agent

    rules = find_game(game)
    if moves and positions:
        raise InputError("give a POSITION or --positions, not both")
    if positions:
        asked = list(read_positions(rules, positions, first_column, "--first-column {}").values())
    elif first_column is not None:
        raise InputError("--first-column is for a file of --positions")
    else:
        asked = [Position.parse(rules, " ".join(moves or ()))]
    spec = one_agent(agent or default_agent(rules), rules)
    with ready_agent(spec, min(asked, key=lambda p: len(p.history))) as ready:
        for number, position in enumerate(asked):
            analysis = analyse_position(ready, position, all_moves=all_moves, seed=seed)
            if as_json:
                print(json.dumps(dataclasses.asdict(analysis)), flush=True)
            else:
                gap = "\n" if number else ""
                print(gap + explained(analysis, position), flush=True)


@commands.command(context_settings={"ignore_unknown_options": True})  # so that -1 is a depth
def perft(
    game: Game, depth: Annotated[int, Argument(metavar="DEPTH")], moves: Moves = None
) -> None:
    """Count the move sequences of exactly DEPTH plies."""
    from arena.games.perft import perft as count
    from arena.games.position import position

    print(count(position(game, " ".join(moves or ())), depth))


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
