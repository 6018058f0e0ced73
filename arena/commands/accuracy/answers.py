"""Asking every agent of a config for its move in the same solved positions."""

import collections
import contextlib
import itertools
import logging
from collections.abc import Sequence
from typing import Any

from arena.agent import Agent, Fault
from arena.common.errors import InputError
from arena.games import Game, Position
from arena.games.clock import TimeControl
from arena.model.experiment import AgentSpec, Experiment, Limits
from arena.running.referee import Seat
from arena.running.session import Session
from arena.running.workers.watchdog import prepare_watched, watching
from arena.stats.accuracy import LOSS, GradedMove

from .blunders import Blunder, blunder_of
from .positions import SolvedPosition
from .tasks import chunks, gather

log = logging.getLogger(__name__)

_POSITIONS_A_TASK = 50

Answer = int | str
"""A move, or what went wrong."""


def able_agents(experiment: Experiment, solved: Sequence[SolvedPosition]) -> list[AgentSpec]:
    """List the agents that can start from these positions, and warn of the others."""
    by_length = {len(each.position.history): each.position for each in solved}
    able = []
    for spec in experiment.entrants:
        try:
            with contextlib.closing(spec.build(solved[0].position.game)) as agent:
                agent.check_openings(list(by_length.values()))
            able.append(spec)
        except InputError as error:
            log.warning("%s is left out, as it cannot start in mid-game: %s", spec.name, error)
    if not able:
        raise InputError("none of these agents can start in mid-game: grade a run of them instead")
    return able


def grade_answers(
    agents: Sequence[AgentSpec],
    solved: Sequence[SolvedPosition],
    limits: Limits,
    session: Session,
    progress: bool,
) -> tuple[list[GradedMove], list[Blunder]]:
    numbered = list(enumerate(each.position for each in solved))
    parts = list(chunks(numbered, _POSITIONS_A_TASK))
    game, total, before = solved[0].position.game, len(agents) * len(solved), None
    # Again, if a heuristic's tables have proved wrong meanwhile.
    while before != (now := [_wrong_tables(spec, game) for spec in agents]):
        before, tasks = now, ((spec, limits, part) for spec in agents for part in parts)
        asked = itertools.chain.from_iterable(session.map(answer, tasks))
        answers = gather(asked, total, unit="moves graded", progress=progress)
    grades, blunders = [], []
    for spec, own in zip(agents, chunks(answers, len(solved)), strict=True):
        _warn_of_faults(spec, own)
        for number, ((position, results), move) in enumerate(zip(solved, own, strict=True)):
            ungraded = GradedMove(spec.name, number, len(position.history) + 1)
            played = None if isinstance(move, str) else move
            grades.append(ungraded.graded(results, LOSS if played is None else results[played]))
            if grades[-1].blunder:
                blunders.append(blunder_of("", grades[-1], position, results, played))
    return grades, blunders


def _wrong_tables(spec: AgentSpec, game: Game) -> frozenset[str]:
    code = spec.build(game).user_code
    return code.observed().wrong_tables if code else frozenset()


def _warn_of_faults(spec: AgentSpec, answers: Sequence[Answer]) -> None:
    faults = collections.Counter(given for given in answers if isinstance(given, str))
    if faults:
        log.warning(
            "%s gave no move in %d of %d positions, which count as lost; most often: %s",
            *(spec.name, faults.total(), len(answers), faults.most_common(1)[0][0]),
        )


def answer(spec: AgentSpec, limits: Limits, asked: Sequence[tuple[int, Position]]) -> list[Answer]:
    agent = spec.prepared(asked[0][1].game, limits, prepare_watched)
    control = spec.time_control(limits)
    with contextlib.closing(agent), watching([agent], [control]):
        return [_ask(agent, position, seed, control) for seed, position in asked]


def _ask(agent: Agent[Any], position: Position, seed: int, control: TimeControl | None) -> Answer:
    seat = Seat(agent, control)
    seat.start(seed, position.to_move)
    try:
        return seat.choose(position).move
    except Fault as fault:
        return str(fault)
    finally:
        agent.finish(position, None)
