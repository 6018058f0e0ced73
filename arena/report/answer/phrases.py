"""The parts that sentences share: short names, opponents, and the wording of a next step."""

from collections.abc import Mapping, Sequence

from arena.common.text import listing, plural
from arena.model.names import agent_labels
from arena.report.wording import FAULTS
from arena.stats.findings import Findings
from arena.stats.frames import Faults
from arena.stats.pairs import Indices

_LONGEST_NAME = 60
MATCH_FLAGS = {
    "seeds": "--seeds",
    "openings": "--opening-plies",
    "until": "--until",
    "sprt": "--sprt",
}

Line = tuple[str, str]
"""A label, and its sentences."""

Step = tuple[str, Mapping[str, object]]
"""What to do next, in words and as changes to the config."""


class Phrases:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.experiment = findings, findings.experiment
        self.labels = agent_labels(self.experiment, _LONGEST_NAME)
        within = self.experiment.within
        self.within = "1 point" if within == 1 else f"{within:g} points"

    def names(self, agents: Sequence[str], conjunction: str = "and") -> str:
        return listing([self.labels[agent] for agent in agents], 3, conjunction)

    def against(self, places: Indices) -> str:
        """Say whom a score was made against."""
        if not self.experiment.opponents:
            return "in the round robin"
        return f"against {self.names(self.findings.scores.names(places))}"

    def faults(self, agent: str, faults: Faults) -> str:
        what = listing([FAULTS[cause] for cause in faults.causes], 3, "or")
        return f"{self.labels[agent]} {what} in {faults.games:,} of {plural(faults.out_of, 'game')}"

    def change(self, **changes: object) -> Step:
        """Word changes to a config's keys, or to the flags of a match. None removes one."""
        is_match = self.experiment.is_match
        form = "`{} {}`" if is_match else "`{}: {}`"
        keys = {key: MATCH_FLAGS.get(key, key) if is_match else key for key in changes}
        given = [form.format(keys[k], value) for k, value in changes.items() if value is not None]
        removed = [f"`{keys[key]}`" for key, value in changes.items() if value is None]
        words = [f"with {listing(given)}"] * bool(given) + [f"without {listing(removed)}"] * bool(
            removed
        )
        return f"run it {' and '.join(words)}", changes
