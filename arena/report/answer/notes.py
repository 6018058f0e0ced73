"""Whatever qualifies an answer, so that it claims no more than the games show."""

import itertools
from collections.abc import Iterator

from arena.common.text import listing, plural, shorten
from arena.report.wording import points
from arena.stats import conclusions
from arena.stats.gaps import Relation
from arena.stats.interval import ALPHA
from arena.stats.scores import EACH_OTHER
from arena.stats.stopping import SprtRule

from .headline import Verdict
from .phrases import Line, Phrases

_MOST_NOTES = 5
_LONGEST_NOTE = 200
_NEARLY_ALL = 0.9


def notes(say: Phrases, verdict: Verdict) -> list[Line]:
    """Give the gravest few."""
    kinds = (_faults, _same_games, _other_views, _luck, _on_agents)
    every = (note for kind in kinds for note in kind(say, verdict))
    return [("Note", note) for note in itertools.islice(every, _MOST_NOTES)]


def _faults(say: Phrases, verdict: Verdict) -> Iterator[str]:
    faulty = conclusions.notable_faults(say.findings)
    for worst, faults in list(faulty.items())[:1]:
        is_forfeit = say.experiment.limits.on_fault == "forfeit"
        then = "and so lost those" if is_forfeit else "and a random move was played for it"
        rest = f" Faults also affect {say.names(list(faulty)[1:])}." if len(faulty) > 1 else ""
        if rest or say.faults(worst, faults) not in verdict.headline:
            yield f"{say.faults(worst, faults)}, {then}.{rest}"
        if (
            say.experiment.source.chosen
            and any(say.experiment.openings)
            and faults.share > _NEARLY_ALL
        ):
            yield f"If {say.labels[worst]} must see each game from its first move, {say.change(openings=0)[0]}."


def _same_games(say: Phrases, verdict: Verdict) -> Iterator[str]:
    groups = conclusions.with_the_same_games(say.findings)
    if (
        groups
        and "the very same games" not in verdict.headline
        and "same code" not in verdict.headline
    ):
        more = f" So did {plural(len(groups) - 1, 'other group')}." if len(groups) > 1 else ""
        yield f"{say.names(groups[0])} played the very same games.{more}"
    for row in conclusions.with_few_distinct_games(say.findings)[:1]:
        whose = f"{say.labels[row.agent]} against {say.labels[row.opponent]}"
        yield f"Of the {row.games:,} games of {whose}, only {row.distinct_games:,} differ."


def _other_views(say: Phrases, verdict: Verdict) -> Iterator[str]:
    """Tell of clear results that the overall scores oppose or hide, and of opponents left out."""
    findings, name = say.findings, say.labels
    if findings.questions.of_pairings or verdict.outcome == "circle":
        return
    for win in conclusions.upsets(findings)[:1]:
        record = f"{win.wins:,} games to {win.losses:,}"
        yield f"Head to head, {name[win.winner]} beats {name[win.loser]}, by {record}."
    for opponent, ahead, behind, lead in conclusions.exceptions(findings):
        yield f"Against {name[opponent]} alone, {name[ahead]} leads {name[behind]} by {points(lead)}."
    gap, used = findings.contest.nearest_gap, findings.scores.names(findings.yardstick)
    if repeating := [each for each in gap.repeating if each != EACH_OTHER]:
        yield f"The games against {say.names(repeating)} repeat, so the lead leaves them out."
    if far := [
        o.name for o in say.experiment.opponents if o.plays and o.name not in used + repeating
    ]:
        rested = " Arena stopped those games early." if gap.resting else ""
        yield f"The table leaves out {say.names(far)}, as far weaker or stronger than these.{rested}"


def _luck(say: Phrases, verdict: Verdict) -> Iterator[str]:
    findings, unsure = say.findings, [g for g in verdict.gaps if g.relation is Relation.OPEN]
    if isinstance(rule := findings.rule, SprtRule):
        sprt, decisions = rule.tests[0].sprt, [test.decision for test in rule.tests]
        claims = {"H1": f"H1 ({sprt.elo1:g} Elo or more)", "H0": f"H0 ({sprt.elo0:g} Elo or less)"}
        times = " in {:,}" if len(decisions) > 1 else ""
        found = [c + times.format(decisions.count(h)) for h, c in claims.items() if h in decisions]
        ending = f"accepted {listing(found)}. Stopping early exaggerates the scores and ranges"
        yield f"The sequential test {ending if found else 'is undecided'}."
    elif verdict.outcome == "no_test":
        return
    elif swept := [
        g.sides[1][0].name for g in unsure if g.overall.scale == 1 and g.overall.value == 0.5
    ]:
        yield f"It won every game against {say.names(swept)}, but so few games could still be luck."
    elif any(gap.shown.rules_out(0, ALPHA) for gap in unsure):
        yield "Among several comparisons, a lead that looks clear by itself could still be luck."


def _on_agents(say: Phrases, verdict: Verdict) -> Iterator[str]:
    """Tell of what skews a clock, such as a heuristic that runs interpreted."""
    agents = [agent for agent in say.experiment.entrants if agent.plays]
    said = {note: agent.name for agent in reversed(agents) for note in agent.checked.notes}
    for note, name in list(said.items())[-2:]:
        yield f"On {say.labels[name]}: {shorten(note, _LONGEST_NOTE).rstrip('.')}."
