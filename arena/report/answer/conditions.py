"""The last two lines of an answer: which games it rests on, and what to do next."""

from arena.common.text import plural, shorten
from arena.games import Opening
from arena.games.shipped.chess import CHESS
from arena.report.wording import amount, count
from arena.stats.outlook import more_openings, plan_to_settle

from .headline import Verdict
from .phrases import Phrases, Step

_BY_VERDICT = {
    "adjudication": "ended by adjudication",
    "dead_stones": "went the other way once the dead stones were taken off",
}


def games(say: Phrases) -> str:
    table, pairs = say.findings.table, say.findings.pairs
    sentences = [f"{len(table):,} in all, from {openings(say)}, played from both sides."]
    if (pairs.by_pairing.size < pairs.played).any():
        sentences.append("Repeated games count once.")
    if cut_off := int((table["reason"] == "move_cap").sum()):
        sentences.append(f"{plural(cut_off, 'game')} reached MAX_PLIES, which is a draw.")
    for reason, words in _BY_VERDICT.items():
        if ended := int((table["reason"] == reason).sum()):
            sentences.append(f"{plural(ended, 'game')} {words}.")
    if pairs.exact.all():
        sentences.append("No agent uses chance, so on these openings the scores are exact.")
    elif say.experiment.source.book and pairs.repeated.all():
        sentences.append("On these the scores are exact; the 95% ranges are for others like them.")
    else:
        sentences.append("Ranges in brackets are 95% sure.")
    return " ".join([*sentences, "A draw scores half, and a point is 1% of score."])


def openings(say: Phrases) -> str:
    experiment, source, boards = say.experiment, say.experiment.source, say.findings.pairs.boards
    lengths = {Opening(experiment.openings[column]).plies for column in boards}
    is_the_start = not any(experiment.openings[column] for column in boards)
    if len(boards) == 1:
        return "the start position alone" if is_the_start else "a single opening"
    if source.book:
        seeds = experiment.seeds
        is_top = not source.shuffled and len(seeds) < source.size and seeds[0] == 0
        book = f"{source.size:,} openings in {shorten(source.book)}"
        return f"{'the first ' if is_top else ''}{len(boards):,} of the {book}"
    unit = "ply" if experiment.game == CHESS.name else "move"  # a chess move is one of each side's
    kind = f"{count(min(lengths))}-{unit} openings" if len(lengths) == 1 else "openings"
    is_all = source.is_census and len(boards) == len(set(experiment.boards()))
    if is_all and (experiment.game_files or experiment.game.startswith("openspiel:")):
        return f"all the {len(boards):,} {kind} that random play found"  # slow rules get few tries
    return f"all {len(boards):,} {kind}" if is_all else f"{len(boards):,} random {kind}"


def next_step(say: Phrases, verdict: Verdict) -> Step:
    findings, experiment, pairs = say.findings, say.experiment, say.findings.pairs
    if not findings.is_finished:
        return "The run is unfinished. The same command plays the rest.", {}
    has_chosen = experiment.until == "best" and findings.rule.ended == "settled"
    if has_chosen and verdict.outcome == "open":
        return "No more games are needed to choose one.", {}
    if unsure := [gap for gap in verdict.gaps if not gap.is_decided]:
        changes, total = plan_to_settle(findings, unsure)
        goal = "To settle it" if verdict.outcome == "open" else "To settle the rest"
        words, _ = say.step(f"{goal} under a higher cap" if changes.get("seeds") else goal, changes)
        words += f" Arena will stop by itself, after about {amount(total, 2)} games in all."
        return words, changes
    if len(pairs.boards) == 1 or (pairs.exact.all() and not experiment.source.chosen):
        goal = "Other openings can give another answer. To try more"
        return say.step(goal, more_openings(findings))
    if verdict.outcome == "tie" and verdict.lead and not verdict.lead.mutual:
        goal = "To see who wins when the agents play each other"
        return say.step(goal, {"opponents": None})
    return "No more games are needed.", {}
