"""The lines with figures: the lead, its cost, each swept option, and the trend along one."""

from collections.abc import Iterator

import numpy as np

from arena.common.text import listing
from arena.report.wording import amount, change_text, lead_text, ratio_text, size_of
from arena.stats.conclusions import interaction
from arena.stats.contests import Contest
from arena.stats.gaps import Gap, Relation
from arena.stats.interval import ROUNDING, elo
from arena.stats.pairs import PAIR_SCORES
from arena.stats.sprt import normalized_elo
from arena.stats.stopping import SprtRule
from arena.stats.sweeps import Sweep
from arena.stats.trends import trends

from .headline import Verdict
from .phrases import Line, Phrases

_WIDEST_LEAD = 0.4  # a wider range says nothing
_MANY_TIMES = 3
_MOST_OPTIONS, _MOST_VALUES, _MOST_DIPS = 8, 8, 3
_COURSES = {
    Relation.AHEAD: "rises",
    Relation.BEHIND: "falls",
    Relation.OPEN: "shows no clear trend",
}


def measures(say: Phrases, verdict: Verdict) -> list[Line]:
    findings, questions = say.findings, say.findings.questions
    lines = [("Lead", _lead(say, verdict.lead))] if verdict.lead and not questions.baseline else []
    lines.append(("Pairs", _pentanomial(say)))
    if verdict.outcome != "circle":
        lines += [("Cost", _cost(say, gap, *say.sides(gap))) for gap in _priced(say, verdict)]
    for sweep in list(filter(questions.is_of_agents, findings.separate_sweeps))[:_MOST_OPTIONS]:
        is_alone = len(sweep.agents) == len(questions.agents)
        whose = "" if is_alone else f"In {findings.family_labels[sweep.family]}: "
        if text := " ".join(_option(say, sweep)).strip():
            lines.append(("Effect", whose + text))
    for (last, first, gap), dips in trends(findings)[:_MOST_OPTIONS]:
        course = _COURSES.get(gap.relation, "changes little") + (" overall" if dips else "")
        by = f", {_by(say, gap)}" if gap.is_settled else ""
        lines.append(("Trend", f"From {first} to {last}, the score {course}{by}."))
        for name, peak, fall in dips[:_MOST_DIPS]:
            lines.append(("Dip", f"{name} falls below {peak}, {_by(say, fall)}."))
    return [line for line in lines if line[1]]


def _lead(say: Phrases, gap: Gap) -> str:
    findings, is_match = say.findings, say.findings.questions.of_pairings
    lead = findings.lead_in_match if is_match else findings.scoreboard.margin(gap).estimate()
    if not lead.high - lead.low <= _WIDEST_LEAD or abs(lead.value) < ROUNDING:
        return ""
    ahead, behind = say.sides(gap) if lead.value >= 0 else reversed(say.sides(gap))
    luck = ", which could be luck" if lead.low < 0 < lead.high else ""
    if is_match:
        elos = elo(np.add(size_of(lead), 0.5))
        has_elo = lead.low < lead.high and not (luck or np.isnan(elos).any())
        in_elo = " That is {:z.0f} Elo ({:z.0f} to {:z.0f}).".format(*elos) if has_elo else ""
        return f"{ahead} scores {lead_text(lead)} above an even 50%{luck}.{in_elo}"
    shared = " on the openings that both played" if gap.has_unequal_seeds else ""
    ours, theirs = map(findings.scoreboard.score, gap.sides)
    why = " Their ranges overlap, but compared opening by opening the lead is real."
    overlap = why if gap.is_ahead and ours.low < theirs.high else ""
    return f"{ahead} over {behind}, by {lead_text(lead)}{shared}{luck}.{overlap}"


def _pentanomial(say: Phrases) -> str:
    """Give the figures that engine authors quote of a match."""
    findings, rule = say.findings, say.findings.rule
    if len(rule.pairings) > 1 or not findings.is_an_engine_test:
        return ""
    counts = findings.pairs.pentanomial[0].tolist()
    lead = normalized_elo(dict(zip(PAIR_SCORES, counts, strict=True)))
    name = say.labels[rule.pairings[0].agent.name]
    sentences = [f"Pentanomial {counts}: the pairs in which {name} won 0, 0.5, 1, 1.5 and 2 games."]
    if not np.isnan(lead):
        sentences.append(f"That is {lead:z.1f} normalized Elo.")
    if isinstance(rule, SprtRule):
        sentences.append(f"{rule.tests[0]}.")
    return " ".join(sentences)


def _by(say: Phrases, gap: Gap) -> str:
    """Give a gap's size, and its opponents unless they are those of the answer's table."""
    size, where = lead_text(gap.shown.estimate()), say.against(gap, gap.shown.places)
    return f"by {size}" if where == say.against_yardstick else f"by {size} {where}"


def _option(say: Phrases, sweep: Sweep) -> Iterator[str]:
    findings, labels = say.findings, sweep.settings()
    if say.experiment.until == "best":  # most variants played few seeds, so an average says little
        best = [labels[value] for value in sweep.values_of(findings.could_be_best)]
        if 0 < len(best) < len(labels):
            yield f"The best variant has {listing(best, _MOST_VALUES, 'or')}."
        return
    contest = findings.option_contest(sweep)
    each = listing([labels[value] for value in contest.candidates], _MOST_VALUES)
    if not contest.rivals:
        second = labels[contest.runner_up]
        yield f"{each} is best, ahead of {second} {_by(say, contest.nearest_gap)}."
    elif contest.rivals_play_alike:
        yield f"{each} played the very same games."
    elif contest.is_settled and not contest.is_lopsided:
        yield f"{each} score the same, to within {say.within}."
    else:
        yield f"The best {sweep.option} is not settled. Still in the running: {each}."
    if found := interaction(findings, sweep):
        other, ends = found.other.settings(), (found.most, found.least)
        leads = listing([f"{100 * lead:+z.0f} with {other[value]}" for value, lead in ends])
        yield f"The lead of {labels[contest.leader]} over {labels[found.rival]} varies: {leads}."
    names = _to_price(say, contest)
    yield _cost(say, contest.gap(*names), *map(labels.__getitem__, names))


def _priced(say: Phrases, verdict: Verdict) -> list[Gap]:
    """Choose the two agents whose costs are compared, unless the options' lines say enough."""
    findings, cost = say.findings, say.findings.cost
    if findings.questions.of_pairings:
        return list(verdict.gaps) if len(findings.pairings) == 1 else []
    if findings.questions.of_baseline:
        gaps = list(findings.beside_baseline.values())
        no_worse = [gap for gap in gaps if gap.relation is not Relation.BEHIND] or gaps[:1]
        return gaps[:1] if gaps[0].is_ahead else [min(no_worse, key=lambda g: cost(g.sides[0])[0])]
    if findings.contest.rivals and findings.separate_sweeps and say.experiment.until != "best":
        return []
    return [findings.contest.gap(*_to_price(say, findings.contest))]


def _to_price(say: Phrases, contest: Contest) -> tuple[str, str]:
    """Give the leader, and its cheapest rival, its dearest, or else the runner-up."""
    names = sorted(
        contest.candidates, key=lambda n: say.findings.cost(contest.field[n].values())[0]
    )
    others = [name for name in (names[0], names[-1], contest.runner_up) if name != contest.leader]
    return contest.leader, others[0]


def _cost(say: Phrases, gap: Gap, ours: str, theirs: str) -> str:
    """Word a modest difference as a saving, and a large one as a multiple."""
    cost, (a, b) = say.findings.cost, gap.sides
    if times := cost.telling_time_ratio(a, b):
        slow, quick = (ours, theirs) if times > 1 else (theirs, ours)
        return f"{slow} takes {amount(max(times, 1 / times), 2)} times as long a move as {quick}."
    if gap.twins or not cost.have_like_nodes(a, b):
        return ""
    nodes = cost(a)[0] / cost(b)[0]
    if 1 < nodes < _MANY_TIMES or nodes <= 1 / _MANY_TIMES:
        a, b, ours, theirs = b, a, theirs, ours
    saving = f"{ours} searches {ratio_text(cost.nodes_ratio(a, b), theirs)}."
    if ends := cost.extreme_ratios(a, b):
        (cheap, least), (dear, most) = ((say.labels[n], change_text(r)) for n, r in ends)
        saving += f" That is an average: {cheap} searches {least}, and {dear} {most}."
    return saving
