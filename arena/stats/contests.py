"""The gaps within a field of agents, or of an option's values.

`Questions` says which fields a run asks about, a `Contest` finds the best of one, and
`Comparisons` holds the gap of every couple, for the tables.
"""

import itertools
import math
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from functools import cached_property

import numpy as np

from arena.model.experiment import AgentSpec, Experiment

from .gaps import Gap, Standard
from .interval import ALPHA, ROUNDING, Floats, holm
from .pairs import Flags
from .scores import Scores
from .sweeps import Group, Sweep, matching, separate_sweeps

_MOST_COMPARED_IN_FULL = 40  # beyond this, only the leader is compared with the rest
_FEWEST_IN_A_CIRCLE = 3

Field = Mapping[str, Group]
"""The rivals in a contest, by name. Each is one agent, or all those with one value of an option."""


class Questions:
    """What a run asks: about its pairings, its agents, swept options, or a baseline."""

    def __init__(self, experiment: Experiment) -> None:
        self.agents: Field = {a.name: {"": a} for a in experiment.agents if a.plays}
        pairings = len(experiment.pairings)
        self.of_pairings = len(self.agents) == 1 or pairings == 1
        has_baseline = experiment.baseline in self.agents and not self.of_pairings
        self.baseline = experiment.baseline if has_baseline else None
        self.of_baseline = has_baseline and experiment.until != "best"
        self.options: list[Sweep] = []
        if not (self.of_pairings or self.of_baseline):
            self.options = list(filter(self.is_of_agents, separate_sweeps(experiment)))
        one_sweep = all(len(sweep.agents) == len(self.agents) for sweep in self.options)
        only_options = bool(self.options and one_sweep and experiment.opponents)
        self.of_agents = not (self.of_pairings or self.of_baseline or only_options)
        if self.of_pairings:
            self.count = pairings
        elif self.of_baseline:
            self.count = len(self.agents) - 1
        else:  # a leader is picked by its results, so any couple might have become a question
            self.count = _couples_in(self.fields)

    def beside_baseline(self, scores: Scores, clear: Container[str] = ()) -> dict[str, Gap]:
        """Give each other agent's gap to the baseline. Some may be known to be `clear`."""
        if not self.baseline:
            return {}
        others = {name: group[""] for name, group in self.agents.items()}
        baseline = others.pop(self.baseline)
        standard = Standard(ALPHA / len(others), scores.pairs.within)
        return {
            name: Gap(scores, [agent], [baseline], standard, is_known_clear=name in clear)
            for name, agent in others.items()
        }

    @property
    def fields(self) -> list[Field]:
        """The fields whose best member the run asks for."""
        options: list[Field] = [sweep.groups for sweep in self.options]
        return [self.agents, *options] if self.of_agents else options

    def is_of_agents(self, sweep: Sweep) -> bool:
        """Whether this sweep is of the config's agents, and not of an opponent."""
        return sweep.agents[0].name in self.agents


def _couples_in(fields: Iterable[Field]) -> int:
    return sum(math.comb(len(field), 2) for field in fields)


def best_set_alpha(field: Field) -> float:
    """Give the level at which a member of this field is ruled out as its best.

    The best is ruled out only if one of its rivals seems to beat it, which is a one-sided test
    for each. Two equals would be told apart twice as often as that, so they count as three.
    """
    return 2 * ALPHA / max(len(field) - 1, 2)


class Contest:
    """Who leads a field, by what gaps, and who else could be the best."""

    def __init__(
        self, scores: Scores, field: Field, standard: Standard, dropped: Collection[str] = ()
    ) -> None:
        """Those `dropped` from a race are known not to be the best."""
        self.field, self.standard = field, standard
        self._scores, self._dropped = scores, dropped
        leader = max((name for name in field if name not in dropped), key=self._record)
        tried = {leader: self._gaps_from(leader)}
        # Some may have played fewer seeds, or other opponents: only a paired gap is fair to them.
        while (ahead := self._furthest_ahead(tried[leader])) and ahead not in tried:
            leader = ahead
            tried[leader] = self._gaps_from(leader)
        self.leader, self.gaps = leader, tried[leader]

    @cached_property
    def rivals(self) -> list[str]:
        """Those besides the leader that could be the best, the nearest first."""
        order = list(self.gaps)

        def is_beaten(name: str) -> bool:
            stronger = order[: order.index(name)] if len(order) < _MOST_COMPARED_IN_FULL else []
            return any(self.gap(other, name).is_ahead for other in stronger)

        unbeaten = (name for name, gap in self.gaps.items() if not gap.is_ahead)
        return [name for name in unbeaten if name not in self._dropped and not is_beaten(name)]

    @property
    def runner_up(self) -> str:
        return (self.rivals or list(self.gaps))[0]

    @property
    def candidates(self) -> list[str]:
        return [self.leader, *self.rivals]

    @property
    def nearest_gap(self) -> Gap:
        return self.gaps[self.runner_up]

    @property
    def rival_gaps(self) -> list[Gap]:
        return [self.gaps[rival] for rival in self.rivals]

    @property
    def is_settled(self) -> bool:
        """Whether the leader's relation to every rival is known."""
        return all(gap.is_settled for gap in self.rival_gaps)

    @property
    def is_lopsided(self) -> bool:
        """Whether no opponent is fit to tell the leader from any of its rivals."""
        gaps = [gap for gap in self.rival_gaps if not gap.twins]
        return bool(gaps) and all(gap.is_lopsided for gap in gaps)

    @property
    def leader_will_do(self) -> bool:
        """Whether the leader is the best, or else `within` of it."""
        return all(gap.leader_will_do for gap in self.rival_gaps)

    @property
    def rivals_play_alike(self) -> bool:
        """Whether every rival has played the very same games as the leader."""
        return all(gap.play_alike for gap in self.rival_gaps)

    @cached_property
    def circle(self) -> list[str]:
        """The shortest chain of agents, each beating the next, that leads back to the leader.

        It counts only among those at the front, and if none that could be the best is unbeaten.
        """
        front = list(dict.fromkeys([*self.candidates, *self.gaps]))
        front = front[: max(len(self.candidates), _FEWEST_IN_A_CIRCLE)]
        if len(front) < _FEWEST_IN_A_CIRCLE or not self.nearest_gap.mutual:
            return []
        beats = self._scores.clear_wins([self.field[name][""] for name in front])
        if not beats[:, : len(self.candidates)].any(axis=0).all():
            return []
        chains, reached = [[0]], {0}
        for chain in chains:  # breadth first, as it grows
            if beats[chain[-1], 0]:
                return [front[place] for place in chain]
            new = sorted(set(np.flatnonzero(beats[chain[-1]]).tolist()) - reached)
            reached.update(new)
            chains += [[*chain, place] for place in new]
        return []

    def gap(self, name: str, other: str) -> Gap:
        return Gap(self._scores, *matching(self.field[name], self.field[other]), self.standard)

    def _gaps_from(self, leader: str) -> dict[str, Gap]:
        """Give the leader's gap to each of the others, the nearest first.

        Of those that were dropped, the nearest is the one that lasted longest.
        """
        gaps = {name: self.gap(leader, name) for name in self.field if name != leader}

        def distance(name: str) -> tuple[float, float]:
            margin = gaps[name].overall
            lasted = margin.pairs if name in self._dropped else math.inf
            return -lasted, math.inf if math.isnan(margin.value) else margin.value

        return {name: gaps[name] for name in sorted(gaps, key=distance)}

    def _furthest_ahead(self, gaps: dict[str, Gap]) -> str | None:
        nearest = next((name for name in gaps if name not in self._dropped), None)
        return nearest if nearest and gaps[nearest].overall.value < -ROUNDING else None

    def _record(self, name: str) -> tuple[int, float]:
        """How many pairs a member has played, and its mean score in them."""
        values = np.concatenate([self._scores.of(a).values for a in self.field[name].values()])
        played = values[~np.isnan(values)]
        return len(played), float(played.sum() / max(len(played), 1))


class Comparisons:
    """The gaps of one table, whose p-values are corrected together for their number.

    The table has a row for each entry of each gap's `breakdown`.
    """

    def __init__(
        self,
        scores: Scores,
        fields: Mapping[tuple[str, ...], Field],
        ranked: Callable[[Field], list[str]],
        *,
        tables: int,
        questions: int,
        baseline: AgentSpec | None,
    ) -> None:
        """Compare the members of each field, which stands under the labels that its rows share.

        So many `tables` share one allowance for false alarms. If the overall rows are among the
        `questions` that a stopping rule has asked, they are corrected only for those. A field
        that holds the `baseline` is compared with that member alone.
        """
        bases = {labels: _holder(field, baseline) for labels, field in fields.items()}
        possible = sum(len(f) - 1 if bases[key] else _couples_in([f]) for key, f in fields.items())
        standard = Standard(ALPHA / max(possible, 1), scores.pairs.within)
        self.items: list[Gap] = []
        self.labels: list[tuple[str, ...]] = []  # the field's, the subject and the baseline
        for labels, field in fields.items():
            for base, subject in _compared(field, ranked, bases[labels]):
                ours, theirs = matching(field[subject], field[base])
                gap = Gap(scores, ours, theirs, standard)
                if ours and len(gap.breakdown.opponents):
                    self.items.append(gap)
                    self.labels.append((*labels, subject, base))

        self.samples = [gap.breakdown.sample for gap in self.items]
        self.starts = np.cumsum([0, *(len(sample.size) for sample in self.samples)])  # of rows
        self.size = joined(sample.size for sample in self.samples)
        # A leader is picked by its results, so the comparisons left out count as well.
        self.tests = round((self.size > 1).sum() * possible / max(len(self.items), 1))
        self.p_value = joined(sample.p_value() for sample in self.samples)
        self.p_adjusted = np.minimum(tables * holm(self.p_value, self.tests), 1)
        if questions:
            overall = self.starts[1:] - 1
            as_asked = questions * self.p_value[overall]
            self.p_adjusted[overall] = np.minimum(self.p_adjusted[overall], as_asked)

    def significant(self, index: int) -> Flags:
        """Say against which opponents the difference of one of `items` is beyond chance."""
        return self.p_adjusted[self.starts[index] : self.starts[index + 1]] < ALPHA


def _holder(field: Field, agent: AgentSpec | None) -> str | None:
    """Name the member of a field that includes this agent."""
    holders = (name for name, group in field.items() if agent in group.values())
    return next(holders, None) if agent else None


def _compared(
    field: Field, ranked: Callable[[Field], list[str]], base: str | None
) -> Iterable[tuple[str, str]]:
    """Give each baseline with its subject: every couple, or in a large field the leader's alone."""
    if base:
        return [(base, other) for other in field if other != base]
    if len(field) <= _MOST_COMPARED_IN_FULL:
        return itertools.combinations(field, 2)
    leader, *others = ranked(field)
    return [(other, leader) for other in others]


def joined(parts: Iterable[Floats]) -> Floats:
    """Concatenate arrays, of which there may be none."""
    return np.concatenate([np.empty(0), *parts])
