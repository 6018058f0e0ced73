"""How sure an answer is, where its games began, why they ended, and how to go on."""

from collections.abc import Iterator

import numpy as np

from arena.common.text import cut_middle
from arena.games import Opening
from arena.model.experiment import DEFAULT_CAP
from arena.stats.findings import Findings

from .phrases import Answer, Phrases
from .wording import count

_MANY_AGENTS = 16  # from which a race saves about half the games
_WHY_IT_ENDED = {
    "cap": "the run stopped at its cap of seeds",
    "openings": "the run stopped once agents without randomness had used every opening",
}


def conditions(say: Phrases, answer: Answer) -> str:
    findings = say.findings
    if not answer.has_interval:
        lead = "The games began from"
    elif say.experiment.sprt:
        lead = "That comes from a sequential test, in games from"
    else:
        lead = "That is with 95% confidence, in games from"
    sentence = f"{lead} {_openings(say)}{_cut_off(findings)}"
    if not findings.is_finished:
        return f"{sentence}; the run is unfinished."
    if why := _WHY_IT_ENDED.get(findings.rule.ended or ""):
        return f"{sentence}; {why}."
    if answer.has_interval and len(_boards(findings)) == 1:
        return f"{sentence}, and other openings may give another answer."
    return f"{sentence}."


def _cut_off(findings: Findings) -> str:
    if not (games := int((findings.table["reason"] == "move_cap").sum())):
        return ""
    were = "was cut off at MAX_PLIES and counts as a draw"
    were = were if games == 1 else "were cut off at MAX_PLIES and count as draws"
    return f"; {games:,} of the {len(findings.table):,} games {were}"


def _book_places_used(findings: Findings) -> set[int]:
    source = findings.experiment.source
    if not source.book:
        return set()
    return {findings.experiment.seeds[column] % source.size for column in _columns(findings)}


def _openings(say: Phrases) -> str:
    experiment, boards = say.experiment, _boards(say.findings)
    source, lengths = experiment.source, {Opening(experiment.openings[n]).plies for n in boards}
    if lengths == {0}:
        return "the start position alone"
    if len(boards) == 1:
        return "a single opening position"
    up_to = "up to " if len(set(say.findings.pairs.played)) > 1 else ""
    if source.book:
        book, used = cut_middle(source.book, say.longest_name), _book_places_used(say.findings)
        if len(used) == source.size:
            return f"the {len(boards):,} different openings of {book}"
        is_top = not source.shuffled and max(used) + 1 == len(used)
        first = "the first " if is_top else ""
        return f"{up_to}{first}{len(used):,} of the {source.size:,} openings of {book}"
    moves = "one move" if lengths == {1} else f"{count(min(lengths))} moves"
    of_length = f" of {moves}" if len(lengths) == 1 else ""
    return f"{up_to}{len(boards):,} {'random' if source else 'different'} openings{of_length}"


def _columns(findings: Findings) -> list[int]:
    return list(np.flatnonzero(~np.isnan(findings.pairs.score).all(axis=0)))


def _boards(findings: Findings) -> set[int]:
    return set(findings.pairs.board[_columns(findings)].tolist())


def advice(say: Phrases, answer: Answer) -> Iterator[str]:
    """Say what to do next, but never "add seeds": repeated looks find gaps that are not there."""
    findings, experiment = say.findings, say.experiment
    is_match = experiment.command.startswith("arena match")
    seeds, openings = ("`--seeds`", "`--opening-plies`") if is_match else ("`seeds`", "`openings`")
    source, ended = experiment.source, findings.rule.ended
    may_repeat = (findings.pairs.repeat_threshold <= 1).any()
    repeats = (findings.pairs.by_pairing.size < findings.pairs.played).any()

    if not findings.is_finished or not (answer.is_open or ended in ("cap", "openings")):
        return
    if ended == "openings" and source.chosen:
        yield f"Every usual opening has been played. To go on, set {openings} to more plies."
    elif ended == "openings":
        yield f"To go on, leave out {openings}: arena then chooses enough of them."
    elif ended == "settled":
        if experiment.until == "clear" and any(agent.swept for agent in experiment.agents):
            yield "The options are settled. To find the best single variant, use `until: best`."
    elif experiment.sprt and repeats:
        yield f"The games repeat. To go on, use {openings} to start from more different positions."
    elif experiment.stops_early:
        yield f"To go on, raise {seeds}. The games so far are kept, and the answer allows for it."
    else:
        rule = "best" if len(experiment.agents) >= _MANY_AGENTS else "clear"
        until = f"`--until {rule}`" if is_match else f"`until: {rule}`"
        has_enough = source and (source.chosen or source.size >= DEFAULT_CAP)
        may_run_out = may_repeat and any(experiment.openings) and not has_enough
        replaced = f"{seeds} and {openings}" if may_run_out else seeds
        yield f"To settle it, use {until} in place of {replaced}: arena then decides when to stop."
