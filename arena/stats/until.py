"""`until`: how many seeds each pairing needs. The scheduler and the results both replay this.

The rule looks at the games only when all that it asked for are played, and at no others. So the
workers, an interruption and games stored by other runs change nothing.
"""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from arena.model.experiment import Experiment

from .contest import Contest, best_set_alpha
from .gaps import Gap, Standard, pairing_gap
from .interval import ALPHA
from .pairs import Pairs, first_places
from .questions import Questions
from .scores import Scores

_FIRST_LOOK = 16  # seeds
_GROWTH = 1.25
_NEARLY_LEVEL = 2  # times `within`
# Two rounds of the openings show whether outside code has randomness. If it has, two pairs may be
# alike by chance, and it takes more rounds to show that an opening repeats.
_ROUNDS_IF_ALIKE, _ROUNDS_IF_VARIED = 2, 5

StopReason = Literal["settled", "cap", "openings"]


class Until:
    """Play every pairing up to its `seeds`, then `look`; again and again, until it has `ended`."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._questions = experiment, Questions(experiment)
        self._cap, self._supply = len(experiment.seeds), _supply(experiment)
        pairings = experiment.pairings
        self._may_vary = np.array([pairing.repeat_threshold > 0 for pairing in pairings])
        self._first = first_places(p.players for p in pairings)  # of those that share their games
        self.seeds = np.zeros(len(pairings), dtype=np.intp)
        self.dropped: set[str] = set()
        self.ended: StopReason | None = None
        every = np.arange(len(pairings))
        for together in every[:, None] if self._questions.of_pairings else [every]:
            useful = self._cap if self._may_vary[together].any() else self._supply
            self.seeds[together] = min(_FIRST_LOOK, useful)

    @classmethod
    def replay(cls, experiment: Experiment, pairs: Pairs) -> "Until":
        until = cls(experiment)
        while not until.ended and ((asked := pairs.up_to(until.seeds)).played == until.seeds).all():
            until.look(asked)
        return until

    def look(self, pairs: Pairs) -> None:
        before, limits = self.seeds.copy(), []
        for gap in self._open_questions(pairs):
            played = int(before[gap.pairings].min())
            limits.append(self._useful_seeds(gap, played, pairs))
            wanted = min(math.ceil(_GROWTH * played), limits[-1])
            np.maximum.at(self.seeds, self._first[gap.pairings], wanted)
        self.seeds = self.seeds[self._first]
        if not limits:
            self.ended = "settled"
        elif (self.seeds == before).all():
            self.ended = "cap" if self._cap in limits else "openings"

    def _open_questions(self, pairs: Pairs) -> Iterator[Gap]:
        experiment, questions = self._experiment, self._questions
        if questions.of_pairings or experiment.require:
            yield from self._open_pairings(pairs)
        if questions.of_pairings:
            return
        standard = Standard(ALPHA / questions.count, experiment.within / 100)
        if experiment.until == "best":
            yield from self._race(Scores(experiment, pairs), standard.within)
        else:
            scores = Scores(experiment, pairs)
            for field in questions.fields:
                gaps = Contest(scores, field, standard).gaps.values()
                yield from (gap for gap in gaps if not gap.is_settled)

    def _open_pairings(self, pairs: Pairs) -> Iterator[Gap]:
        """Those that are a question still unanswered, or that leave `--require` undecided."""
        experiment, pairings = self._experiment, self._experiment.pairings
        standard = Standard(ALPHA / len(pairings), experiment.within / 100)
        for index, pairing in enumerate(pairings):
            gap = pairing_gap(pairs, index, pairing, standard)
            is_answered = gap.is_settled or (experiment.until == "best" and gap.leader_will_do)
            if (self._questions.of_pairings and not is_answered) or not self._is_judged(gap):
                yield gap

    def _is_judged(self, gap: Gap) -> bool:
        if self._experiment.require == "no-worse":
            # An agent may be clearly behind, and yet by less than `within`.
            return gap.is_no_worse or gap.is_worse
        return not self._experiment.require or gap.is_settled

    def _race(self, scores: Scores, within: float) -> list[Gap]:
        """Drop those that the leader beats. Gives its gaps to those that must play on."""
        everyone = self._questions.agents
        racing = {name: group for name, group in everyone.items() if name not in self.dropped}
        gaps = Contest(scores, racing, Standard(best_set_alpha(everyone), within)).gaps
        self.dropped.update(name for name, gap in gaps.items() if gap.is_ahead)
        survivors = [gap for gap in gaps.values() if not gap.is_ahead]
        if all(gap.leader_will_do for gap in survivors):
            return []
        # One that is nearly level would take long to drop, so it rests once the leader will do.
        near = _NEARLY_LEVEL * within
        return [gap for gap in survivors if not (gap.leader_will_do and gap.close.value < near)]

    def _useful_seeds(self, gap: Gap, played: int, pairs: Pairs) -> int:
        """The cap, or fewer where further seeds would bring no independent pair."""
        if not self._may_vary[gap.pairings].any():
            return self._supply
        # The rounds also show whether an opponent without randomness is left out of the gap, or
        # holds it to one pair a board.
        rounds = _ROUNDS_IF_VARIED if pairs.varied[gap.pairings].any() else _ROUNDS_IF_ALIKE
        if played > rounds * self._supply and gap.overall.pairs <= self._supply:
            return played
        return self._cap


def _supply(experiment: Experiment) -> int:
    """After how many seeds no new board is left; the cap, if the run cannot get that far."""
    if experiment.source and experiment.source.size > len(experiment.seeds):
        return len(experiment.seeds)
    return 1 + int(first_places(experiment.boards()).max())
