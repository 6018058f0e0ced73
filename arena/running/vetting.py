"""Before any game: compile each agent once, and find those that cannot play."""

import contextlib
import logging
import traceback
from collections.abc import Callable
from typing import Any

from ..agent import Agent, Fault
from ..errors import InputError
from ..experiment.model import AgentSpec, Experiment, Limits
from ..games import Game, Position, find_game
from ..games.position import too_long
from ..native import rng
from .referee import ENDLESS_PLIES

log = logging.getLogger(__name__)


class CouldBeSkipped(InputError):
    """Some agents cannot be loaded, though the others could play without them."""


def vetted(
    experiment: Experiment,
    *,
    skip_broken: bool = False,
    load: bool = True,
    tried: Callable[[AgentSpec], bool] = lambda spec: False,
) -> Experiment:
    """The experiment with each agent's `status`, `notes` and `observed` filled in.

    Without `load` nothing is compiled or run, and so less is found. Outside agents that are to be
    `tried` also make a move, for the files that they read only then.
    """
    game = find_game(experiment.game)
    _check_that_it_ends(game)
    by_length = {len(opening.split()): opening for opening in experiment.openings}
    openings = [Position.parse(game, opening) for opening in by_length.values()]
    distinct = {(spec.key, spec.home): spec for spec in experiment.entrants}
    findings = {
        place: _vet(spec, openings, experiment.limits, load, tried)
        for place, spec in distinct.items()
    }
    agents, opponents = (
        tuple(spec.model_copy(update=findings[spec.key, spec.home]) for spec in roster)
        for roster in (experiment.agents, experiment.opponents)
    )
    checked = experiment.model_copy(update={"agents": agents, "opponents": opponents})
    _announce(checked, skip_broken)
    return checked


def _check_that_it_ends(game: Game) -> None:
    """Compiled random play would never come back from a game that does not."""
    position = Position.parse(game)
    for ply in range(game.max_plies + ENDLESS_PLIES):
        if not (legal := position.legal):
            return
        position = position.after(legal[rng.below(rng.draw(0, ply), len(legal))])
    raise too_long(game)


def _vet(
    spec: AgentSpec,
    openings: list[Position],
    limits: Limits,
    load: bool,
    tried: Callable[[AgentSpec], bool],
) -> dict[str, object]:
    with contextlib.closing(spec.build(openings[0].game)) as agent:
        agent.memory_limit = limits.memory_limit
        try:
            for opening in openings:
                agent.check_opening(opening)
        except InputError as error:
            raise InputError(f"{spec.name}: {error}") from None
        try:
            if load:
                agent.prepare()
        except (Exception, SystemExit) as error:
            if not (isinstance(error, InputError) or agent.is_plug_in):
                raise
            reason = str(error) if isinstance(error, InputError) else traceback.format_exc().strip()
            return {"status": "broken", "notes": (reason,), "observed": agent.observed()}
        if load and spec.outside and spec.home and tried(spec):
            _make_a_move(agent, openings[0], limits)
        notes = (*agent.warnings(), *_too_slow(agent.thinking_time, limits.time_limit))
        return {"notes": notes, "observed": agent.observed()}


def _make_a_move(agent: Agent[Any], position: Position, limits: Limits) -> None:
    with contextlib.suppress(Fault):  # it will recur in a game, and count there
        agent.start(0, position.to_move)
        agent.choose(position, limits.time_limit)


def _too_slow(seconds: float | None, limit: float | None) -> list[str]:
    if seconds is None or limit is None or seconds < limit:
        return []
    return [
        f"thinks for {seconds:g} s, so it will lose on the time_limit of {limit:g} s; "
        "set its `time` a little below that"
    ]


def _announce(experiment: Experiment, skip_broken: bool) -> None:
    # By family, so that a sweep says each thing once.
    notes = dict.fromkeys((s.family, s.status, n) for s in experiment.entrants for n in s.notes)
    broken = [f"{name} cannot be loaded: {note}" for name, status, note in notes if status != "ok"]
    if broken and not experiment.pairings:
        raise InputError("\n".join(broken))
    if broken and not skip_broken:
        raise CouldBeSkipped("\n".join(broken))
    for name, status, note in notes:
        if status == "ok":  # the results tell of the broken ones
            log.warning("%s: %s", name, note)
