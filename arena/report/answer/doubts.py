"""Whatever qualifies an answer, so that it claims no more than the games show."""

from collections.abc import Iterator

import numpy as np

from arena.common.text import shorten
from arena.stats.interval import ALPHA, holm
from arena.stats.meetings import opponents_that_differ, victories
from arena.stats.ratings import expected_scores

from . import opponents
from .pairings import on_sequential_tests
from .phrases import NOTABLE_FAULTS, Answer, Phrases
from .wording import count, points, whole_percent

_FEW_DISTINCT = 0.25  # of a pairing's games
_FEWEST_GAMES = 20  # among which to expect variety
_MISFIT = 0.1  # between a score and what the ratings predict
_MISFIT_OF_REPEATS = 0.25  # for a pairing whose few different games are all that it has
_MANY_AGENTS = 10
_NEARLY_ALL = 0.9
_LONGEST_NOTE = 200


def grave(say: Phrases, answer: Answer) -> Iterator[str]:
    """Those that could change what a reader concludes."""
    yield from _forfeits(say)
    yield from _replaced_moves(say)
    if not say.findings.questions.of_pairings:
        yield from _head_to_head(say, answer)
        yield from _single_opponents(say)
        yield from opponents.none_close(say)
    yield from _misfit(say)
    yield from _few_distinct(say)
    if sprt := say.experiment.sprt:
        yield on_sequential_tests(say.findings, sprt)
    if not say.findings.questions.of_pairings:
        yield from _flattered(say)


def lesser(say: Phrases) -> Iterator[str]:
    if not say.findings.questions.of_pairings:
        yield from opponents.left_out(say)
    yield from opponents.weak_anchor(say)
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
    if source and source.chosen and any(say.experiment.openings) and lost > _NEARLY_ALL * games:
        yield (
            f"If {say.name(worst)} must see each game from its first move, play from the start: "
            "`openings: {plies: 0}`, or `--opening-plies 0`."
        )


def _replaced_moves(say: Phrases) -> Iterator[str]:
    effort = say.findings.effort
    faulty = effort[effort["faults"] > NOTABLE_FAULTS * effort["games"]]
    if say.experiment.limits.on_fault == "random_move" and len(faulty):
        worst, *rest = faulty["faults"].sort_values(ascending=False).index
        yield (
            f"A random move was played for {say.name(worst)} after each of its "
            f"{effort['faults'][worst]:,.0f} faults, so its score is not all its own."
        ) + (f" Likewise for {say.names(rest)}." if rest else "")


def _head_to_head(say: Phrases, answer: Answer) -> Iterator[str]:
    """A clear result that the overall order opposes, or leaves open."""
    findings = say.findings
    score = findings.standings.set_index("agent")["score"]
    for win in victories(findings):
        opposes = bool(score[win.winner] < score[win.loser])
        is_left_open = {win.winner, win.loser} <= findings.could_be_best
        if win.pairing not in answer.told and (opposes or is_left_open):
            yield (
                f"{say.name(win.winner)} beats {say.name(win.loser)} head to head, by {win.wins:,} "
                f"games to {win.losses:,}{', though it scores less overall' if opposes else ''}."
            )
            return


def _single_opponents(say: Phrases) -> Iterator[str]:
    """A clear gap against one opponent that the overall gap opposes, or hides."""
    contest = say.findings.contest
    for rival in contest.rivals or [contest.runner_up]:
        leads = opponents_that_differ(say.findings, contest.leader, rival)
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
    findings, sample = say.findings, say.findings.sample
    if findings.questions.of_pairings or len(say.experiment.opponents) == 1:
        return  # each pairing then has a rating of its own to fit it
    expected = np.clip(expected_scores(say.experiment, findings.ratings), 1e-9, 1 - 1e-9)
    error = np.nan_to_num(np.abs(sample.mean - expected))
    beyond_chance = holm(sample.p_value(expected), len(error)) < ALPHA
    is_exact = 2 * sample.size <= findings.pairs.played
    bad = (beyond_chance & (error >= _MISFIT)) | (is_exact & (error >= _MISFIT_OF_REPEATS))
    if bad.any():
        worst = int(np.argmax(error * bad))
        agent, opponent = (say.name(side.name) for side in say.experiment.pairings[worst])
        yield (
            f"The ratings fit these games badly, so go by the pairings. They predict "
            f"{whole_percent(expected[worst])}% for {agent} against {opponent}, and it scored "
            f"{whole_percent(sample.mean[worst])}%."
        )


def _few_distinct(say: Phrases) -> Iterator[str]:
    """Random agents' games count in full, however alike they are. Other repeats get a warning."""
    table = say.findings.pairings
    rows = table[
        (table["distinct_games"] <= _FEW_DISTINCT * table["games"])
        & (2 * table["independent_pairs"] > _FEW_DISTINCT * table["games"])
        & (table["games"] >= _FEWEST_GAMES)
    ]
    if len(rows):
        row = rows.iloc[int(np.argmin(rows["distinct_games"] / rows["games"]))]
        more = f" Likewise in {count(len(rows) - 1)} more of the pairings." if len(rows) > 1 else ""
        distinct = row["distinct_games"]
        kinds = "all the same" if distinct == 1 else f"only {distinct:,} different ones"
        yield (
            f"Few games are distinct: the {row['games']:,} of {say.name(row['agent'])} against "
            f"{say.name(row['opponent'])} are {kinds}.{more}"
        )


def _flattered(say: Phrases) -> Iterator[str]:
    contest = say.findings.contest
    rivals = [name for name in contest.rivals if contest.gaps[name].overall.pairs > 1]
    is_crowded = len(rivals) > 1 or (
        len(contest.field) >= _MANY_AGENTS and rivals == contest.rivals
    )
    by_opponent = say.findings.scores.of(contest.field[contest.leader][""]).values
    had_luck = any(len(np.unique(row[~np.isnan(row)])) > 1 for row in by_opponent)
    if is_crowded and had_luck:
        yield (
            f"Luck flatters the leader of {count(len(contest.field))}, so expect its score to be "
            "somewhat lower on new seeds."
        )


def _notes(say: Phrases) -> Iterator[str]:
    """What skews a clock, such as a heuristic that runs interpreted."""
    agents = [agent for agent in say.experiment.entrants if agent.status == "ok"]
    notes = {note: agent.name for agent in reversed(agents) for note in agent.notes}
    for note, name in list(notes.items())[-2:]:
        yield f"Note on {say.name(name)}: {shorten(note, _LONGEST_NOTE).rstrip('.')}."
