"""The lines with figures: the lead, its cost, each swept option, and the trend along one."""

from collections.abc import Iterator, Mapping

from arena.common.text import listing
from arena.report.wording import amount, lead_text, ratio_text
from arena.stats.conclusions import interaction
from arena.stats.contests import Contest
from arena.stats.gaps import Gap, Margin, Relation
from arena.stats.interval import elo
from arena.stats.sweeps import Sweep
from arena.stats.trends import trends

from .headline import Verdict
from .phrases import Line, Phrases

_WIDEST_LEAD = 0.4  # a wider range says nothing
_MOST_OPTIONS, _MOST_VALUES, _MOST_DIPS = 8, 8, 3
_NOTABLE_TIME = 1.5
_NOTABLE_SECONDS = 1e-3  # among quicker moves, one hiccup of a busy machine makes the difference
_COURSES = {
    Relation.AHEAD: "rises",
    Relation.BEHIND: "falls",
    Relation.OPEN: "shows no clear trend",
}


def measures(say: Phrases, verdict: Verdict) -> Iterator[Line]:
    findings, questions = say.findings, say.findings.questions
    if verdict.lead and not questions.baseline and (lead := _lead(say, verdict.lead)):
        yield "Lead", lead
    if len(say.experiment.pairings) == 1:
        gap = verdict.gaps[0]
        cost = _cost(say, gap, *(say.labels[side[0].name] for side in gap.sides))
    else:
        is_asked = questions.of_agents or questions.options and not findings.separate_sweeps
        cost = _saving(say, findings.contest, say.labels) if is_asked else ""
    if cost:
        yield "Cost", cost
    for sweep in list(filter(questions.is_of_agents, findings.separate_sweeps))[:_MOST_OPTIONS]:
        family = (
            f"In {findings.family_labels[sweep.family]}, "
            if len(sweep.agents) < len(questions.agents)
            else ""
        )
        yield "Option", family + _option(say, sweep)
    for (last, first, gap), dips in trends(findings)[:_MOST_OPTIONS]:
        by = f", by {lead_text(gap.shown.estimate())}" if gap.relation is not Relation.OPEN else ""
        course = _COURSES.get(gap.relation, "changes little")
        yield "Trend", f"From {first} to {last}, the score {course}{by}{_where(say, gap.shown)}."
        for name, peak, fall in dips[:_MOST_DIPS]:
            drop = lead_text(fall.shown.estimate())
            yield "Dip", f"{name} scores less than {peak}, by {drop}{_where(say, fall.shown)}."


def _lead(say: Phrases, gap: Gap) -> str:
    is_match = len(say.experiment.pairings) == 1
    margin = gap.overall if is_match else say.findings.shown(gap)
    value, low, high = lead = say.findings.lead_in_match if is_match else margin.estimate()
    if not high - low <= _WIDEST_LEAD or low == high == 0:
        return ""
    ahead, behind = (say.labels[side[0].name] for side in gap.sides[:: 1 if value >= 0 else -1])
    if is_match:
        elos = elo([0.5 + end for end in (lead if value >= 0 else (-value, -high, -low))])
        in_elo = " That is {:z.0f} Elo ({:z.0f} to {:z.0f}).".format(*elos) if low < high else ""
        return (
            f"{ahead} scores {lead_text(lead)} above an even 50%.{in_elo * ('nan' not in in_elo)}"
        )
    shared = f", on the {margin.pairs:,} seeds that both played" if gap.has_unequal_seeds else ""
    return f"{ahead} over {behind}, by {lead_text(lead)}{shared}."


def _where(say: Phrases, margin: Margin) -> str:
    """Name a margin's opponents, unless they are those of the answer's table."""
    is_usual = not say.experiment.opponents or set(margin.places) == set(say.findings.yardstick)
    return "" if is_usual else f" {say.against(margin.places)}"


def _option(say: Phrases, sweep: Sweep) -> str:
    findings, contest, labels = say.findings, say.findings.option_contest(sweep), sweep.settings()
    gap, values = contest.nearest_gap, contest.candidates
    if say.experiment.until == "best":  # most variants played few seeds, so an average says little
        best = findings.could_be_best
        values = [
            v for v, group in sweep.groups.items() if any(a.name in best for a in group.values())
        ]
        return f"the best variant has {listing([labels[v] for v in values], _MOST_VALUES, 'or') or 'none'}."
    each = listing([labels[value] for value in values], _MOST_VALUES)
    if not contest.rivals:
        lead = f"{labels[contest.runner_up]} by {lead_text(gap.shown.estimate())}"
        claim = f"{each} is the best {sweep.option}, ahead of {lead}{_where(say, gap.shown)}."
    elif contest.rivals_play_alike:
        claim = f"{each} played the very same games."
    elif contest.is_settled and not contest.is_lopsided:
        claim = f"{each} score the same to within {say.within}{_where(say, gap.shown)}."
    else:
        claim = f"The best {sweep.option} is not settled. Still in the running: {each}."
    if found := interaction(findings, sweep):
        other = found.other.settings()
        ends = [
            f"{100 * gain:+z.0f} with {other[value]}" for value, gain in (found.most, found.least)
        ]
        claim += f" The lead of {labels[contest.leader]} over {labels[found.rival]} depends on"
        claim += f" {found.other.option}: {listing(ends)}."
    return f"{claim} {_saving(say, contest, labels)}".strip()


def _saving(say: Phrases, contest: Contest, labels: Mapping[str, str]) -> str:
    """Give the leader's cost beside the runner-up's, or the cheapest rival's beside the dearest."""
    names = [contest.leader, contest.runner_up]
    if contest.rivals:
        names = sorted(
            contest.candidates, key=lambda n: say.findings.cost(contest.field[n].values())[0]
        )
    return _cost(say, contest.gap(names[0], names[-1]), labels[names[0]], labels[names[-1]])


def _cost(say: Phrases, gap: Gap, ours: str, theirs: str) -> str:
    """Compare costs in nodes, or in time where the nodes differ in kind or in price."""
    cost, (a, b) = say.findings.cost, gap.sides
    nodes, times = cost.nodes_ratio(a, b), (cost(a)[1], cost(b)[1])
    has_nodes = nodes.value > 0 and a[0].type == b[0].type
    if (
        min(times) > 0
        and max(times) >= _NOTABLE_SECONDS
        and max(times) >= _NOTABLE_TIME * min(times)
    ):
        price = times[0] / times[1] / nodes.value if has_nodes else 0
        if not 1 / (2 * _NOTABLE_TIME) < price < 2 * _NOTABLE_TIME:
            slow, quick = (ours, theirs) if times[0] > times[1] else (theirs, ours)
            return f"{slow} takes {amount(max(times) / min(times), 2)} times as long a move as {quick}."
    return f"{ours} searches {ratio_text(nodes, theirs)}." if has_nodes and not gap.twins else ""
