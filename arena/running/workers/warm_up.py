"""Getting the workers' compiled code ready before any game, so that each part is compiled once."""

import itertools
import logging
from collections.abc import Iterable
from concurrent.futures import wait

from arena.agent.compiled import CompiledAgent
from arena.games import find_game
from arena.model.experiment import AgentSpec, Experiment

from .pool import Pool, result_of

log = logging.getLogger(__name__)

_SILENT_SECONDS = 1.5  # loading takes less, and compiling more


class WarmUp:
    """Workers prepare one built-in agent of each type, side by side. The caller goes on meanwhile.

    Users' code needs none of this: checking it has compiled it.
    """

    def __init__(self, pool: Pool, experiment: Experiment, agents: Iterable[AgentSpec]) -> None:
        game = experiment.find_game()
        by_type: dict[str, AgentSpec] = {}
        for spec in agents:
            if spec.traits.runs_as == "compiled" and not spec.home:
                by_type.setdefault(spec.type, spec)
        # Workers that are left over prepare one too, which loads the compiler.
        count = max(len(by_type), pool.workers)
        specs = itertools.islice(itertools.cycle(by_type.values()), count)
        self._tasks = [pool.submit(_share, spec, game.reference) for spec in by_type.values()]
        self._tasks += [pool.submit(_prepare, spec, game.reference) for spec in specs]

    def wait(self) -> None:
        if wait(self._tasks, _SILENT_SECONDS).not_done:
            log.info("Preparing the agents; the first time is the slowest")
        for task in self._tasks:
            result_of(task)


def _share(spec: AgentSpec, game: str) -> None:
    if isinstance(agent := spec.build(find_game(game)), CompiledAgent):
        agent.compile_shared_part()


def _prepare(spec: AgentSpec, game: str) -> None:
    spec.prepared(find_game(game)).close()
