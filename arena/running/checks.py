"""Before a run: finding the agents that cannot play, saying any warning, and compiling."""

import contextlib
import itertools
import logging
import traceback
from collections.abc import Container, Iterable, Sequence
from concurrent.futures import wait
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from arena.agent import Agent, Fault
from arena.agent.compiled import CompiledAgent
from arena.agent.user_code import Observed
from arena.common.errors import InputError, RulesError
from arena.games import Game, Opening, Position, find_game
from arena.model.experiment import AgentSpec, Checked, Experiment, Limits

from .analysis import saying_if_slow
from .referee import random_game
from .workers.pool import Pool, result_of
from .workers.watchdog import prepare_watched

log = logging.getLogger(__name__)

_TRIAL_SECONDS = 1.0

_Place = tuple[str, Path]  # an agent's key and its origin

_SILENT_SECONDS = 1.5  # loading takes less, and compiling more


class _Finding(NamedTuple):
    checked: Checked
    observed: Observed = Observed()


class CouldBeSkipped(InputError):
    """Some agents cannot be loaded, though the others could play without them."""


def needs_loading(spec: AgentSpec) -> bool:
    """Say whether an agent has code that is not arena's, and so may fail to load."""
    return spec.home is not None or spec.traits.runs_as == "plug-in"


def check_agents(
    experiment: Experiment,
    pool: Pool | None = None,
    tried: Container[str] = (),
    skip_broken: bool = False,
) -> Experiment:
    """Try the agents, refuse any that is broken, and say their warnings."""
    experiment = tried_agents(experiment, pool, tried)
    _refuse_broken(experiment, skip_broken)
    _announce(experiment.entrants)
    return experiment


def tried_agents(
    experiment: Experiment, pool: Pool | None, tried: Container[str] = ()
) -> Experiment:
    """Give the experiment with what is `checked` and `seen` of each agent filled in.

    Users' code is loaded in the pool's workers, since it may never return; without a pool, none is.
    Outside agents whose base keys are to be `tried` also play a little, for the files that they
    read only then.
    """
    game, limits = experiment.find_game(), experiment.limits
    random_game(game)  # compiled random play would never come back from a game that does not end
    by_length = {
        opening.plies: opening for opening in map(Opening, dict.fromkeys(experiment.openings))
    }
    openings = [opening.position(game) for opening in by_length.values()]
    distinct: dict[_Place, AgentSpec] = {}
    for spec in experiment.entrants:
        distinct.setdefault((spec.key, spec.origin), spec)

    warnings = {place: _warnings(spec, game, limits, openings) for place, spec in distinct.items()}
    findings = {place: _Finding(Checked()) for place in distinct}
    if pool:
        to_load = list(filter(needs_loading, distinct.values()))
        findings |= _load_in_workers(to_load, experiment, pool, tried)

    def updated(spec: AgentSpec) -> AgentSpec:
        place = spec.key, spec.origin
        checked, observed = findings[place]
        if checked.status == "ok":
            checked = checked.model_copy(update={"notes": (*checked.notes, *warnings[place])})
        seen = spec.seen.model_copy(update={"observed": spec.seen.observed.plus(observed)})
        return spec.model_copy(update={"checked": checked, "seen": seen})

    return experiment.with_entrants(updated)


def _warnings(spec: AgentSpec, game: Game, limits: Limits, openings: list[Position]) -> list[str]:
    try:
        warnings = spec.build(game, limits).check_openings(openings)
    except InputError as error:
        raise InputError(f"{spec.name}: {error}") from None
    seconds, limit = spec.traits.thinking_time, spec.limits_under(limits).time_limit
    if seconds and limit and seconds >= limit:
        warnings.append(
            f"thinks for {seconds:g} s, so it will lose on the time_limit of "
            f"{limit:g} s; set its `time` a little below that"
        )
    return warnings


def _load_in_workers(
    specs: Sequence[AgentSpec], experiment: Experiment, pool: Pool, tried: Container[str]
) -> dict[_Place, _Finding]:
    game, limits, findings = experiment.find_game(), experiment.limits, {}
    openings = map(Opening, dict.fromkeys(experiment.openings))
    opening = max(openings, key=lambda each: (bool(each.origin), bool(each)), default=Opening())
    tasks = [
        pool.submit(_load, spec, game.reference, limits, opening, spec.base_key in tried)
        for spec in specs
    ]
    for spec, task in zip(specs, tasks, strict=True):
        with saying_if_slow(spec.build(game)):
            findings[spec.key, spec.origin] = result_of(task)
    return findings


def _load(spec: AgentSpec, game: str, limits: Limits, opening: Opening, is_tried: bool) -> _Finding:
    agent = spec.build(find_game(game), limits)
    code, checked = agent.user_code, Checked()
    try:
        with contextlib.closing(agent):
            prepare_watched(agent)
            if agent.traits.runs_as == "program":
                agent.try_opening(position := opening.position(agent.game))
                if is_tried:
                    _play_a_little(agent, position)
        if code:
            checked = Checked(notes=code.notices, heuristic_use=code.use)
    except RulesError:
        raise
    except InputError as error:
        checked = Checked(status="broken", notes=(str(error),))
    except (Exception, SystemExit):
        if agent.traits.runs_as != "plug-in":
            raise
        checked = Checked(status="broken", notes=(traceback.format_exc().strip(),))
    return _Finding(checked, code.observed() if code else Observed())


def _play_a_little(agent: Agent[Any], opening: Position) -> None:
    """Ask it for a move at each of its turns in a random game, until that or the time is over."""
    assert agent.user_code
    agent.start(0, opening.to_move)
    deadline = monotonic() + _TRIAL_SECONDS
    with contextlib.suppress(Fault):  # it will recur in a game, and count there
        for position in opening.random_game(key=0):
            if position.is_over or monotonic() > deadline:
                break
            if position.to_move == opening.to_move:
                agent.choose(position, agent.user_code.facts.time_limit)


def _refuse_broken(experiment: Experiment, skip_broken: bool) -> None:
    # By family, so that a sweep says each thing once.
    broken = dict.fromkeys(
        f"{spec.family} cannot be loaded: {note}"
        for spec in experiment.entrants
        for note in spec.checked.notes
        if not spec.plays
    )
    if broken and not experiment.pairings:
        raise InputError("\n".join(broken))
    if broken and not skip_broken:
        raise CouldBeSkipped("\n".join(broken))


def _announce(agents: Iterable[AgentSpec]) -> None:
    """Say how heuristics run, and each warning. The results tell of the broken agents."""
    agents = [spec for spec in agents if spec.plays]
    uses = filter(None, (spec.checked.heuristic_use for spec in agents))
    for use in {use._replace(why_no_tables=""): use for use in uses}.values():
        log.info("%s", use)
    notes = ((spec.family, note) for spec in agents for note in spec.checked.notes)
    for name, note in dict.fromkeys(notes):
        log.warning("%s: %s", name, note)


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
