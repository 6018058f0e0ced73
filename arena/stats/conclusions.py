"""What a run's findings show besides who is ahead. The answer only puts these into words."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from arena.model.experiment import Requirement
from arena.model.records import SEATS, faults_in

from .contests import Contest
from .findings import Findings
from .gaps import LOPSIDED, Gap, Relation
from .interval import ALPHA, holm
from .ratings import expected_scores
from .scores import EACH_OTHER, Means, Scores
from .sweeps import Sweep, option_text

_NOTABLE_FAULTS = 0.01  # of an agent's games
_FEW_DISTINCT = 0.25  # of a pairing's games
_FEWEST_GAMES = 20  # among which to expect variety
_MISFIT = 0.1  # between a score and what the ratings predict
_MISFIT_OF_REPEATS = 0.25  # for a pairing whose few different games are all that it has
_MANY_AGENTS = 10
_MOST_RIVALS = 5  # values of an option that its best one is compared with


# Results against single opponents, which an overall gap may hide or oppose.


class Victory(NamedTuple):
    pairing: int
    winner: str
    loser: str
    wins: int
    losses: int
    score: float


def victories(findings: Findings) -> list[Victory]:
    """Give the clear results between two of the config's agents, the widest first."""
    table = findings.pairings
    is_mutual = table["opponent"].isin(list(findings.questions.agents))
    rows = table.loc[is_mutual & findings.pairs.clear]
    columns = ["agent", "opponent", "wins", "losses", "score"]
    found = []
    for index, agent, opponent, wins, losses, score in rows[columns].itertuples():
        if score > 0.5:
            found.append(Victory(index, agent, opponent, wins, losses, score))
        else:
            found.append(Victory(index, opponent, agent, losses, wins, 1 - score))
    return sorted(found, key=lambda victory: -victory.score)


def opponents_that_differ(findings: Findings, ours: str, theirs: str) -> dict[str, float]:
    """The lead of `ours` against each opponent where it is clear, and large enough to matter."""
    comparisons = findings.comparisons
    for index, (subject, baseline) in enumerate(comparisons.labels):
        if {subject, baseline} != {ours, theirs}:
            continue
        gap = comparisons.items[index]
        leads = (2 * gap.breakdown.sample.mean - 1) * (1 if subject == ours else -1)
        differs = comparisons.significant(index) & (np.abs(leads) >= gap.standard.within)
        entries = np.flatnonzero(differs[:-1]).tolist()  # the last entry is the overall one
        found = {gap.opponents[entry]: float(leads[entry]) for entry in entries}
        unfit = {EACH_OTHER} | _met_once(findings, ours) | _met_once(findings, theirs)
        return {name: lead for name, lead in found.items() if name not in unfit}
    return {}


def _met_once(findings: Findings, agent: str) -> set[str]:
    """Give the opponents against which an agent has a single independent pair."""
    rows = findings.scores.of(findings.questions.agents[agent][""])
    size = findings.pairs.size(rows.values, rows.repeated)
    return set(findings.scores.names(rows.opponent[size <= 1]))


def depends_on_opponent(findings: Findings) -> bool:
    """Say whether the best agents score about the same overall, but not against each opponent."""
    contest = findings.contest

    def depends(rival: str) -> bool:
        gap = contest.gaps[rival]
        if gap.is_small:
            return bool(opponents_that_differ(findings, contest.leader, rival))
        return gap.relation is Relation.SPLIT

    return contest.leader_will_do and any(map(depends, contest.rivals))


def weak_opponents(findings: Findings) -> list[str]:
    """Name the opponents that the lead leaves out, since the two best agents crush them."""
    contest, table = findings.contest, findings.pairings
    gap = contest.nearest_gap
    rows = table[table["agent"].isin([contest.leader, contest.runner_up])]
    lowest = rows.groupby("opponent", sort=False)["score"].min()
    unused = findings.scores.names(np.setdiff1d(gap.overall.places, gap.shown.places))
    return [name for name in unused if lowest[name] >= LOPSIDED]


# Reasons to distrust the figures.


class Misfit(NamedTuple):
    pairing: int
    expected: float
    score: float


def worst_misfit(findings: Findings) -> Misfit | None:
    """Find the pairing that the ratings predict worst, if they miss any by enough to matter."""
    experiment, sample = findings.experiment, findings.pairs.by_pairing
    if findings.questions.of_pairings or len(experiment.opponents) == 1:
        return None  # each pairing then has a rating of its own to fit it
    expected = np.clip(expected_scores(experiment, findings.ratings), 1e-9, 1 - 1e-9)
    error = np.nan_to_num(np.abs(sample.mean - expected))
    beyond_chance = holm(sample.p_value(expected), len(error)) < ALPHA
    is_exact = 2 * sample.size <= findings.pairs.played
    bad = (beyond_chance & (error >= _MISFIT)) | (is_exact & (error >= _MISFIT_OF_REPEATS))
    if not bad.any():
        return None
    worst = int(np.argmax(error * bad))
    return Misfit(worst, expected[worst], sample.mean[worst])


def with_few_distinct_games(findings: Findings) -> pd.DataFrame:
    """List the pairings whose games count in full, though few of them differ."""
    table = findings.pairings
    few = _FEW_DISTINCT * table["games"]
    return table[
        (table["distinct_games"] <= few)
        & (2 * table["independent_pairs"] > few)
        & (table["games"] >= _FEWEST_GAMES)
    ]


def is_leader_flattered(findings: Findings) -> bool:
    """Say whether the leader was picked from so many that luck has likely raised its score."""
    contest = findings.contest
    rivals = [name for name in contest.rivals if contest.gaps[name].overall.pairs > 1]
    is_large = len(contest.field) >= _MANY_AGENTS and rivals == contest.rivals
    by_opponent = findings.scores.of(contest.field[contest.leader][""]).values
    had_luck = any(len(np.unique(row[~np.isnan(row)])) > 1 for row in by_opponent)
    return (len(rivals) > 1 or is_large) and had_luck


def notable_forfeits(findings: Findings) -> dict[str, tuple[int, list[str]]]:
    """Count the games that each agent lost by faults, with their causes, the worst first."""
    faults = findings.faults[findings.faults["forfeits"] > 0]
    totals = faults.groupby("agent", sort=False)["forfeits"].sum()
    shares = totals / findings.effort["games"].reindex(totals.index)
    names = shares[shares >= _NOTABLE_FAULTS].sort_values(ascending=False).index
    return {
        name: (int(totals[name]), list(faults.loc[faults["agent"] == name, "cause"]))
        for name in names
    }


def often_moved_for(findings: Findings) -> list[str]:
    """Give the agents for which the referee made a notable number of moves, the worst first."""
    if findings.experiment.limits.on_fault != "random_move":
        return []
    effort = findings.effort
    faulty = effort[effort["faults"] > _NOTABLE_FAULTS * effort["games"]]
    return list(faulty["faults"].sort_values(ascending=False).index)


# Whether an option's effect depends on the value of another option.


class Interaction(NamedTuple):
    """What an option's best value gains over a `rival`, by the value of an `other` option."""

    rival: str
    other: Sweep
    most: tuple[str, float]
    least: tuple[str, float]
    p_value: float

    @property
    def spread(self) -> float:
        return self.most[1] - self.least[1]


def interaction(findings: Findings, sweep: Sweep) -> Interaction | None:
    """Find the widest interaction that is beyond chance and matters.

    It matters if it is with the runner-up, or if it turns the lead.
    """
    contest, sweeps = findings.option_contest(sweep), findings.sweeps
    others = [o for o in sweeps if o.family == sweep.family and o is not sweep]
    tests = sum(math.comb(len(other.groups), 2) for other in others)
    tests *= math.comb(len(sweep.groups), 2) * len(sweeps)

    def counts(found: Interaction) -> bool:
        is_clear = found.p_value * tests < ALPHA and found.spread >= contest.standard.within
        return is_clear and (found.rival == contest.runner_up or found.least[1] < 0)

    candidates = (
        _widest(findings.scores, contest, rival, other)
        for rival in list(contest.gaps)[:_MOST_RIVALS]
        for other in others
    )
    counting = [found for found in candidates if found and counts(found)]
    return max(counting, key=lambda found: found.spread, default=None)


def _widest(scores: Scores, contest: Contest, rival: str, other: Sweep) -> Interaction | None:
    """Compare the two values of the `other` option at which the leader gains most and least."""
    gap, pairs = contest.gaps[rival], scores.pairs
    couples: dict[str, list[int]] = {}  # by the other option's value
    for number, agent in enumerate(gap.sides[0]):
        couples.setdefault(option_text(agent.swept[other.option]), []).append(number)
    series: dict[str, Means] = {}
    for value, numbers in couples.items():
        ours, theirs = ([side[number] for number in numbers] for side in gap.sides)
        series[value] = scores.matched(ours, theirs).difference.against(gap.shown.places).pooled()
    gains = {value: 2 * float(means.mean(pairs)[0]) - 1 for value, means in series.items()}
    if len(gains) < 2 or np.isnan(list(gains.values())).any():
        return None
    most, least = max(gains, key=gains.__getitem__), min(gains, key=gains.__getitem__)
    a, b = series[most], series[least]
    both = Means((a.values - b.values + 1) / 2, a.repeated | b.repeated, a.averaged + b.averaged)
    p_value = float(both.sample(pairs).p_value()[0])
    return Interaction(rival, other, (most, gains[most]), (least, gains[least]), p_value)


# Whether `--require` is met.


class FaultyAgent(NamedTuple):
    """An agent that had a fault in a notable share of one pairing's games."""

    name: str
    causes: list[str]
    games: int  # with a fault
    out_of: int


class RequirementCheck(NamedTuple):
    """The evidence on a requirement, which must hold in every pairing."""

    absent: list[str]
    faulty: list[FaultyAgent]
    contrary: list[Gap]  # of the pairings that show the opposite
    unproven: list[Gap]
    proven: list[Gap]

    @property
    def is_met(self) -> bool:
        return not (self.absent or self.faulty or self.contrary or self.unproven)

    @property
    def is_refuted(self) -> bool:
        """Whether the games show the opposite. With an agent absent or faulty they show nothing."""
        return bool(self.contrary) and not (self.absent or self.faulty)


def check_requirement(findings: Findings, require: Requirement) -> RequirementCheck:
    gaps = [findings.pairing_gap(index) for index in range(len(findings.pairings))]
    return RequirementCheck(
        absent=[agent.name for agent in findings.experiment.listed_entrants if not agent.plays],
        faulty=list(_faulty_agents(findings)),
        contrary=[gap for gap in gaps if gap.meets(require) is False],
        unproven=[gap for gap in gaps if gap.meets(require) is None],
        proven=[gap for gap in gaps if gap.meets(require)],
    )


def _faulty_agents(findings: Findings) -> Iterator[FaultyAgent]:
    table, games = findings.table, findings.pairings["games"]
    faulty = table[table["fault_log"] != ""]
    for index, of_pairing in faulty.groupby("pairing"):
        kinds: dict[str, list[set[str]]] = {}  # by agent, for each game in which it faulted
        for *names, log in of_pairing[[*SEATS, "fault_log"]].itertuples(index=False):
            faults = faults_in(log)
            for seat in {fault["seat"] for fault in faults}:
                own = {fault["kind"] for fault in faults if fault["seat"] == seat}
                kinds.setdefault(names[seat - 1], []).append(own)
        for name, each in kinds.items():
            if len(each) / games[index] >= _NOTABLE_FAULTS:
                yield FaultyAgent(name, sorted(set().union(*each)), len(each), games[index])
