"""When a run stops: after a fixed number of seeds, by `sprt`, or by `until`.

A rule reads each pairing's pairs in seed order, and none that it has not asked for. So the
workers, an interruption and games stored by other runs change nothing. The scheduler feeds it
games as they finish, and the results replay it from the store. Nothing of it is saved.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

import numpy as np

from arena.model.experiment import Experiment, Requirement, Sprt

from .betting import AnytimeSample
from .contests import Contest, Questions, best_set_alpha
from .gaps import FIRST_LOOK, Gap, PairingGap, Relation, Standard
from .interval import ALPHA, elo
from .pairs import Pair, Pairs, first_places
from .scores import Means, Scores
from .sprt import SequentialTest

# A round adds this share of the seeds for each few open questions, as a look costs time for each.
_GROWTH, _QUESTIONS_A_STEP, _MOST_GROWTH = 0.05, 4, 0.25
_FEWEST_NEW_SEEDS = 4  # to keep the workers busy
_NEARLY_LEVEL = 2  # times `within`
# Two rounds of the openings show whether outside code has randomness. If it has, two pairs may be
# alike by chance, and it takes more rounds to show that an opening repeats.
_ROUNDS_IF_ALIKE, _ROUNDS_IF_VARIED = 2, 5

StopReason = Literal["settled", "cap", "openings"]

ReadPairs = Callable[[int, range], Iterable[Pair]]
"""Gives a pairing's pairs for these indices of seeds, up to the first that is missing."""


def stopping_rule(experiment: Experiment) -> "StoppingRule":
    """Make the experiment's rule, which has not yet seen any game."""
    if experiment.sprt:
        return SprtRule(experiment, experiment.sprt)
    if experiment.until and experiment.pairings:
        return UntilRule(experiment)
    return StoppingRule(experiment)


class StoppingRule:
    """Says how many `seeds` each pairing must play, given the games so far.

    This class itself is the rule of a fixed number of seeds: it asks for all, and reads none.
    """

    may_ask_for_more = False
    may_ask_for_fewer = False
    anytime = False  # whether the run's intervals must hold at every number of seeds
    settles_questions = False  # whether it holds each of the run's `Questions` to its own level

    def __init__(self, experiment: Experiment) -> None:
        self.pairings = experiment.pairings
        self.seeds = np.full(len(self.pairings), len(experiment.seeds), dtype=np.intp)
        if experiment.listed_seeds:
            self.seeds[:] = experiment.listed_seeds
        self.dropped: set[str] = set()  # agents that are known not to be the best
        self.ended: StopReason | None = None  # given by a rule that ends the run as a whole

    @property
    def reads_games(self) -> bool:
        return self.may_ask_for_more or self.may_ask_for_fewer

    @property
    def has_settled_its_questions(self) -> bool:
        return self.settles_questions and self.ended == "settled"

    def advance(self, read: ReadPairs, pairings: Iterable[int]) -> Sequence[int]:
        """Read what is new in these pairings, and give those whose `seeds` it has set anew."""
        return ()

    def pairing_gap(self, scores: Scores, index: int) -> Gap:
        """Give the gap of one pairing, judged in a way that allows for this rule."""
        is_clear = bool(scores.pairs.clear[index])
        return PairingGap(scores, index, is_known_clear=is_clear)

    def columns(self) -> dict[str, list[Any]]:
        """Give what it adds to the table of pairings."""
        return {}


class SprtRule(StoppingRule):
    """Each pairing plays up to the cap, and is cut short once its own test has decided."""

    may_ask_for_fewer = True

    def __init__(self, experiment: Experiment, sprt: Sprt) -> None:
        super().__init__(experiment)
        self.tests = [SequentialTest(sprt, pairing) for pairing in self.pairings]
        self._boards = experiment.boards()

    def advance(self, read: ReadPairs, pairings: Iterable[int]) -> Sequence[int]:
        decided = []
        for index in pairings:
            test = self.tests[index]
            for pair in read(index, range(test.pairs, self.seeds[index])):
                test.add(self._boards[test.pairs], pair.moves, pair.score)
                if test.decision:
                    self.seeds[index] = test.pairs
                    decided.append(index)
                    break
        return decided

    def pairing_gap(self, scores: Scores, index: int) -> Gap:
        return SequentialGap(scores, index, self.tests[index])

    def columns(self) -> dict[str, list[Any]]:
        return {
            "sprt": [test.decision or "undecided" for test in self.tests],
            "llr": [test.llr for test in self.tests],
        }


class SequentialGap(PairingGap):
    """The gap of a pairing that a sequential test was stopping.

    Accepting one hypothesis only rules the other out. The games may show more than that, but
    only by a sample that holds wherever they stopped.
    """

    def __init__(self, scores: Scores, index: int, test: SequentialTest) -> None:
        super().__init__(scores, index)
        self._test = test

    def _sample(self, by_seed: Means) -> AnytimeSample:
        pairs = self._scores.pairs
        scores, counted = pairs.independent(by_seed.values, by_seed.repeated)
        return AnytimeSample(scores, counted, pairs.within, pairs.has_floor)

    def _short_of_clear(self) -> Relation:
        sprt, decision = self._test.sprt, self._test.decision
        if decision == "H0":
            return Relation.NOT_FAR_AHEAD if sprt.elo1 > 0 else Relation.BEHIND
        if decision == "H1":
            return Relation.NOT_FAR_BEHIND if sprt.elo0 < 0 else Relation.AHEAD
        return Relation.OPEN

    @property
    def seeds_to_settle(self) -> int:
        return super().seeds_to_settle if self._test.decision else self._test.pairs_to_decide()

    def meets(self, require: Requirement) -> bool | None:
        shown = super().meets(require)
        if shown is None and require == "no-worse" and self._test.decision == "H1":
            sprt, least_allowed = self._test.sprt, elo(0.5 - self.standard.within)
            # A pair's standard deviation is at most 1/2, which bounds normalized Elo in Elo.
            worst = sprt.elo0 * (math.sqrt(2) if sprt.model == "normalized" else 1)
            return True if worst >= least_allowed else None
        return shown


class UntilRule(StoppingRule):
    """The run goes in rounds. After each, the pairings behind an open question get more seeds."""

    may_ask_for_more = True
    anytime = True

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.settles_questions = experiment.until == "clear"
        self._experiment, self._questions = experiment, Questions(experiment)
        self._cap, self._supply = len(experiment.seeds), supply_of_openings(experiment)
        self._first = first_places(p.players for p in self.pairings)  # of those that share games
        self._pairs = Pairs.blank(experiment, 0, anytime=True)
        self._seen = np.zeros_like(self.seeds)  # how many pairs each pairing has in `_pairs`

        self._may_vary = self._pairs.repeat_threshold > 0
        # Pairings that are compared with each other start with the same seeds.
        may_vary = self._may_vary if self._questions.of_pairings else self._may_vary.any()
        self.seeds[:] = np.minimum(np.where(may_vary, self._cap, self._supply), FIRST_LOOK)
        self._must_catch_up = experiment.keeps_every_game
        self._start_round()

    def advance(self, read: ReadPairs, pairings: Iterable[int]) -> Sequence[int]:
        set_anew: Sequence[int] = ()
        if self._must_catch_up:
            self._catch_up(read)
            pairings = set_anew = range(len(self.pairings))
        self._collect(read, pairings)
        while not (self._awaited or self.ended):
            self._look()
            self._start_round()
            set_anew = range(len(self.pairings))
            self._collect(read, set_anew)  # the next round may be stored already
        return set_anew

    def _catch_up(self, read: ReadPairs) -> None:
        """Take in every stored game, in rounds, so that a race drops agents as it would have."""
        every, asked, most = range(len(self.pairings)), self.seeds, FIRST_LOOK
        stored = np.array([sum(1 for _ in read(index, range(self._cap))) for index in every])
        while most < stored.max() and (stored >= asked).all():
            self.seeds = np.minimum(stored, most)
            self._start_round()
            self._collect(read, every)
            self._open_questions()
            most = math.ceil(most * (1 + _MOST_GROWTH))
        self.seeds, self._must_catch_up = np.maximum(asked, stored), False
        self._start_round()

    def _start_round(self) -> None:
        self._pairs = self._pairs.widened(int(self.seeds.max()))
        self._awaited = set(np.flatnonzero(self._seen < self.seeds).tolist())

    def _collect(self, read: ReadPairs, pairings: Iterable[int]) -> None:
        for index in self._awaited.intersection(pairings):
            wanted = range(self._seen[index], self.seeds[index])
            if new := list(read(index, wanted)):
                self._pairs.write(index, wanted.start, new)
                self._seen[index] += len(new)
            if len(new) == len(wanted):
                self._awaited.remove(index)

    def _look(self) -> None:
        """Ask for the next round's seeds, or end the run."""
        limits, gaps = [], self._open_questions()
        growth = min(_GROWTH * math.ceil(len(gaps) / _QUESTIONS_A_STEP), _MOST_GROWTH)
        for gap in gaps:
            played = int(self._seen[gap.pairings].min())
            limit = self._useful_seeds(gap, played)
            wanted = min(played + max(math.ceil(growth * played), _FEWEST_NEW_SEEDS), limit)
            np.maximum.at(self.seeds, self._first[gap.pairings], wanted)
            limits.append(limit)
        self.seeds = self.seeds[self._first]
        if not limits:
            self.ended = "settled"
        elif (self.seeds == self._seen).all():
            self.ended = "cap" if self._cap in limits else "openings"

    def _open_questions(self) -> list[Gap]:
        questions, scores = self._questions, Scores(self._experiment, self._pairs)
        gaps: list[Gap] = []
        if questions.of_pairings or self._experiment.require:
            each = (PairingGap(scores, index) for index in range(len(self.pairings)))
            gaps += [gap for gap in each if not (self._is_answered(gap) and self._is_judged(gap))]
        if questions.of_pairings:
            return gaps
        if questions.of_baseline:
            asked = list(questions.beside_baseline(scores).values())
        elif self.settles_questions:
            asked = self._contests(scores)
        else:
            return gaps + self._race(scores)
        return gaps + [gap for gap in asked if not gap.is_settled]

    def _contests(self, scores: Scores) -> list[Gap]:
        """Give each leader's gaps, or none once the agents beat each other in a circle."""
        questions = self._questions
        standard = Standard(ALPHA / questions.count, scores.pairs.within)
        contests = [Contest(scores, field, standard) for field in questions.fields]
        if questions.of_agents and contests[0].circle:
            return []
        return [gap for contest in contests for gap in contest.gaps.values()]

    def _is_answered(self, gap: PairingGap) -> bool:
        """Say whether the run's own questions need no more of this pairing."""
        if not self._questions.of_pairings or gap.is_settled:
            return True
        return not self.settles_questions and gap.leader_will_do

    def _is_judged(self, gap: PairingGap) -> bool:
        """Whether `--require` needs no more of this pairing."""
        require = self._experiment.require
        if require == "no-worse":
            # An agent may be clearly behind, and yet by less than `within`.
            return gap.meets(require) is not None
        return not require or gap.is_settled

    def _race(self, scores: Scores) -> list[Gap]:
        """Drop the agents that the leader beats, and give its gaps to those that must play on."""
        everyone = self._questions.agents
        racing = {name: group for name, group in everyone.items() if name not in self.dropped}
        standard = Standard(best_set_alpha(everyone), scores.pairs.within)
        gaps = Contest(scores, racing, standard).gaps
        self.dropped.update(name for name, gap in gaps.items() if gap.is_ahead)
        survivors = [gap for gap in gaps.values() if not gap.is_ahead]
        if all(gap.leader_will_do for gap in survivors):
            return []
        if (
            not self._experiment.opponents
            and Contest(scores, everyone, standard, self.dropped).circle
        ):
            return []
        # One that is nearly level would take long to drop, so it rests once the leader will do.
        near = _NEARLY_LEVEL * standard.within
        return [gap for gap in survivors if not (gap.leader_will_do and gap.close.value < near)]

    def _useful_seeds(self, gap: Gap, played: int) -> int:
        """Give the cap, or fewer seeds where further ones would bring no independent pair."""
        if not self._may_vary[gap.pairings].any():
            return self._supply
        # The rounds also show whether an opponent without randomness is left out of the gap, or
        # holds it to one pair a board.
        rounds = _ROUNDS_IF_VARIED if self._pairs.varied[gap.pairings].any() else _ROUNDS_IF_ALIKE
        if played > rounds * self._supply and gap.overall.pairs <= self._supply:
            return played
        return self._cap


def supply_of_openings(experiment: Experiment) -> int:
    """Give the number of seeds after which no new board is left, or the cap if that comes first."""
    if experiment.source.size > len(experiment.seeds):
        return len(experiment.seeds)
    return 1 + int(first_places(experiment.boards()).max())
