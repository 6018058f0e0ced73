"""The checks before a run: which agents cannot play, and what the user should hear of them."""

import contextlib
import logging
import traceback
from collections.abc import Container, Iterable
from time import monotonic
from typing import Any

from ..agent import Agent, Fault
from ..errors import InputError, RulesError
from ..experiment import AgentSpec, Experiment, Limits
from ..games import Position
from ..referee import random_game, random_move

log = logging.getLogger(__name__)

_TRIAL_SECONDS = 1.0


class CouldBeSkipped(InputError):
    """Some agents cannot be loaded, though the others could play without them."""


def check_agents(
    experiment: Experiment,
    *,
    skip_broken: bool = False,
    load: bool = True,
    tried: Container[str] = (),
    unchanged: Iterable[AgentSpec] = (),
) -> Experiment:
    """The experiment with each agent's `status`, `notes` and `observed` filled in.

    Users' code is run only to `load` it, and not for those `unchanged` since an earlier check.
    Outside agents whose base keys are to be `tried` also play a little, for the files that they
    read only then.
    """
    game, limits = experiment.find_game(), experiment.limits
    random_game(game)  # compiled random play would never come back from a game that does not end
    by_length = {len(opening.split()): opening for opening in experiment.openings}
    openings = [Position.parse(game, opening) for opening in by_length.values()]
    earlier_notes = {(spec.key, spec.home): spec.notes for spec in unchanged}
    findings: dict[tuple[str, str | None], dict[str, object]] = {}

    def checked(spec: AgentSpec) -> AgentSpec:
        if (place := (spec.key, spec.home)) not in findings:
            agent = spec.build(game, limits)
            _check_openings(agent, spec.name, openings)
            if place in earlier_notes and spec.base_key not in tried:
                findings[place] = {"notes": earlier_notes[place]}
            else:
                is_tried = spec.base_key in tried and spec.outside and spec.home
                findings[place] = _check(agent, limits, load, openings[0] if is_tried else None)
        return spec.model_copy(update=findings[place])

    experiment = experiment.with_entrants(checked)
    _announce(experiment, skip_broken)
    return experiment


def _check_openings(agent: Agent[Any], name: str, openings: list[Position]) -> None:
    try:
        for opening in openings:
            agent.check_opening(opening)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _check(
    agent: Agent[Any], limits: Limits, load: bool, trial_opening: Position | None
) -> dict[str, object]:
    try:
        with contextlib.closing(agent):
            if load and not agent.is_all_built_in:
                agent.prepare()
            if trial_opening:
                _play_a_little(agent, trial_opening, limits)
            notes = (*agent.warnings(), *_too_slow(agent.thinking_time, limits.time_limit))
    except RulesError:
        raise
    except (Exception, SystemExit) as error:
        if not (isinstance(error, InputError) or agent.is_plug_in):
            raise
        reason = str(error) if isinstance(error, InputError) else traceback.format_exc().strip()
        return {"status": "broken", "notes": (reason,), "observed": agent.observed_so_far()}
    return {"notes": notes, "observed": agent.observed_so_far()}


def _play_a_little(agent: Agent[Any], position: Position, limits: Limits) -> None:
    """Ask it for a move at each of its turns in a random game: once, or until time is up."""
    agent.start(0, seat := position.to_move)
    deadline = monotonic() + _TRIAL_SECONDS
    with contextlib.suppress(Fault):  # it will recur in a game, and count there
        while position.legal and monotonic() < deadline:
            if position.to_move == seat:
                agent.choose(position, limits.time_limit)
            position = position.after(random_move(position, 0))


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
