"""Timing agents, with compilation and start-up left out."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from ..experiment.load import load_experiment
from ..experiment.model import Limits
from ..experiment.openings import random_openings
from ..experiment.roster import one_agent
from ..games import Game, Position
from ..running.batch import Batch, play_batch, prepared
from ..running.dispatch import play_schedule
from ..running.pool import LocalPool
from ..running.schedule import Redo, Schedule
from ..running.thinking import interruptibly
from ..running.vetting import vetted
from ..store import open_store

_MIDDLE_GAMES = 4


class Timed(NamedTuple):
    nodes: int
    seconds: float
    depth: int
    cut_short: bool


def middle_games(game: Game) -> list[Position]:
    """A fixed set of positions, reached by random play through a fifth of the longest game."""
    openings = random_openings(game, max(1, game.max_plies // 5), range(_MIDDLE_GAMES))
    return [Position.parse(game, opening) for opening in dict.fromkeys(openings)]


def timed_moves(
    options: dict[str, Any], position: Position, *, plies: int = 1, limit: float | None = None
) -> list[Timed]:
    """Time a fresh agent's move; with more `plies`, two copies of it play on."""
    spec = one_agent(options, position.game)
    with contextlib.ExitStack() as stack:
        agents = [prepared(spec, position.game, Limits()) for _ in range(min(plies, 2))]
        for seat, agent in enumerate(agents, start=1):
            stack.callback(agent.close)
            agent.start(0, seat)
        return list(_play(agents, position, plies, limit))


def _play(
    agents: list[Any], position: Position, plies: int, limit: float | None
) -> Iterator[Timed]:
    def move() -> tuple[int, Timed]:
        started = perf_counter()
        decision = agent.choose(position, limit)
        seconds = perf_counter() - started
        return decision.move, Timed(decision.nodes, seconds, decision.depth, decision.budget_spent)

    for ply in range(plies):
        if position.is_over:
            return
        agent = agents[ply % 2]
        chosen, timed = interruptibly(agent, move)
        yield timed
        position = position.after(chosen)


def games_per_second(config: dict[str, Any], jobs: int) -> float:
    """Games played and stored, on workers that have already started."""
    with (
        tempfile.TemporaryDirectory() as folder,
        open_store(Path(folder), create=True) as store,
        LocalPool(jobs) as pool,
    ):
        experiment = vetted(load_experiment(config))
        pairing = experiment.pairings[0]
        warm_up = Batch(experiment.game, pairing, experiment.limits, [(0, "", False)])
        # Each idle worker takes one of these, and is busy starting until all are taken.
        for future in [pool.submit(play_batch, warm_up) for _ in range(jobs)]:
            future.result()
        started = perf_counter()
        schedule = Schedule(experiment, None, Redo())
        games = schedule.unfinished
        play_schedule(schedule, pool, store)
        return games / (perf_counter() - started)
