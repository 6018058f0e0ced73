"""Finding the winner: trials on common seeds, then a play-off of the best on further ones.

Nothing is saved but the games. Given the same scores the sampler asks the same questions, so
a search resumes by starting again and finding its first answers in the store.
"""

import logging
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arena.common.errors import InputError
from arena.common.text import plural
from arena.config.specs import BadOptions
from arena.model.experiment import AgentSpec, Experiment, full_name

from .plan import Plan
from .problem import Problem
from .sampling import source_of_points
from .space import Point
from .stages import StageRunner, Totals

log = logging.getLogger(__name__)

_MOST_IDLE_GENERATIONS = 10  # in a row without a new agent: the sampler has settled
_REFUSED_SCORE = 0.0  # steers the sampler away


@dataclass
class Trial:
    values: dict[str, Any]
    point: Point | None  # None for a starting agent outside the ranges, which cannot win
    spec: AgentSpec
    totals: list[Totals] = field(default_factory=list)  # on the common seeds, then by round

    @property
    def score(self) -> float:
        return self.totals[0].score

    @property
    def total(self) -> Totals:
        return Totals(*map(sum, zip(*self.totals, strict=True)))


class Search(NamedTuple):
    trials: list[Trial]  # in the order that they were played; the first is the starting agent
    combinations: int  # that were asked about, even if refused or the same agent as another


def search(problem: Problem, plan: Plan, runner: StageRunner, seed: int) -> Search:
    agent = problem.agent
    values = {key: agent.starting_value(key) for key in problem.space}
    start = Trial(values, problem.starting_point(), agent.start)
    start.totals = runner.play(plan.search, [start.spec])
    source = source_of_points(problem.space, plan.trials, seed)
    if start.point is not None:
        source.know(start.point, start.score)

    trials = {start.spec.key: start}  # by identity, so that an agent met again costs nothing
    refusals: dict[str, str] = {}
    seen = {frozenset(start.point.items())} if start.point is not None else set()
    idle = 0
    while len(trials) < plan.trials and idle < _MOST_IDLE_GENERATIONS and (points := source.ask()):
        asked: list[Trial | None] = []
        for point in points:
            if len(trials) < plan.trials:
                seen.add(frozenset(point.items()))
                trial = _trial(problem, point, refusals)
                if trial and start.point is None and trial.spec.key == start.spec.key:
                    start.point = point  # it plays as the start does, so the start may win
                asked.append(trial and trials.setdefault(trial.spec.key, trial))
        new = [trial for trial in trials.values() if not trial.totals]
        _play(runner, plan.search, new)
        source.tell([trial.score if trial else _REFUSED_SCORE for trial in asked])
        idle = 0 if new else idle + 1

    if refusals:
        example = ": ".join(next(iter(refusals.items())))
        message = f"the agent refused {plural(len(refusals), 'combination')}, such as {example}"
        if all(trial.point is None for trial in trials.values()):
            raise InputError(f"nothing under `tune` could be tried: {message}")
        log.warning("%s", message)
    return Search(list(trials.values()), len(seen))


def play_off(trials: list[Trial], plan: Plan, runner: StageRunner) -> Trial:
    """Halve the field round by round, going by all its games so far. Ties go to the earlier."""
    finalists = [trial for trial in trials if trial.point is not None]
    for size, stage in plan.play_off:
        finalists = sorted(finalists, key=lambda trial: -trial.total.score)[:size]
        if len(finalists) > 1:
            _play(runner, stage, finalists)
    return max(finalists, key=lambda trial: trial.total.score)


def _trial(problem: Problem, point: Point, refusals: dict[str, str]) -> Trial | None:
    """Make a point's trial, or note the refusal if its values do not go together."""
    values = problem.values(point)
    try:
        return Trial(values, point, problem.agent.variant(values))
    except BadOptions as bad:
        refusals[full_name(problem.agent.name, values)] = bad.complaints[0][1]
        return None


def _play(runner: StageRunner, stage: Experiment, trials: list[Trial]) -> None:
    for trial, totals in zip(trials, runner.play(stage, [t.spec for t in trials]), strict=True):
        trial.totals.append(totals)
