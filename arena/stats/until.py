"""`until`: how many seeds each pairing needs. The scheduler and the results both replay this.

The rule looks at the games only when all that it asked for are played, and at no others. So the
workers, an interruption and games stored by other runs change nothing.
"""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from ..experiment import Experiment
from .contest import Contest, Field, best_set_alpha, field_of
from .gaps import Standard, pairing_gap
from .interval import ALPHA
from .pairs import Indices, Pairs
from .scores import Scores
from .sweeps import Sweep, separate_sweeps

_FIRST_LOOK = 16  # seeds
_GROWTH = 1.25
_NEARLY_LEVEL = 2  # times `within`

Ending = Literal["settled", "cap", "openings"]


class Questions:
    """What a run asks."""

    def __init__(self, experiment: Experiment) -> None:
        self.agents = field_of(experiment.agents)
        self.of_pairings = len(self.agents) == 1 or len(experiment.pairings) == 1
        self.options: list[Sweep] = []
        if not self.of_pairings:
            self.options = [
                s for s in separate_sweeps(experiment) if s.agents[0].name in self.agents
            ]
        one_sweep = all(len(sweep.agents) == len(self.agents) for sweep in self.options)
        only_options = bool(self.options and one_sweep and experiment.opponents)
        self.of_agents = not (self.of_pairings or only_options)
        # A leader is picked by its results, so any couple might have become a question.
        couples = sum(math.comb(len(field), 2) for field in self.fields)
        self.count = len(experiment.pairings) if self.of_pairings else couples

    @property
    def fields(self) -> list[Field]:
        return [self.agents] * self.of_agents + [sweep.groups for sweep in self.options]


class Until:
    """Play every pairing up to its `seeds`, then `look`; again and again, until it has `ended`."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._questions = experiment, Questions(experiment)
        self._cap, self._supply = len(experiment.seeds), _supply(experiment)
        self._thresholds = np.array([pairing.repeat_threshold for pairing in experiment.pairings])
        self.seeds = np.zeros(len(self._thresholds), dtype=np.intp)
        self.dropped: set[str] = set()
        self.ended: Ending | None = None
        every = np.arange(len(self.seeds))
        for pairings in every[:, None] if self._questions.of_pairings else [every]:
            self.seeds[pairings] = min(_FIRST_LOOK, self._useful_seeds(pairings))

    @classmethod
    def replay(cls, experiment: Experiment, pairs: Pairs) -> "Until":
        until = cls(experiment)
        while not until.ended and ((asked := pairs.up_to(until.seeds)).played == until.seeds).all():
            until.look(asked)
        return until

    def look(self, pairs: Pairs) -> None:
        before, limits = self.seeds.copy(), []
        for pairings in self._open_questions(pairs):
            played = int(before[pairings].min())
            limits.append(self._useful_seeds(pairings, pairs))
            wanted = min(math.ceil(_GROWTH * played), limits[-1])
            self.seeds[pairings] = np.maximum(self.seeds[pairings], wanted)
        if (self.seeds == before).all():
            self.ended = "settled" if not limits else "cap" if self._cap in limits else "openings"

    def _open_questions(self, pairs: Pairs) -> Iterator[Indices]:
        """For each, the pairings that must play on."""
        experiment, questions = self._experiment, self._questions
        standard = Standard(ALPHA / questions.count, experiment.within / 100)
        if questions.of_pairings:
            for index, pairing in enumerate(experiment.pairings):
                gap = pairing_gap(pairs, index, pairing, standard)
                if not (gap.is_settled or (experiment.until == "best" and gap.leader_will_do)):
                    yield gap.pairings
        elif experiment.until == "best":
            yield from self._race(Scores(experiment, pairs), standard.within)
        else:
            scores = Scores(experiment, pairs)
            for field in questions.fields:
                gaps = Contest(scores, field, standard).gaps.values()
                yield from (gap.pairings for gap in gaps if not gap.is_settled)

    def _race(self, scores: Scores, within: float) -> Iterator[Indices]:
        everyone = self._questions.agents
        racing = {name: group for name, group in everyone.items() if name not in self.dropped}
        gaps = Contest(scores, racing, Standard(best_set_alpha(everyone), within)).gaps
        self.dropped.update(name for name, gap in gaps.items() if gap.is_ahead)
        survivors = [gap for gap in gaps.values() if not gap.is_ahead]
        if not all(gap.leader_will_do for gap in survivors):
            # One that is nearly level would take long to drop, so it rests once the leader will do.
            resting = _NEARLY_LEVEL * within
            yield from (
                gap.pairings
                for gap in survivors
                if not (gap.leader_will_do and gap.close.value < resting)
            )

    def _useful_seeds(self, pairings: Indices, pairs: Pairs | None = None) -> int:
        """The cap, or fewer where further seeds would only repeat games."""
        if not self._thresholds[pairings].any():
            return self._supply
        # Outside code may use randomness, so it gets a second round of the openings to show it.
        if pairs and (pairs.repeated[pairings].sum(axis=1) == pairs.played[pairings]).all():
            return min(2 * self._supply, self._cap)
        return self._cap


def _supply(experiment: Experiment) -> int:
    """After how many seeds no new board is left; the cap, if the run cannot get that far."""
    if experiment.source and experiment.source.size > len(experiment.seeds):
        return len(experiment.seeds)
    first: dict[str, int] = {}
    return 1 + max(first.setdefault(board, n) for n, board in enumerate(experiment.boards()))
