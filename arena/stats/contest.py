"""The best of several agents, or of an option's values: who leads, and who else could be best."""

from collections.abc import Collection, Mapping
from functools import cached_property

import numpy as np

from arena.model.experiment import AgentSpec

from .gaps import Gap, Standard, gap_between
from .interval import ALPHA
from .scores import Scores
from .sweeps import Group, matching

MOST_COMPARED_IN_FULL = 40  # beyond this, only the leader is compared with the rest
_ROUNDING = 1e-9

Field = Mapping[str, Group]


def field_of(agents: Collection[AgentSpec]) -> Field:
    return {agent.name: {"": agent} for agent in agents if agent.status == "ok"}


def best_set_alpha(field: Field) -> float:
    """The best is ruled out only if one of its rivals seems to beat it: a one-sided test each.

    Two equals would be told apart twice as often as that, so they count as three.
    """
    return 2 * ALPHA / max(len(field) - 1, 2)


class Contest:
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
            leader, tried[ahead] = ahead, self._gaps_from(ahead)
        self.leader, self.gaps = leader, tried[leader]

    @cached_property
    def rivals(self) -> list[str]:
        """Those besides the leader that could be the best, the nearest first."""
        order = list(self.gaps)

        def is_beaten(name: str) -> bool:
            stronger = order[: order.index(name)] if len(order) < MOST_COMPARED_IN_FULL else []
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
    def is_lopsided(self) -> bool:
        """Is no opponent fit to tell the leader from any of its rivals?"""
        gaps = [gap for gap in self.rival_gaps if not gap.twins]
        return bool(gaps) and all(gap.is_lopsided for gap in gaps)

    def gap(self, name: str, other: str) -> Gap:
        sides = matching(self.field[name], self.field[other])
        return gap_between(self._scores, *sides, self.standard)

    def _gaps_from(self, leader: str) -> dict[str, Gap]:
        """The nearest first. Of those dropped, the nearest is the one that lasted longest."""
        gaps = {name: self.gap(leader, name) for name in self.field if name != leader}

        def distance(name: str) -> tuple[int, float]:
            margin = gaps[name].overall
            dropped = int(margin.pairs) if name in self._dropped else np.iinfo(int).max
            return -dropped, np.nan_to_num(margin.value, nan=np.inf)

        return {name: gaps[name] for name in sorted(gaps, key=distance)}

    def _furthest_ahead(self, gaps: dict[str, Gap]) -> str | None:
        nearest = next((name for name in gaps if name not in self._dropped), None)
        return nearest if nearest and gaps[nearest].overall.value < -_ROUNDING else None

    def _record(self, name: str) -> tuple[int, float]:
        """Its pairs, and its mean score in them."""
        values = np.concatenate([self._scores.of(a).values for a in self.field[name].values()])
        played = values[~np.isnan(values)]
        return len(played), float(played.sum() / max(len(played), 1))
