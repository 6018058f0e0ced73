"""`arena list` and `arena init`: finding one's way in."""

import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from ..errors import InputError

commands = typer.Typer()


@commands.command("list")
def list_(
    topic: Annotated[
        str | None,
        Argument(metavar="[TOPIC]", help="games, types, heuristics, agents, configs or a type."),
    ] = None,
) -> None:
    """List games, agent types, heuristics, shipped agents and configs."""
    from ..catalogue import describe

    print(describe(topic))


@commands.command()
def init(file: Annotated[Path, Argument(metavar="[FILE]")] = Path("experiment.yaml")) -> None:
    """Write a commented config to start from."""
    from ..config.shipped import starter_config

    if file.is_dir():
        file /= "experiment.yaml"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("x", encoding="utf-8") as new:
            new.write(starter_config())
    except FileExistsError:
        raise InputError(f"{file} exists already and is untouched; give another name") from None
    print(f"Wrote {file}. Edit it, then: arena run {shlex.quote(str(file))}")
