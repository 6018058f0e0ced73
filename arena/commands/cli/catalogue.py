"""`arena list` and `arena init`: finding one's way in."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from arena.common.errors import InputError

commands = typer.Typer()


@commands.command("list")
def list_(
    topic: Annotated[
        str | None,
        Argument(metavar="[TOPIC]", help="games, types, heuristics, agents, configs or a type."),
    ] = None,
) -> None:
    """List games, agent types, heuristics, shipped agents and configs."""
    from arena.commands.catalogue import describe

    print(describe(topic))


@commands.command()
def init(
    file: Annotated[Path | None, Argument(metavar="[FILE]", show_default=False)] = None,
    game: Annotated[bool, Option("--game", help="Write a game of your own instead.")] = False,
) -> None:
    """Write a commented config to start from: experiment.yaml, or with --game, mygame.py."""
    from arena.config.shipped import template

    usual = "mygame.py" if game else "experiment.yaml"
    file = file or Path(usual)
    if file.is_dir():
        file /= usual
    elif game and file.suffix.lower() != ".py":
        file = file.with_name(f"{file.name}.py")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as new:
            new.write(template("game.py" if game else "starter.yaml"))
    except FileExistsError:
        raise InputError(f"{file} exists already and is untouched; give another name") from None
    quoted = shlex.quote(str(file))
    command = f"match {quoted} mcts RandomAI" if game else f"run {quoted}"
    print(f"Wrote {file}. Edit it, then: arena {command}")
