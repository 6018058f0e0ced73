"""The parts that sentences share: short names, opponents, faults, and changes to the config."""

from collections.abc import Mapping, Sequence

from arena.common.text import listing, plural
from arena.model.names import agent_labels
from arena.report.wording import FAULTS
from arena.stats.findings import Findings
from arena.stats.frames import Faults
from arena.stats.gaps import Gap
from arena.stats.outlook import Changes
from arena.stats.pairs import Indices

MATCH_FLAGS = {
    "seeds": "--seeds",
    "until": "--until",
    "sprt": "--sprt",
    "openings": "--opening-plies",
}
_LONGEST_NAME = 60

Line = tuple[str, str]  # a label, and its sentences
Step = tuple[str, Changes]  # what to do next


class Phrases:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.experiment = findings, findings.experiment
        self.labels = agent_labels(self.experiment, _LONGEST_NAME)
        within = self.experiment.within
        self.within = "1 point" if within == 1 else f"{within:g} points"

    def names(self, agents: Sequence[str], conjunction: str = "and") -> str:
        return listing([self.labels[agent] for agent in agents], 3, conjunction)

    def sides(self, gap: Gap) -> list[str]:
        return [self.labels[side[0].name] for side in gap.sides]

    def against(self, gap: Gap, places: Indices) -> str:
        """Say whom a gap's scores were made against."""
        if self.experiment.opponents:
            return f"against {self.names(self.findings.scores.names(places))}"
        return "in the games that do not repeat" if gap.repeating else "in the round robin"

    @property
    def against_yardstick(self) -> str:
        return self.against(self.findings.contest.nearest_gap, self.findings.scoreboard.yardstick)

    def unfit(self, opponents: Mapping[str, float], whom: str) -> str:
        """Say what is wrong with opponents against which the scores are so high or so low."""
        kinds = {"too weak" if score > 0.5 else "too strong": None for score in opponents.values()}
        verb = "is" if len(opponents) == 1 else "are"
        return f"{self.names(list(opponents))} {verb} {' or '.join(kinds)} to tell {whom} apart"

    def faults(self, agent: str, faults: Faults) -> str:
        what = listing([FAULTS[cause] for cause in faults.causes], 3, "or")
        return f"{self.labels[agent]} {what} in {faults.games:,} of {plural(faults.out_of, 'game')}"

    def step(self, goal: str, changes: Changes) -> Step:
        """Word changes to a config's keys, or to the flags of a match."""
        given, removed = [], []
        for key, value in changes.items():
            flag = MATCH_FLAGS.get(key) if self.experiment.is_match else None
            if value is None:
                removed.append(f"`{flag or key}`")
            else:
                given.append(f"`{flag} {value}`" if flag else f"`{key}: {value}`")
        ways = [f"with {listing(given)}"] if given else []
        if removed:
            ways.append(f"without {listing(removed)}")
        return f"{goal}, run it again {listing(ways)}.", changes
