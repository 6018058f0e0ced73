"""Which of the five outcomes a run has, and the one sentence that says so."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from arena.common.text import listing
from arena.stats.conclusions import spoilers
from arena.stats.gaps import Gap, Relation
from arena.stats.interval import ALPHA
from arena.stats.outlook import more_openings, runs_out

from .phrases import Phrases, Step

Outcome = Literal["winner", "tie", "open", "circle", "no_test"]

_FEWEST_PAIRS = 10  # different ones, from which repeated games can still show something
_WORDS = {Relation.AHEAD: "better", Relation.BEHIND: "worse", Relation.OPEN: "not sure"}
_SAME = "about the same"
_TO_VARY = "To start from many random openings"
_RUNNING = "Those marked * are still in the running."


class Verdict(NamedTuple):
    outcome: Outcome
    headline: str
    gaps: Sequence[Gap] = ()  # that it rests on
    lead: Gap | None = None
    marked: Collection[str] = ()  # the agents that are still in the running
    results: Mapping[str, str] = {}  # a word for each row of the table
    step: Step | None = None  # where more games are no help


def verdict_of(say: Phrases) -> Verdict:
    findings, pairings = say.findings, say.experiment.pairings
    if findings.questions.of_pairings:
        gaps = {p.opponent.name: findings.pairing_gap(n) for n, p in enumerate(pairings)}
        verdict = _match(say, *gaps.values()) if len(gaps) == 1 else _against_each(say, gaps)
    elif findings.questions.of_baseline:
        verdict = _beside_baseline(say)
    else:
        verdict = _best(say)._replace(results=_results(say, findings.beside_baseline))
    flaws = {gap: flaw for gap in verdict.gaps if (flaw := _flaw(say, gap))}
    if not flaws:
        return verdict
    reason, cure = next(iter(flaws.values()))
    if not (sound := [gap for gap in verdict.gaps if gap not in flaws]):
        return _no_test(reason, cure)._replace(gaps=verdict.gaps, results=verdict.results)
    return verdict._replace(gaps=sound, step=cure if all(g.is_decided for g in sound) else None)


def _no_test(reason: str, step: Step) -> Verdict:
    return Verdict("no_test", f"These games do not test which is better: {reason}.", step=step)


def _flaw(say: Phrases, gap: Gap) -> tuple[str, Step] | None:
    """Say why a gap's games are no test of it, if they are not, and what to do."""
    findings, margin = say.findings, gap.overall
    for name, faults in spoilers(findings, gap).items():
        cure = f"Fix {say.labels[name]}. Its error messages are under Faults in report.html."
        return say.faults(name, faults), (cure, {})
    if gap.twins or gap.relation in (Relation.AHEAD, Relation.BEHIND) or not margin.pairs:
        return None
    if not gap.is_settled and margin.pairs < _FEWEST_PAIRS and runs_out(findings, gap):
        reason = f"they repeat, and so count as only {2 * margin.pairs} games"
        return reason, say.step(_TO_VARY, more_openings(findings))
    if gap.is_lopsided:
        levels = dict(zip(findings.scores.names(margin.places), gap.levels, strict=True))
        cure = "Add an opponent nearer their strength. Or, to let them play each other"
        return say.unfit(levels, listing(say.sides(gap))), say.step(cure, {"opponents": None})
    if gap.play_alike and not gap.is_small:
        cure = "Choose by their cost. If they were meant to play differently, check their code."
        return f"{listing(say.sides(gap))} played the very same games", (cure, {})
    return None


def _match(say: Phrases, gap: Gap) -> Verdict:
    a, b = say.sides(gap)
    outcome: Outcome = "open"
    if gap.relation in (Relation.AHEAD, Relation.BEHIND):
        outcome, headline = "winner", f"{a} beats {b}." if gap.is_ahead else f"{b} beats {a}."
    elif gap.twins:
        outcome, headline = "tie", f"{a} and {b} have the same code and options."
    elif gap.overall.is_exact and not gap.overall.rules_out(0, ALPHA):
        outcome, headline = "tie", f"{a} and {b} are level: exactly 50% each on these openings."
    elif gap.is_decided:
        outcome, headline = "tie", f"{a} and {b} are level: each is within {say.within} of 50%."
    elif gap.is_settled:
        headline = f"{a} is {_by_the_test(say, gap)} than {b}. Which is better is not settled."
    elif say.experiment.until == "best" and gap.leader_will_do:
        ahead = a if gap.overall.value >= 0 else b
        headline = f"{ahead} is the better of the two, or else scores within {say.within} of 50%."
    else:
        headline = f"Too few games to pick a winner between {a} and {b}."
    return Verdict(outcome, headline, [gap], None if gap.twins else gap)


def _by_the_test(say: Phrases, gap: Gap) -> str:
    sprt, is_upper = say.experiment.sprt, gap.relation is Relation.NOT_FAR_AHEAD
    assert sprt
    size, way = (sprt.elo1, "better") if is_upper else (-sprt.elo0, "worse")
    return f"not {size:g} {sprt.unit} {way}"


def _results(say: Phrases, gaps: Mapping[str, Gap]) -> dict[str, str]:
    def word(gap: Gap) -> str:
        if gap.is_settled and not gap.is_decided:
            return _by_the_test(say, gap)
        return "not tested" if _flaw(say, gap) else _WORDS.get(gap.relation, _SAME)

    return {name: word(gap) for name, gap in gaps.items()}


def _against_each(say: Phrases, gaps: Mapping[str, Gap]) -> Verdict:
    results, agent = _results(say, gaps), say.labels[say.experiment.pairings[0].agent.name]
    verbs = {"better": "beats", _SAME: "is level with", "worse": "loses to"}
    known = [
        f"{verb} {names}" for word, verb in verbs.items() if (names := _who(say, results, word))
    ]
    sentences = [f"{agent} {', and '.join(known)}."] if known else []
    if unsure := _who(say, results, "not sure", "or"):
        sentences.append(f"Too few games to be sure how {agent} does against {unsure}.")
    words = set(results.values()) - {"not tested"}
    outcome: Outcome = "open"
    if words <= verbs.keys():
        outcome = "tie" if words == {_SAME} else "winner"
    headline = " ".join(sentences) or f"Whether {agent} beats these opponents is not settled."
    told = {name: f"{verbs[word]} it" if word in verbs else word for name, word in results.items()}
    return Verdict(outcome, headline, list(gaps.values()), results=told)


def _beside_baseline(say: Phrases) -> Verdict:
    findings, gaps = say.findings, say.findings.beside_baseline
    results = _results(say, gaps)
    baseline = f"the baseline, {say.labels[str(findings.questions.baseline)]}"
    words, against = set(results.values()), say.against_yardstick
    outcome: Outcome = "winner"
    if "better" in words:
        headline = f"{_who(say, results, 'better')} scored better {against} than {baseline}."
    elif "not sure" in words:
        unsure, outcome = _who(say, results, "not sure", "or"), "open"
        headline = f"Too few games to tell whether {unsure} does better {against} than {baseline}."
    elif _SAME in words:
        outcome, headline = "tie", f"None scores over {say.within} more {against} than {baseline}."
    else:
        headline = f"The best score {against} is that of {baseline}."
    if untested := _who(say, results, "not tested", "or"):
        headline += f" These games are no test of {untested}."
    return Verdict(outcome, headline, list(gaps.values()), results=results)


def _who(say: Phrases, results: Mapping[str, str], word: str, conjunction: str = "and") -> str:
    return say.names([name for name, result in results.items() if result == word], conjunction)


def _best(say: Phrases) -> Verdict:
    findings, contest = say.findings, say.findings.contest
    gaps, lead = contest.rival_gaps or [contest.nearest_gap], contest.nearest_gap
    leader, against = say.labels[contest.leader], say.against_yardstick
    if circle := [say.labels[name] for name in contest.circle]:
        links = [f"{a} beats {b}" for a, b in zip(circle, circle[1:] + circle, strict=False)]
        return Verdict("circle", f"No single best: {', '.join(links[:-1])}, and {links[-1]}.")
    if findings.scoreboard.hangs_on_repeats:
        step = say.step(_TO_VARY, more_openings(findings))
        return _no_test("some of them repeat, and the rest give another order", step)
    if not contest.rivals:
        return Verdict("winner", f"{leader} scored best {against}.", gaps, lead)
    if contest.is_settled:
        return _tie(say)
    if findings.questions.of_agents or not findings.rule.has_settled_its_questions:
        claim = f"Too few games to pick a winner {against}. {_RUNNING}"
        if contest.leader_will_do:
            claim = f"{leader} is a safe choice {against}."
            claim += f" Another marked * could be better, but by less than {say.within}."
        return Verdict("open", claim, gaps, lead, contest.candidates)
    # The run asked about each option, and not for the best variant.
    contests = [(sweep, findings.option_contest(sweep)) for sweep in findings.questions.options]
    if best := [sweep.settings()[each.leader] for sweep, each in contests if not each.rivals]:
        claim = f"On average, the variants with {listing(best)} scored best {against}."
        return Verdict("winner", f"{claim} {_RUNNING}", gaps, None, contest.candidates)
    claim = f"On average, each option's best values are within {say.within} {against}."
    return Verdict("tie", f"{claim} {_RUNNING}", gaps, None, contest.candidates)


def _tie(say: Phrases) -> Verdict:
    contest, against = say.findings.contest, say.against_yardstick
    gaps, tied = contest.rival_gaps, say.names(contest.candidates)
    is_everyone = len(gaps) == len(contest.gaps)
    subject = tied if is_everyone else f"{tied} scored best {against}, and"
    if all(gap.twins for gap in gaps):
        return Verdict("tie", f"{subject} have the same code and options.", gaps)
    near = "each other" if len(gaps) == 1 else "the top score"
    where = f" {against}" if is_everyone else ""
    headline = f"{subject} are within {say.within} of {near}{where}."
    return Verdict("tie", headline, gaps, contest.nearest_gap)
