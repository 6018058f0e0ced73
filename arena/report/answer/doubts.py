"""Whatever qualifies an answer, so that it claims no more than the games show."""

from collections.abc import Iterator

from arena.common.text import shorten
from arena.stats import conclusions
from arena.stats.scores import EACH_OTHER
from arena.stats.stopping import SprtRule

from .pairings import on_sequential_tests
from .phrases import Answer, Phrases
from .wording import count, points, whole_percent

_NEARLY_ALL = 0.9
_LONGEST_NOTE = 200
_CURES = {"too weak": "a stronger opponent", "too strong": "a weaker opponent"}


def grave(say: Phrases, answer: Answer) -> Iterator[str]:
    """Yield the doubts that could change what a reader concludes."""
    yield from _forfeits(say)
    yield from _replaced_moves(say)
    if not say.findings.questions.of_pairings:
        yield from _head_to_head(say, answer)
        yield from _single_opponents(say)
        yield from _none_close(say)
    yield from _misfit(say)
    yield from _few_distinct(say)
    if isinstance(say.findings.rule, SprtRule):
        yield on_sequential_tests(say.findings.rule.tests)
    if not say.findings.questions.of_pairings:
        yield from _flattered(say)


def lesser(say: Phrases) -> Iterator[str]:
    if not say.findings.questions.of_pairings:
        yield from _left_out(say)
    yield from _weak_anchor(say)
    yield from _notes(say)


def _forfeits(say: Phrases) -> Iterator[str]:
    if not say.forfeits:
        return
    worst, *rest = say.forfeits
    lost, ways = say.forfeits[worst]
    games, source = say.findings.effort["games"][worst], say.experiment.source
    yield (
        f"{say.name(worst)} lost {lost:,} of its {games:,.0f} games "
        f"by {ways}, so its score does not show how well it plays without such faults."
    ) + (f" Faults also cost {say.names(rest)} games." if rest else "")
    if source.chosen and any(say.experiment.openings) and lost > _NEARLY_ALL * games:
        yield (
            f"If {say.name(worst)} must see each game from its first move, play from the start: "
            "`openings: {plies: 0}`, or `--opening-plies 0`."
        )


def _replaced_moves(say: Phrases) -> Iterator[str]:
    effort = say.findings.effort
    if faulty := conclusions.often_moved_for(say.findings):
        worst, *rest = faulty
        yield (
            f"A random move was played for {say.name(worst)} after each of its "
            f"{effort['faults'][worst]:,.0f} faults, so its score is not all its own."
        ) + (f" Likewise for {say.names(rest)}." if rest else "")


def _head_to_head(say: Phrases, answer: Answer) -> Iterator[str]:
    """Tell of a clear result that the overall order opposes, or leaves open."""
    findings = say.findings
    score = findings.standings.set_index("agent")["score"]
    for win in conclusions.victories(findings):
        opposes = bool(score[win.winner] < score[win.loser])
        is_left_open = {win.winner, win.loser} <= findings.could_be_best
        if win.pairing not in answer.told and (opposes or is_left_open):
            yield (
                f"{say.name(win.winner)} beats {say.name(win.loser)} head to head, by {win.wins:,} "
                f"games to {win.losses:,}{', though it scores less overall' if opposes else ''}."
            )
            return


def _single_opponents(say: Phrases) -> Iterator[str]:
    """Tell of a clear gap against one opponent that the overall gap opposes, or hides."""
    contest = say.findings.contest
    for rival in contest.rivals or [contest.runner_up]:
        leads = conclusions.opponents_that_differ(say.findings, contest.leader, rival)
        news = sorted((lead, name) for name, lead in leads.items() if lead < 0 or contest.rivals)
        sentences = []
        for lead, opponent in dict.fromkeys(news[:1] + news[-1:]):
            ahead, behind = (contest.leader, rival) if lead > 0 else (rival, contest.leader)
            sentences.append(
                f"Against {say.name(opponent)} alone, {say.name(ahead)} scores "
                f"{points(abs(lead))} more than {say.name(behind)}."
            )
        if sentences:
            yield " ".join(sentences)
            return


def _misfit(say: Phrases) -> Iterator[str]:
    if misfit := conclusions.worst_misfit(say.findings):
        agent, opponent = (say.name(side.name) for side in say.experiment.pairings[misfit.pairing])
        yield (
            f"The ratings fit these games badly, so go by the pairings. They predict "
            f"{whole_percent(misfit.expected)}% for {agent} against {opponent}, and it scored "
            f"{whole_percent(misfit.score)}%."
        )


def _few_distinct(say: Phrases) -> Iterator[str]:
    """Random agents' games count in full, however alike they are. Other repeats get a warning."""
    rows = conclusions.with_few_distinct_games(say.findings)
    if len(rows):
        row = rows.iloc[int((rows["distinct_games"] / rows["games"]).argmin())]
        more = f" Likewise in {count(len(rows) - 1)} more of the pairings." if len(rows) > 1 else ""
        distinct = row["distinct_games"]
        kinds = "all the same" if distinct == 1 else f"only {distinct:,} different ones"
        yield (
            f"Few games are distinct: the {row['games']:,} of {say.name(row['agent'])} against "
            f"{say.name(row['opponent'])} are {kinds}.{more}"
        )


def _flattered(say: Phrases) -> Iterator[str]:
    contest = say.findings.contest
    if conclusions.is_leader_flattered(say.findings):
        yield (
            f"Luck flatters the leader of {count(len(contest.field))}, so expect its score to be "
            "somewhat lower on new seeds."
        )


def _notes(say: Phrases) -> Iterator[str]:
    """Tell of what skews a clock, such as a heuristic that runs interpreted."""
    agents = [agent for agent in say.experiment.entrants if agent.plays]
    notes = {note: agent.name for agent in reversed(agents) for note in agent.checked.notes}
    for note, name in list(notes.items())[-2:]:
        yield f"Note on {say.name(name)}: {shorten(note, _LONGEST_NOTE).rstrip('.')}."


def _none_close(say: Phrases) -> Iterator[str]:
    """Give the cure, if the best agents cannot be told apart for want of a fit opponent."""
    findings, contest = say.findings, say.findings.contest
    gap = contest.nearest_gap
    if not (contest.is_lopsided and gap.is_lopsided and gap.overall.pairs > 1):
        return
    if gap.repeating:
        yield f"The games against {say.names(gap.repeating)} repeat: add more `openings` for them."
        return
    mismatch = say.mismatch(gap)
    cure = _CURES.get(mismatch, "an opponent between these in strength")
    bound = findings.ratings.bound[findings.scores.places(gap.sides[0])[0]]
    bounds = f"Against such an opponent, the ratings are only {bound} bounds. " if bound else ""
    yield f"{bounds}Add {cure}: it will show more than further seeds would."


def _left_out(say: Phrases) -> Iterator[str]:
    gap = say.findings.contest.nearest_gap
    if gap.overall.pairs <= 1 or any(_none_close(say)):
        return
    if repeating := [name for name in gap.repeating if name != EACH_OTHER]:
        yield f"The games against {say.names(repeating)} repeat, so the lead leaves them out."
    if weak := conclusions.weak_opponents(say.findings):
        yield (
            f"{say.names(weak)} {'is' if len(weak) == 1 else 'are'} too weak to tell the best "
            f"agents apart, so the lead is measured {say.against(gap)}."
        )


def _weak_anchor(say: Phrases) -> Iterator[str]:
    findings = say.findings
    ratings, agents = findings.ratings, say.experiment.agents
    names = [a.name for a, bound in zip(agents, ratings.bound, strict=False) if bound == "lower"]
    if not (names and ratings.anchor) or len(say.experiment.pairings) == 1:
        return
    if findings.questions.of_pairings or not any(_none_close(say)):
        yield (
            f"{say.name(ratings.anchor)} took no point from {say.names(names, 'or')}, so a rating "
            "measured from it is only a lower bound. A stronger opponent as `anchor` would fix it."
        )
