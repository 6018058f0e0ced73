"""`arena analyse`, `perft` and `accuracy`: questions about positions and moves."""

import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.common.errors import InputError

from .common import AGENT_HELP, Game, Jobs, Sets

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
def accuracy(
    source: Annotated[
        str, Argument(metavar="DIR|CONFIG", help="A run folder, or a config's file or name.")
    ],
    games: Annotated[
        int | None, Option(metavar="N", help="DIR: the most games to grade. Default: 100.")
    ] = None,
    positions: Annotated[
        int | None, Option(metavar="N", help="CONFIG: how many positions. Default: 400.")
    ] = None,
    nodes: Annotated[
        int | None, Option(metavar="N", help="The solver's budget for proving one move's result.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Draw other games or positions.")] = 0,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="CONFIG: where to write. Default: results/NAME-accuracy."),
    ] = None,
    sets: Sets = None,
    jobs: Jobs = None,
) -> None:
    """Grade agents' moves against perfect play.

    With a run folder, grade the moves that were played, and add the blunders to its report. With a
    config, ask all of its agents about the same solved positions, without any opponent.
    """
    from arena.commands.accuracy import grade
    from arena.commands.accuracy.output import summary

    table = grade(
        source,
        out,
        games=games,
        positions=positions,
        nodes=nodes,
        seed=seed,
        set=sets or (),
        jobs=jobs,
    )
    print(summary(table))
