"""Asking every agent of a config for its move in the same puzzles."""

import collections
import contextlib
import logging
from collections.abc import Sequence
from typing import Any

from ..agent import Agent, Fault
from ..errors import InputError
from ..experiment.model import AgentSpec, Experiment, Limits
from ..games import Position, find_game
from ..running.batch import prepared
from ..running.pool import Pool
from ..running.referee import Seat
from ..running.watchdog import watching
from .judge import LOSS
from .puzzles import Puzzle
from .tally import Mark
from .work import chunks, gather, in_order

log = logging.getLogger(__name__)

_PUZZLES_A_TASK = 50

Answer = int | str
"""A move, or what went wrong."""


def check_agents(experiment: Experiment) -> None:
    """Compile each agent once, here, and refuse those that cannot be loaded."""
    game = find_game(experiment.game)
    notes: dict[str, None] = {}  # by family, so that a sweep says each thing once
    for spec in experiment.entrants:
        try:
            with contextlib.closing(prepared(spec, game, experiment.limits)) as agent:
                notes |= dict.fromkeys(f"{spec.family}: {note}" for note in agent.warnings())
        except InputError as error:
            raise InputError(f"{spec.name} cannot be loaded: {error}") from None
    for note in notes:
        log.warning("%s", note)


def able_agents(experiment: Experiment, puzzles: Sequence[Puzzle]) -> list[AgentSpec]:
    """The agents that can start from these positions. The user hears of the others."""
    by_length = {len(puzzle.position.history): puzzle.position for puzzle in puzzles}
    able = []
    for spec in experiment.entrants:
        try:
            with contextlib.closing(spec.build(puzzles[0].position.game)) as agent:
                for position in by_length.values():
                    agent.check_opening(position)
            able.append(spec)
        except InputError as error:
            log.warning("%s is left out, as it cannot start in mid-game: %s", spec.name, error)
    if not able:
        raise InputError("none of these agents can start in mid-game: grade a run of them instead")
    return able


def quiz(
    agents: Sequence[AgentSpec],
    puzzles: Sequence[Puzzle],
    limits: Limits,
    pool: Pool,
    progress: bool,
) -> list[Mark]:
    numbered = list(enumerate(puzzle.position for puzzle in puzzles))
    tasks = ((spec, limits, part) for spec in agents for part in chunks(numbered, _PUZZLES_A_TASK))
    total = len(agents) * len(puzzles)
    answers = gather(in_order(pool, answer, tasks), total, unit="moves graded", progress=progress)
    marks = []
    for spec, own in zip(agents, chunks(answers, len(puzzles)), strict=True):
        _warn_of_faults(spec, own)
        for number, ((position, results), move) in enumerate(zip(puzzles, own, strict=True)):
            mark = Mark(spec.name, number, len(position.history) + 1)
            marks.append(mark.graded(results, LOSS if isinstance(move, str) else results[move]))
    return marks


def _warn_of_faults(spec: AgentSpec, answers: Sequence[Answer]) -> None:
    faults = collections.Counter(given for given in answers if isinstance(given, str))
    if faults:
        log.warning(
            "%s gave no move in %d of %d positions, which count as lost; most often: %s",
            *(spec.name, faults.total(), len(answers), faults.most_common(1)[0][0]),
        )


def answer(spec: AgentSpec, limits: Limits, asked: Sequence[tuple[int, Position]]) -> list[Answer]:
    agent = prepared(spec, asked[0][1].game, limits)
    with contextlib.closing(agent), watching([agent], limits.time_limit):
        return [_ask(agent, position, seed, limits.time_limit) for seed, position in asked]


def _ask(agent: Agent[Any], position: Position, seed: int, time_limit: float | None) -> Answer:
    seat = Seat(agent, time_limit)
    seat.start(seed, position.to_move)
    try:
        return seat.move(position, position.legal)
    except Fault as fault:
        return str(fault)
    finally:
        agent.finish(position, None)
