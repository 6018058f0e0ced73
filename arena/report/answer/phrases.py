"""The parts that sentences share: short names, opponents, scores and costs."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from arena.common.text import cut_middle, listing
from arena.model.names import agent_labels
from arena.stats.conclusions import notable_forfeits
from arena.stats.findings import Findings
from arena.stats.gaps import Gap
from arena.stats.scores import EACH_OTHER, Side

from .wording import count, ends, fixed, percent, points, whole_percent

NOTABLE_NODES = 1.05
_NOTABLE_TIME = 1.5
_NOTABLE_SECONDS = 1e-3  # among quicker moves, one hiccup of a busy machine makes the difference
_WAYS_TO_FORFEIT = {
    "crash": "crashing",
    "timeout": "running out of time",
    "illegal_move": "making illegal moves",
}
_SAME_COST = "at about the same cost"
_FAR_APART = 0.03  # scores further apart than this need no decimals


class Answer(NamedTuple):
    sentences: list[str]
    is_open: bool = False  # more games would say more
    has_interval: bool = True
    told: tuple[int, ...] = ()  # pairings whose head-to-head results it gives


class Cost(NamedTuple):
    """What a move costs one side beside another, such as "searches half as many nodes"."""

    words: str  # empty if there is nothing to tell
    is_lower: bool = False


class Phrases:
    def __init__(self, findings: Findings, longest_name: int) -> None:
        self.findings, self.experiment = findings, findings.experiment
        self.longest_name = longest_name
        self._labels = agent_labels(self.experiment, longest_name) | {EACH_OTHER: "each other"}
        within = self.experiment.within
        self.within = "1 point" if within == 1 else f"{within:g} points"

    def name(self, agent: str) -> str:
        return self._labels[agent]

    def family(self, family: str) -> str:
        return cut_middle(self.findings.family_labels[family], self.longest_name)

    def names(self, agents: Sequence[str], conjunction: str = "and") -> str:
        """List these agents, naming up to three."""
        return listing(list(map(self.name, agents)), 2, conjunction)

    def against(self, gap: Gap) -> str:
        """Say against whom the gap that is shown was measured."""
        if gap.mutual and not gap.repeating:
            return "in the round robin"
        opponents = self.findings.scores.names(gap.shown.places)
        if len(opponents) <= 2:
            return f"against {self.names(opponents)}"
        which = "the" if len(opponents) == len(self.experiment.opponents) else "a selection of"
        return f"against {which} {count(len(opponents))} opponents"

    def where(self, gap: Gap) -> str:
        """End a clause with `against`, unless the gap was measured against everyone."""
        is_everyone = len(gap.shown.places) >= len(self.experiment.opponents)
        return "" if gap.mutual or is_everyone else f" {self.against(gap)}"

    def mismatch(self, gap: Gap) -> str:
        """Say what is wrong with the opponents of a lopsided gap."""
        if (gap.levels > 0.5).all():
            return "too weak"
        return "too strong" if (gap.levels < 0.5).all() else "too weak or too strong"

    def scores(self, gap: Gap, ours: str, theirs: str) -> str:
        """Write a sentence with both sides' scores, and the interval of the gap."""
        margin = gap.shown
        rough = abs(margin.value) >= _FAR_APART
        first, second = (f"{whole_percent(s)}%" if rough else percent(s) for s in margin.scores)
        _, low, high = margin.estimate()
        if low > 0 and not gap.is_ahead:  # the interval allows for no other comparison
            lead = f"a lead of {points(margin.value)} that could still be luck"
        elif low > 0:
            lead = "a lead of {} to {} points".format(*ends(100 * low, 100 * high))
        elif round(100 * low, 1) == 0:
            lead = f"{ours.lower()} may be level, or {points(high)} ahead"
        else:
            lead = f"{ours.lower()} may be {points(-low)} behind or {fixed(100 * high)} ahead"
        return f"{ours} scores {first} {self.against(gap)} and {theirs} {second}: {lead}."

    def cost(self, ours: Side, theirs: Side) -> Cost:
        """Compare costs in nodes, or in time where the nodes differ in kind or in price."""
        cost = self.findings.cost
        (our_nodes, our_time), (their_nodes, their_time) = cost(ours), cost(theirs)
        same_kind = our_nodes > 0 and their_nodes > 0 and ours[0].type == theirs[0].type
        nodes = our_nodes / their_nodes if same_kind else 1
        if min(our_time, their_time) > 0 and max(our_time, their_time) >= _NOTABLE_SECONDS:
            time = float(f"{our_time / their_time:.2g}")
            nodes_tell = same_kind and _factor(time / nodes) < 2 * _NOTABLE_TIME
            if _factor(time) >= _NOTABLE_TIME and not nodes_tell:
                return Cost(f"takes {_amount(time, 'much', 'less')} time a move", time < 1)
        if _factor(nodes) >= NOTABLE_NODES:
            return Cost(f"searches {_amount(nodes, 'many', 'fewer')} nodes", nodes < 1)
        return Cost(_SAME_COST if same_kind else "", True)

    def price(self, gap: Gap, *, is_better: bool = True) -> str:
        """Add the cost to a claim that the gap's first side is the better, or the worse."""
        words, is_lower = self.cost(*gap.sides)
        if words in ("", _SAME_COST):
            return words and f", {words}"
        return f", {'and' if is_lower == is_better else 'but'} it {words}"

    def saving(self, gap: Gap, ours: str, theirs: str) -> str:
        """Add which side is the cheaper to a claim that strength does not decide."""
        words, is_lower = self.cost(*gap.sides)
        if words in ("", _SAME_COST):
            return words and ", and they cost about the same"
        if is_lower:
            return f", and {ours} {words}"
        return f", and {theirs} {self.cost(*gap.sides[::-1]).words}"

    @cached_property
    def forfeits(self) -> dict[str, tuple[int, str]]:
        """How many games each agent lost by faults, and how. The worst agent comes first."""
        return {
            name: (games, listing([_WAYS_TO_FORFEIT[cause] for cause in causes]))
            for name, (games, causes) in notable_forfeits(self.findings).items()
        }

    def excuse(self, gap: Gap) -> str:
        """Add to a claim about two agents that one lost games by faults, if it did."""
        for agent, *_ in gap.sides:
            if agent.name in self.forfeits:
                return f", but {self.name(agent.name)} lost games by {self.forfeits[agent.name][1]}"
        return ""


def _factor(ratio: float) -> float:
    return max(ratio, 1 / ratio)


def _amount(ratio: float, many: str, fewer: str) -> str:
    if round(_factor(ratio), 1) == 2:
        return f"{'twice' if ratio > 1 else 'half'} as {many}"
    if ratio < 1:
        return f"{whole_percent(1 - ratio)}% {fewer}"
    if ratio < 2:
        return f"{100 * (ratio - 1):.0f}% more"
    return f"{float(f'{ratio:.2g}'):,g} times as {many}"
