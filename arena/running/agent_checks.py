"""The checks before a run: which agents cannot play, and what the user should hear of them."""

import contextlib
import logging
import traceback
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from time import monotonic
from typing import Any

from arena.agent import Agent, Fault
from arena.common.environment import available_cores
from arena.common.errors import InputError, RulesError
from arena.games import Position, find_game
from arena.model.experiment import AgentSpec, Experiment, Limits

from .analysis import saying_if_slow
from .referee import random_game, random_move
from .workers.pool import LocalPool, Pool, result_of
from .workers.watchdog import prepare_watched

log = logging.getLogger(__name__)

_TRIAL_SECONDS = 1.0

Place = tuple[str, Path]  # an agent's key and its origin
SpecFields = dict[str, object]  # what a check found out about an `AgentSpec`


class CouldBeSkipped(InputError):
    """Some agents cannot be loaded, though the others could play without them."""


def check_agents(
    experiment: Experiment,
    *,
    skip_broken: bool = False,
    load: bool = True,
    tried: Container[str] = (),
    unchanged: Iterable[AgentSpec] = (),
    pool: Pool | None = None,
) -> Experiment:
    """The experiment with each agent's `status`, `notes`, `heuristic_use` and `observed` filled in.

    Users' code is run only to `load` it, and not for those `unchanged` since an earlier check.
    Outside agents whose base keys are to be `tried` also play a little, for the files that they
    read only then. Heuristics are tried in workers, since one may never return: in `pool`'s, if
    that is on this machine.
    """
    game, limits = experiment.find_game(), experiment.limits
    random_game(game)  # compiled random play would never come back from a game that does not end
    by_length = {len(opening.split()): opening for opening in experiment.openings}
    openings = [Position.parse(game, opening) for opening in by_length.values()]
    earlier = {(spec.key, spec.origin): spec for spec in unchanged}
    distinct: dict[Place, AgentSpec] = {}
    for spec in experiment.entrants:
        distinct.setdefault((spec.key, spec.origin), spec)
    findings: dict[Place, SpecFields] = {}
    with_heuristics = []
    for place, spec in distinct.items():
        agent = spec.build(game, limits)
        _check_openings(agent, spec.name, openings)
        if place in earlier and spec.base_key not in tried:
            old = earlier[place]
            findings[place] = {"notes": old.notes, "heuristic_use": old.heuristic_use}
        elif load and agent.users_code and not agent.is_plug_in:
            with_heuristics.append(spec)
        else:
            is_tried = spec.base_key in tried and spec.outside and spec.home
            findings[place] = _check(agent, load, openings[0] if is_tried else None)
    findings |= _check_in_workers(with_heuristics, experiment, openings, pool)
    experiment = _with_findings(experiment, findings)
    _refuse_broken(experiment, skip_broken)
    _announce(experiment.entrants)
    return experiment


def check_without_tables(experiment: Experiment, pool: Pool | None) -> Experiment:
    """Find out anew how those agents run whose tables have been dropped since their check."""
    stale = [
        spec for spec in experiment.entrants if spec.observed.wrong_tables and spec.runs_as_tables
    ]
    findings = _check_in_workers(stale, experiment, [], pool)
    experiment = _with_findings(experiment, findings)
    _announce([spec for spec in experiment.entrants if (spec.key, spec.origin) in findings])
    return experiment


def _with_findings(experiment: Experiment, findings: dict[Place, SpecFields]) -> Experiment:
    return experiment.with_entrants(lambda s: s.model_copy(update=findings.get((s.key, s.origin))))


def _check_in_workers(
    specs: list[AgentSpec], experiment: Experiment, openings: list[Position], pool: Pool | None
) -> dict[Place, SpecFields]:
    if not specs:
        return {}
    game, findings = experiment.find_game(), {}
    with LocalPool(min(len(specs), available_cores())) as own_pool:
        pool = pool if isinstance(pool, LocalPool) else own_pool
        tasks = [
            pool.submit(_check_in_worker, spec, game.reference, experiment.limits, openings)
            for spec in specs
        ]
        for spec, task in zip(specs, tasks, strict=True):
            with saying_if_slow(spec.build(game)):
                findings[spec.key, spec.origin] = result_of(task)
    return findings


def _check_in_worker(
    spec: AgentSpec, game: str, limits: Limits, openings: list[Position]
) -> SpecFields:
    agent = spec.build(find_game(game), limits)
    _check_openings(agent, spec.name, openings)
    return _check(agent, True, None)


def _check_openings(agent: Agent[Any], name: str, openings: list[Position]) -> None:
    try:
        for opening in openings:
            agent.check_opening(opening)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _check(agent: Agent[Any], load: bool, trial_opening: Position | None) -> SpecFields:
    time_limit = agent.facts_of_run.time_limit
    try:
        with contextlib.closing(agent):
            if load and not agent.runs_no_users_code:
                prepare_watched(agent)
            if trial_opening:
                _play_a_little(agent, trial_opening)
            notes = (*agent.warnings(), *_too_slow(agent.thinking_time, time_limit))
    except RulesError:
        raise
    except (Exception, SystemExit) as error:
        if not (isinstance(error, InputError) or agent.is_plug_in):
            raise
        reason = str(error) if isinstance(error, InputError) else traceback.format_exc().strip()
        return {"status": "broken", "notes": (reason,), "observed": agent.observed_so_far()}
    use = agent.heuristic_use()
    return {"notes": notes, "observed": agent.observed_so_far(), "heuristic_use": use}


def _play_a_little(agent: Agent[Any], position: Position) -> None:
    """Ask it for a move at each of its turns in a random game: once, or until time is up."""
    agent.start(0, seat := position.to_move)
    deadline = monotonic() + _TRIAL_SECONDS
    with contextlib.suppress(Fault):  # it will recur in a game, and count there
        while position.legal and monotonic() < deadline:
            if position.to_move == seat:
                agent.choose(position, agent.facts_of_run.time_limit)
            position = position.after(random_move(position, 0))


def _too_slow(seconds: float | None, limit: float | None) -> list[str]:
    if seconds is None or limit is None or seconds < limit:
        return []
    return [
        f"thinks for {seconds:g} s, so it will lose on the time_limit of {limit:g} s; "
        "set its `time` a little below that"
    ]


def _refuse_broken(experiment: Experiment, skip_broken: bool) -> None:
    # By family, so that a sweep says each thing once.
    broken = dict.fromkeys(
        f"{spec.family} cannot be loaded: {note}"
        for spec in experiment.entrants
        for note in spec.notes
        if spec.status != "ok"
    )
    if broken and not experiment.pairings:
        raise InputError("\n".join(broken))
    if broken and not skip_broken:
        raise CouldBeSkipped("\n".join(broken))


def _announce(agents: Sequence[AgentSpec]) -> None:
    """The results tell of the broken ones."""
    uses = (spec.heuristic_use for spec in agents if spec.heuristic_use)
    for use in {use._replace(why_no_tables=""): use for use in uses}.values():
        log.info("%s", use)
    notes = ((spec.family, note) for spec in agents if spec.status == "ok" for note in spec.notes)
    for name, note in dict.fromkeys(notes):
        log.warning("%s: %s", name, note)
