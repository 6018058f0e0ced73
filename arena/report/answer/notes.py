"""Whatever qualifies an answer, so that it claims no more than the games show."""

import itertools
from collections import Counter
from collections.abc import Iterator

from arena.common.text import listing, plural, shorten
from arena.report.wording import points
from arena.stats import conclusions
from arena.stats.interval import ALPHA
from arena.stats.scores import EACH_OTHER
from arena.stats.stopping import SprtRule

from .headline import Verdict
from .phrases import Line, Phrases

_MOST_NOTES = 5
_LONGEST_NOTE = 200


def notes(say: Phrases, verdict: Verdict) -> list[Line]:
    """Give the gravest few notes that the headline does not already hold."""
    every = itertools.chain(
        _no_baseline(say),
        _faults(say, verdict),
        _close_to_the_flag(say),
        _same_games(say),
        _other_views(say, verdict),
        _luck(say, verdict),
        _on_agents(say),
    )
    news = (note for note in every if note[:-1] not in verdict.headline)
    return [("Note", note) for note in itertools.islice(news, _MOST_NOTES)]


def _no_baseline(say: Phrases) -> Iterator[str]:
    if (baseline := say.experiment.baseline) and baseline not in say.findings.questions.agents:
        yield f"The baseline, {say.labels[baseline]}, did not play, so none is compared with it."


def _faults(say: Phrases, verdict: Verdict) -> Iterator[str]:
    if not (faulty := conclusions.notable_faults(say.findings)):
        return
    (worst, *rest), experiment = faulty, say.experiment
    is_forfeit = experiment.limits.on_fault == "forfeit"
    then = "Each such game is lost." if is_forfeit else "A random move was played for it."
    if not is_forfeit and len(say.findings.clocks):
        then = "A random move was played for it, unless its clock had run out."
    others = f" Faults also affect {say.names(rest)}." if rest else ""
    if rest or say.faults(worst, faulty[worst]) not in verdict.headline:
        yield f"{say.faults(worst, faulty[worst])}. {then}{others}"
    if conclusions.fails_from_openings(say.findings, worst):
        yield say.step("If it must see each game from the first move", {"openings": 0})[0]


def _close_to_the_flag(say: Phrases) -> Iterator[str]:
    clocks = say.findings.clocks
    close = clocks[(clocks["close_calls"] > 0) & (clocks["timeouts"] == 0)]
    for name, games, left in close[["agent", "close_calls", "least_left"]].head(1).to_numpy():
        others = f" So did {say.names(list(close['agent'][1:]))}." if len(close) > 1 else ""
        yield (
            f"{say.labels[name]} came close to the flag in {plural(games, 'game')}, with as little "
            f"as {1000 * left:,.0f} ms left.{others}"
        )


def _same_games(say: Phrases) -> Iterator[str]:
    if groups := conclusions.with_the_same_games(say.findings):
        groups.sort(key=lambda group: say.findings.best_first[0] not in group)
        more = f" So did {plural(len(groups) - 1, 'other group')}." if groups[1:] else ""
        yield f"{say.names(groups[0])} played the very same games.{more}"
    for row in conclusions.with_few_distinct_games(say.findings)[:1]:
        whose = f"{say.labels[row.agent]} against {say.labels[row.opponent]}"
        yield f"Of the {row.games:,} games of {whose}, only {row.distinct_games:,} differ."


def _other_views(say: Phrases, verdict: Verdict) -> Iterator[str]:
    """Tell of clear results that the overall scores oppose or hide, and of opponents left out."""
    findings, name = say.findings, say.labels
    if findings.questions.of_pairings or verdict.outcome == "circle":
        return
    for winner, loser, wins, losses, _ in conclusions.upsets(findings)[:1]:
        yield f"Head to head, {name[winner]} beats {name[loser]}, by {wins:,} games to {losses:,}."
    for opponent, a, b, lead in conclusions.exceptions(findings):
        yield f"Against {name[opponent]} alone, {name[a]} leads {name[b]} by {points(lead)}."
    repeating = [each for each in findings.contest.nearest_gap.repeating if each != EACH_OTHER]
    if repeating:
        yield f"The games against {say.names(repeating)} repeat, so the lead leaves them out."
    told = {*findings.scores.names(findings.scoreboard.yardstick), *repeating}
    played = findings.pairings.dropna(subset="score")
    own = played[played["agent"] == findings.contest.leader]
    if far := {o: s for o, s in zip(own["opponent"], own["score"], strict=True) if o not in told}:
        whom = "some of them" if findings.questions.baseline else "the best"
        yield f"{say.unfit(far, whom)}, so the table leaves out those games."
    gaps = [*findings.beside_baseline.values(), *findings.contest.rival_gaps]
    if any(gap.has_unequal_seeds for gap in gaps):
        yield "Some stopped earlier than others. Any two are compared on the openings both played."


def _on_the_test(rule: SprtRule) -> str:
    sprt, decided = rule.tests[0].sprt, Counter(t.decision for t in rule.tests if t.decision)
    gains = f"{sprt.elo0:g} {sprt.unit} (H0) or {sprt.elo1:g} {sprt.unit} (H1)"
    chose = listing([f"{h} in {n:,}" if len(rule.tests) > 1 else h for h, n in decided.items()])
    stop = f"stopped once it was sure: {chose}. The ranges do not allow for that stop"
    end = stop if decided else "is undecided"
    return f"The test asked if the gain is nearer {gains}, and {end}."


def _luck(say: Phrases, verdict: Verdict) -> Iterator[str]:
    if isinstance(rule := say.findings.rule, SprtRule):
        yield _on_the_test(rule)
        return
    unsure = [gap for gap in verdict.gaps if not gap.is_settled and verdict.outcome != "no_test"]
    told = [gap for gap in unsure if verdict.results or gap is verdict.lead]
    swept = [say.sides(gap)[1] for gap in unsure if gap.mutual and gap.overall.sample.mean == 1]
    if swept:
        yield f"It won every game against {listing(swept)}, but so few games could still be luck."
    elif any(gap.shown.rules_out(0, ALPHA) for gap in told):
        yield "Among several comparisons, a lead that looks clear by itself could still be luck."


def _on_agents(say: Phrases) -> Iterator[str]:
    """Tell of what skews a clock, such as a heuristic that runs interpreted."""
    agents = [agent for agent in say.experiment.entrants if agent.plays]
    said = {note: agent.name for agent in reversed(agents) for note in agent.checked.notes}
    for note, name in list(said.items())[-2:]:
        yield f"On {say.labels[name]}: {shorten(note, _LONGEST_NOTE).rstrip('.')}."
