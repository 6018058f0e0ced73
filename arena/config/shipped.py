"""The experiments and named agents that come with arena, from `configs/`."""

import functools
from importlib import resources
from pathlib import Path

from ..mistakes import Mistakes
from .document import Map, parse

EVERY_GAME = "every-game"


def _folder() -> Path:
    return Path(str(resources.files("arena.configs")))


def shipped_configs() -> dict[str, Path]:
    return {file.stem: file for file in sorted(_folder().glob("*.yaml"))}


def starter_config() -> str:
    return (_folder() / "templates" / "starter.yaml").read_text(encoding="utf-8")


@functools.cache
def agents_by_game() -> dict[str, Map]:
    """Each file of `configs/agents/`, by its game's name or EVERY_GAME."""
    files = sorted((_folder() / "agents").glob("*.yaml"))
    return {f.stem: parse(f.read_text(encoding="utf-8"), f.name, Mistakes()) for f in files}


def shipped_agents(game: str) -> dict[str, Map]:
    return {**agents_by_game()[EVERY_GAME], **agents_by_game().get(game, {})}


def default_agent(game: str) -> str:
    """Who plays when the user names nobody. A plug-in game has no Champion."""
    return "Champion" if "Champion" in shipped_agents(game) else "mcts"
