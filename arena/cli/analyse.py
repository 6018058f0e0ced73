"""`arena analyse` and `arena perft`: questions about single positions."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..errors import InputError
from .common import AGENT_HELP, Game

commands = typer.Typer()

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
    all_moves: Annotated[
        bool, Option("--all-moves", help="Give every move's exact score.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a position.")] = False,
    seed: Annotated[int, Option(min=0, max=2**53, metavar="N", help="For random agents.")] = 0,
) -> None:
    """Show what an agent makes of a position."""
    from ..analysis import analyse_position, explained, ready_agent
    from ..config.roster import one_agent
    from ..config.shipped import default_agent
    from ..games import Position, find_game
    from ..openings import read_positions

    rules = find_game(game)
    if moves and positions:
        raise InputError("give a POSITION or --positions, not both")
    if positions:
        asked = [position for _, position in read_positions(rules, positions)]
    else:
        asked = [Position.parse(rules, " ".join(moves or ()))]
    spec = one_agent(agent or default_agent(rules.name), rules)
    with ready_agent(spec, min(asked, key=lambda p: len(p.history))) as ready:
        for number, position in enumerate(asked):
            analysis = analyse_position(ready, position, all_moves=all_moves, seed=seed)
            if as_json:
                print(json.dumps(dataclasses.asdict(analysis)), flush=True)
            else:
                print("\n" * bool(number) + explained(analysis, position), flush=True)


@commands.command(context_settings={"ignore_unknown_options": True})  # so that -1 is a depth
def perft(
    game: Game, depth: Annotated[int, Argument(metavar="DEPTH")], moves: Moves = None
) -> None:
    """Count the move sequences of exactly DEPTH plies."""
    from ..games.perft import perft as count
    from ..games.position import position

    print(count(position(game, " ".join(moves or ())), depth))
