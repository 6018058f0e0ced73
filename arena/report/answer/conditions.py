"""The last two lines of an answer: which games it rests on, and what to do next."""

from arena.common.text import cut_middle, plural
from arena.games import Opening
from arena.report.wording import amount, count
from arena.stats.conclusions import games_to_settle

from .headline import Verdict
from .phrases import Phrases, Step

_MANY_AGENTS = 16  # from which a race saves about half the games
_LONGEST_BOOK = 60


def games(say: Phrases) -> str:
    findings, pairs = say.findings, say.findings.pairs
    ranges = "Each range is 95% sure to hold the true value."
    if pairs.exact.all():
        ranges = "No agent uses chance, so on these openings the scores are exact."
    elif say.experiment.source.book and pairs.repeated.all():
        ranges = (
            "On these openings the scores are exact. The ranges are for others like them, 95% sure."
        )
    repeats = " Repeated games count once." if (pairs.by_pairing.size < pairs.played).any() else ""
    cut_off = int((findings.table["reason"] == "move_cap").sum())
    draws = f" {plural(cut_off, 'game')} reached MAX_PLIES, which is a draw." if cut_off else ""
    in_all = " in all" if len(say.experiment.pairings) > 1 else ""
    return f"{len(findings.table):,}{in_all}, from {_openings(say)}.{repeats}{draws} {ranges}"


def _openings(say: Phrases) -> str:
    experiment, source, boards = say.experiment, say.experiment.source, say.findings.boards
    lengths = {Opening(experiment.openings[column]).plies for column in boards}
    if len(boards) == 1:
        return "the start position alone" if lengths == {0} else "a single opening"
    if source.book:
        book = cut_middle(source.book, _LONGEST_BOOK)
        return f"{len(boards):,} different openings of the {source.size:,} in {book}"
    is_all = source.is_census and len(boards) == len(set(experiment.boards()))
    length = f"{count(min(lengths))}-move " if len(lengths) == 1 else ""
    return (
        f"all {len(boards):,} {length}openings"
        if is_all
        else f"{len(boards):,} random {length}openings"
    )


def next_step(say: Phrases, verdict: Verdict) -> Step:
    """Never say "add seeds": repeated looks find gaps that are not there."""
    findings, experiment = say.findings, say.experiment
    unsure = [gap for gap in verdict.gaps if not gap.is_decided]
    if not findings.is_finished:
        return "The run is unfinished. The same command plays the rest.", {}
    if not unsure or verdict.outcome == "circle":
        if len(findings.boards) == 1 or (
            findings.pairs.exact.all() and not experiment.source.chosen
        ):
            return _to(
                "Other openings can give another answer. To try them",
                say.change(**findings.more_openings),
            )
        if (
            verdict.outcome == "tie"
            and verdict.lead
            and experiment.opponents
            and not findings.questions.of_pairings
        ):
            return _to(
                "They have not played each other. To see who wins that", say.change(opponents=None)
            )
        return "No more games are needed.", {}

    total, seeds = games_to_settle(findings, unsure)
    changes: dict[str, object] = {}
    if findings.rule.ended == "cap" or (experiment.sprt and not all(g.is_settled for g in unsure)):
        changes["seeds"] = int(amount(2 * max(seeds, len(experiment.seeds)), 1).replace(",", ""))
    elif findings.rule.ended == "settled":
        changes["until"] = "best" if experiment.until == "clear" else "clear"
    elif not experiment.until:
        is_race = len(experiment.agents) >= _MANY_AGENTS and not findings.questions.of_baseline
        is_race |= bool(findings.separate_sweeps) and not (
            findings.questions.of_agents or findings.questions.of_baseline
        )
        changes = {"until": "best" if is_race else "clear", "seeds": None}
        changes |= {"sprt": None} if experiment.sprt else {}
    if any(findings.has_run_out(gap, seeds) for gap in unsure) or not changes:
        changes |= findings.more_openings
    goal = "To settle it" if verdict.outcome == "open" else "To settle the rest"
    words, _ = _to(goal, say.change(**changes))
    return f"{words} That takes about {amount(total, 2)} games in all.", changes


def _to(goal: str, step: Step) -> Step:
    return f"{goal}, {step[0]}.", step[1]
