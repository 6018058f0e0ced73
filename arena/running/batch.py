"""What a worker does: play a few games of one pairing, with agents that it keeps ready."""

import functools
import threading
from collections import OrderedDict
from time import perf_counter
from typing import Any, NamedTuple

from ..agent import Agent
from ..errors import InputError
from ..experiment.model import AgentSpec, Limits
from ..games import Game, Position, find_game
from ..records import GameRecord
from .referee import play_game

# A batch hands its games back after this long, even if some are left, so that a run that is
# killed loses little.
_LONGEST_SECONDS = 0.5
_AGENTS_KEPT = 32


class Batch(NamedTuple):
    game: str
    agents: tuple[AgentSpec, AgentSpec]
    limits: Limits
    games: list[tuple[int, str, bool]]  # seed, opening, and whether the seats are swapped


class Played(NamedTuple):
    records: list[GameRecord]  # of the batch's first games, at least one
    seconds: float


class _Bench(threading.local):
    """The agents that this thread has prepared, the latest last."""

    def __init__(self) -> None:
        self.agents: OrderedDict[object, Agent[Any]] = OrderedDict()


_bench = _Bench()
_opening = functools.lru_cache(maxsize=1)(Position.parse)  # a seed's two games share one


def play_batch(batch: Batch) -> Played:
    game = find_game(batch.game)
    twins = batch.agents[0].key == batch.agents[1].key
    agents = [_ready(spec, game, batch.limits, twins * n) for n, spec in enumerate(batch.agents)]
    records, started = [], perf_counter()
    for seed, opening, swapped in batch.games:
        seated = agents[::-1] if swapped else agents
        records.append(play_game(_opening(game, opening), seated, seed, batch.limits))
        if perf_counter() - started > _LONGEST_SECONDS:
            break
    return Played(records, perf_counter() - started)


def prepared(spec: AgentSpec, game: Game, limits: Limits, *, vetted: bool = False) -> Agent[Any]:
    """A new agent, ready to play. The caller closes it."""
    agent = spec.build(game)
    agent.memory_limit = limits.memory_limit
    try:
        agent.prepare()
    except BaseException as error:
        # An outside agent that was vetted and now fails to load tries again in each game, where
        # a failure costs that game alone.
        if not (vetted and agent.outside and isinstance(error, InputError)):
            agent.close()
            raise
    return agent


def _ready(spec: AgentSpec, game: Game, limits: Limits, copy: int) -> Agent[Any]:
    kept, key = _bench.agents, (game.name, spec.key, limits.memory_limit, copy)
    if key not in kept:
        if len(kept) == _AGENTS_KEPT:
            kept.popitem(last=False)[1].close()
        kept[key] = prepared(spec, game, limits, vetted=True)
    kept.move_to_end(key)
    return kept[key]


def close_agents() -> None:
    while _bench.agents:
        _bench.agents.popitem()[1].close()
