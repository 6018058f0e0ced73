"""The experiments and named agents that come with arena, from `configs/`."""

import functools
import itertools
from importlib import resources
from pathlib import Path

from arena.common.text import find
from arena.games import Game

from .document import Map, parse
from .mistakes import Mistakes

EVERY_GAME = "every-game"


def _folder() -> Path:
    return Path(str(resources.files("arena.configs")))


def shipped_configs() -> dict[str, Path]:
    return {file.stem: file for file in sorted(_folder().glob("*.yaml"))}


def shipped_config(name: str) -> Path | None:
    files = shipped_configs()
    return files.get(find(name, files) or "")


def template(name: str) -> str:
    return (_folder() / "templates" / name).read_text(encoding="utf-8")


@functools.cache
def agents_by_game() -> dict[str, Map]:
    """Read each file of `configs/agents/`. The keys are games' names, and EVERY_GAME."""
    files = sorted((_folder() / "agents").glob("*.yaml"))
    return {f.stem: parse(f.read_text(encoding="utf-8"), f.name, Mistakes()) for f in files}


def shipped_agents(game: Game) -> dict[str, Map]:
    """Give a game's shipped agents: those of every game, of its family, and its own."""
    files = (EVERY_GAME, game.family, game.name) if game.family else (EVERY_GAME,)
    return {name: agent for f in files for name, agent in agents_by_game().get(f, {}).items()}


def shipped_name(name: str) -> str | None:
    """Give the proper spelling of a shipped agent of any game, or None if there is none such."""
    return find(name, itertools.chain(*agents_by_game().values()))


def default_agent(game: Game) -> str:
    """Say who plays when the user names nobody. Only shipped games have a Champion."""
    return "Champion" if "Champion" in shipped_agents(game) else "mcts"
