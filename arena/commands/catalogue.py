"""What is installed, in words: games, agent types, heuristics, named agents and configs."""

import logging
import textwrap
from collections.abc import Callable, Iterator
from inspect import getdoc

from arena.agent import agent_type, agent_type_names
from arena.common.errors import ArenaError
from arena.common.text import pick, value_text
from arena.config.shipped import EVERY_GAME, agents_by_game, shipped_configs
from arena.games import all_games
from arena.games.registry import FAMILIES

log = logging.getLogger(__name__)

_WIDTH = 100
_NAME_WIDTH = 30


def describe(topic: str | None = None) -> str:
    """Describe one topic or one agent type, or else everything."""
    chosen = topic and pick("topic", topic, [*_TOPICS, *agent_type_names()])
    if chosen and chosen not in _TOPICS:
        return "\n".join(_agent_type(chosen))
    topics = [_TOPICS[chosen]] if chosen else _TOPICS.values()
    return "\n\n".join("\n".join(lines()) for lines in topics)


def _row(name: str, about: object, indent: int = 2) -> str:
    start = f"{' ' * indent}{name} ".ljust(_NAME_WIDTH)
    return (
        textwrap.fill(str(about), _WIDTH, initial_indent=start, subsequent_indent=" " * _NAME_WIDTH)
        or start
    )


def _games() -> Iterator[str]:
    yield "Games"
    for game in all_games().values():
        yield _row(game.name, f"{game.title}. A move is {game.describe_moves()}.")
        for family in (family for family in FAMILIES if game.family == family.name):
            preset = family.presets.get(game.name, {})
            for name, option in family.options.items():
                default = value_text(preset.get(name, option.default))
                about = ". ".join(filter(None, (option.describe().capitalize(), option.about)))
                yield _row(f"{name}: {default}", about, indent=4)
    yield _row("FILE.py", "A game of your own: `arena init --game` writes an example.")
    yield _row("openspiel:NAME", "One of OpenSpiel's, with the extra `openspiel`.")


def _agent_types() -> Iterator[str]:
    yield "Agent types, with their options and defaults"
    for name in agent_type_names():
        try:
            yield from _agent_type(name)
        except ArenaError as error:
            log.warning("%s", error)


def _agent_type(name: str) -> Iterator[str]:
    kind = agent_type(name)
    yield _row(name, (getdoc(kind) or "").partition("\n")[0])
    for option, field in kind.options_model.model_fields.items():
        default = (
            "(required)" if field.is_required() else field.get_default(call_default_factory=True)
        )
        shown = "" if default in (None, (), [], {}) else f": {value_text(default)}"
        yield _row(f"{option}{shown}", field.description or "", indent=4)


def _heuristics() -> Iterator[str]:
    yield "Heuristics, with their default weights (* is the game's default)"
    for game in all_games().values():
        yield f"  {game.name}"
        for name in agent_type_names():
            try:
                offered = agent_type(name).options_model.heuristics(game)
            except ArenaError:
                continue
            yield from (_row(label, about, indent=4) for label, about in offered.items())


def _named_agents() -> Iterator[str]:
    yield "Shipped agents"
    for game in sorted(agents_by_game(), key=lambda game: game != EVERY_GAME):
        yield f"  {game.replace('-', ' ')}"
        for name, definition in agents_by_game()[game].items():
            yield _row(name, definition["about"], indent=4)


def _configs() -> Iterator[str]:
    yield "Shipped configs"
    for name, file in shipped_configs().items():
        yield _row(name, file.read_text(encoding="utf-8").partition("\n")[0].lstrip("# "))


_TOPICS: dict[str, Callable[[], Iterator[str]]] = {
    "games": _games,
    "types": _agent_types,
    "heuristics": _heuristics,
    "agents": _named_agents,
    "configs": _configs,
}
