"""What a run's findings show besides who is ahead. The answer only puts these into words."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from arena.games import Opening
from arena.model.experiment import AgentSpec, Requirement

from .contests import Contest
from .findings import Findings
from .frames import Faults, faults_by_agent
from .gaps import FIRST_LOOK, Gap
from .interval import ALPHA, holm
from .ratings import expected_scores
from .scores import EACH_OTHER, Means, Scores
from .sweeps import Sweep, option_text

_NOTABLE_FAULTS = 0.01  # of an agent's games
_FEW_DISTINCT = 0.25  # of a pairing's games
_FEWEST_GAMES = 20  # among which to expect variety
_MISFIT = 0.1  # between a score and what the ratings predict
_MISFIT_OF_REPEATS = 0.25  # for a pairing whose few different games are all that it has
_SPOILING_FAULTS = (0.1, 0.5)  # a smaller share of games never spoils a test, and a larger always
_NEARLY_ALL = 0.9
_RECORD = ["agent", "opponent", "wins", "losses", "score"]
_MOST_RIVALS = 5  # values of an option that its best one is compared with


# Results against single opponents, which an overall gap may hide or oppose.


class Victory(NamedTuple):
    winner: str
    loser: str
    wins: int
    losses: int
    score: float


def upsets(findings: Findings) -> list[Victory]:
    """Give the clear results between two agents that their overall scores oppose or leave open."""
    table, score = findings.pairings, findings.scoreboard.means
    rows = table.loc[table["opponent"].isin(list(score)) & findings.pairs.clear]
    found = []
    for agent, opponent, wins, losses, share in rows[_RECORD].itertuples(index=False):
        won = Victory(agent, opponent, wins, losses, share)
        found.append(won if share > 0.5 else Victory(opponent, agent, losses, wins, 1 - share))
    best = findings.could_be_best
    found = [v for v in found if score[v.winner] < score[v.loser] or {v.winner, v.loser} <= best]
    return sorted(found, key=lambda victory: (victory.loser not in best, -victory.score))


def exceptions(findings: Findings) -> list[tuple[str, str, str, float]]:
    """Give the opponents against which a clear gap opposes the overall one, or is hidden by it.

    With each come the agent that is ahead there, the other, and the lead.
    """
    if len(findings.experiment.opponents) == 1:
        return []
    contest, leader = findings.contest, findings.contest.leader
    for rival in contest.rivals or [contest.runner_up]:
        leads = _opponents_that_differ(findings, leader, rival)
        news = [(lead, name) for name, lead in leads.items() if lead < 0 or contest.rivals]
        if news:
            return [
                (name, leader, rival, lead) if lead > 0 else (name, rival, leader, abs(lead))
                for lead, name in sorted({min(news), max(news)})
            ]
    return []


def _opponents_that_differ(findings: Findings, ours: str, theirs: str) -> dict[str, float]:
    """Give the lead of `ours` against each opponent where it is clear and matters."""
    comparisons = findings.comparisons
    for index, (subject, baseline) in enumerate(comparisons.labels):
        if {subject, baseline} != {ours, theirs}:
            continue
        gap = comparisons.items[index]
        leads = (2 * comparisons.samples[index].mean - 1) * (1 if subject == ours else -1)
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


def with_the_same_games(findings: Findings) -> list[list[str]]:
    """Group the agents that have played the very same games."""
    scores, pairs = findings.scores, findings.pairs
    couples = list(map(scores.sides_of, np.flatnonzero(pairs.same_in_both_seats).tolist()))
    if findings.experiment.opponents and not findings.questions.of_pairings:
        couples, first = [], dict[bytes, AgentSpec]()
        for agent in (group[""] for group in findings.questions.agents.values()):
            start = pairs.moves[scores.pairings([agent]), :FIRST_LOOK].tobytes()
            couples.append((first.setdefault(start, agent), agent))
    groups: dict[str, list[str]] = {}
    placed: set[str] = set()
    for agent, other in couples:
        if (
            agent is not other
            and placed.isdisjoint((agent.name, other.name))
            and scores.play_alike(agent, other)
        ):
            groups.setdefault(agent.name, [agent.name]).append(other.name)
            placed.add(other.name)
    return list(groups.values())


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


def with_few_distinct_games(findings: Findings) -> list[Any]:
    """List the pairings whose games count in full though few differ, the worst first."""
    table = findings.pairings
    few = _FEW_DISTINCT * table["games"]
    is_few = (table["distinct_games"] <= few) & (2 * table["independent_pairs"] > few)
    rows: Iterable[Any] = table[is_few & (table["games"] >= _FEWEST_GAMES)].itertuples()
    return sorted(rows, key=lambda row: row.distinct_games / row.games)


def notable_faults(findings: Findings) -> dict[str, Faults]:
    """Give the agents that had a fault in a notable share of their games, the worst first."""
    found = {n: f for n, f in findings.faults_by_agent.items() if f.share >= _NOTABLE_FAULTS}
    return dict(sorted(found.items(), key=lambda item: -item[1].share))


def fails_from_openings(findings: Findings, agent: str) -> bool:
    """Whether an agent errs at its first turn, in nearly every game from arena's own openings."""
    plies, faults = Opening(findings.experiment.openings[0]).plies, findings.faults
    own = faults[(faults["agent"] == agent) & (faults["cause"] != "timeout")]
    is_at_once = bool((own["ply"] <= plies + 2).any())
    is_always = findings.faults_by_agent[agent].share > _NEARLY_ALL
    return findings.experiment.source.chosen and plies > 0 and is_at_once and is_always


def spoilers(findings: Findings, gap: Gap) -> dict[str, Faults]:
    """Give the sides of a gap that had faults in so many games that those could explain it."""
    least = np.clip(np.nan_to_num(abs(gap.overall.value)), *_SPOILING_FAULTS)
    names = [side[0].name for side in gap.sides]
    faults = findings.faults_by_agent
    return {name: faults[name] for name in names if name in faults and faults[name].share >= least}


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
    others = [o for o in sweeps if o.family == sweep.family and o.option != sweep.option]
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
    facts = a.repeated | b.repeated, a.exact & b.exact, a.averaged + b.averaged
    p_value = float(Means((a.values - b.values + 1) / 2, *facts).sample(pairs, 4).p_value()[0])
    return Interaction(rival, other, (most, gains[most]), (least, gains[least]), p_value)


# Whether `--require` is met.


class RequirementCheck(NamedTuple):
    """The evidence on a requirement, which must hold in every pairing."""

    absent: list[str]
    faulty: list[tuple[str, Faults]]  # in one pairing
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


def _faulty_agents(findings: Findings) -> Iterator[tuple[str, Faults]]:
    table, games = findings.table, findings.pairings["games"]
    for index, of_pairing in table[table["fault_log"] != ""].groupby("pairing"):
        played = dict.fromkeys(findings.labels, int(games[index]))
        each = faults_by_agent(of_pairing, played).items()
        yield from ((name, faults) for name, faults in each if faults.share >= _NOTABLE_FAULTS)
