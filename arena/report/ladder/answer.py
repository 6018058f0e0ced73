"""A ladder's answer: the newest version beside the best so far, and then the course of them all."""

from collections.abc import Iterator

from arena.common.text import listing, plural, size_text
from arena.model.experiment import Requirement
from arena.report.answer import Answer
from arena.report.answer.conditions import openings
from arena.report.answer.phrases import Line, Phrases
from arena.report.answer.requirement import Judgement, judge
from arena.report.tables.table import Table
from arena.report.wording import gain_text, percent
from arena.stats import conclusions
from arena.stats.findings import Findings
from arena.stats.ladder.findings import LadderFindings, Step

VERDICTS = {"better": "better", "level": "level", "worse": "step back", "open": "unclear"}

_HEADLINES = {
    "better": "{} is better than the best so far, {}",
    "level": "{} is level with the best so far, {}",
    "worse": "{} is a step back from the best so far, {}",
    "open": "Too few different games to tell {} from the best so far, {}",
}
_MOST_TOLD = 3


def answer(findings: LadderFindings) -> Answer:
    say, newest = Phrases(findings), findings.names[-1]
    lines: list[Line] = []
    waiting = [name for name, version in findings.experiment.kept.items() if not version.is_placed]
    if waiting:
        outcome, headline = "unfinished", f"Still to be placed: {say.names(waiting)}."
        lines.append(("Next", "`arena ladder` on this folder plays the rest."))
    elif not (step := findings.steps.get(newest)):
        outcome = "first"
        headline = f"{say.labels[newest]} is the first version, and is rated 0 for good."
        lines.append(("Next", "Change your agent, and give it to the same command."))
    else:
        outcome, headline = step.verdict, _headline(findings, say, step)
        lines += [*_of_the_newest(findings, say, step), *_trend(findings, say, step)]
        lines += (("Note", note) for note in _notes(findings, say, step))
        lines.append(("Games", _games(findings, say)))
    return Answer(outcome, headline, Table("", [], [], 0), [*lines, *_kept(findings)], {})


def of_an_older_version(findings: LadderFindings, name: str) -> Answer:
    """Answer for an older version that is given again, as when a change has been undone."""
    label, best, newest = findings.labels, findings.best(), answer(findings)
    place = "It has the highest rating"
    if name != best:
        place = f"It is {gain_text(*findings.gap(name, best), ' Elo')} from the best, {label[best]}"
    headline = f"This is the older version {label[name]} again. {place}."
    return newest._replace(outcome="older", headline=headline, lines=[("Newest", newest.headline)])


def judge_version(findings: LadderFindings, match: Findings, require: Requirement) -> Judgement:
    """Judge a version by its match, and check that against the ladder's further games."""
    judgement, (name, other) = judge(match, require), (a.name for a in match.experiment.entrants)
    low, high = findings.score_range(name, other)
    is_borne_out = low > 0.5 if require == "better" else high > 0.5 - match.pairs.within
    if faults := conclusions.notable_faults(findings).get(name):
        reason = f"{Phrases(findings).faults(name, faults)}, so the games do not test it"
    elif judgement.met and not is_borne_out:
        reason = f"the later games of {findings.labels[name]} do not bear out its first ones"
    else:
        return judgement
    return Judgement(require, met=False, refuted=False, text=f"Requirement not met: {reason}.")


def _headline(findings: LadderFindings, say: Phrases, step: Step) -> str:
    claim = _HEADLINES[step.verdict].format(say.labels[step.version], say.labels[step.best])
    for upset in findings.upsets:
        if upset.version == step.version and upset.older != step.best:
            return f"{claim}, but it loses to the older {say.labels[upset.older]}."
    return f"{claim}."


def _of_the_newest(findings: LadderFindings, say: Phrases, step: Step) -> Iterator[Line]:
    score = percent(findings.pairings["score"][step.pairing])
    against = f"against {say.labels[step.best]}, with a score of {score}"
    gain = f"{gain_text(*step.gain, ' Elo')} {against} ({_record(findings, step.pairing)})."
    if not findings.place(step).is_by_the_best:
        gain += f" By the ratings it is {gain_text(*findings.gap(step.version, step.best))}."
    yield "Gain", gain
    if (last := findings.names[-2]) != step.best:
        gain = gain_text(*findings.gap(step.version, last), " Elo")
        yield "Last", f"{gain} against the last version, {say.labels[last]}, by the ratings."


def _trend(findings: LadderFindings, say: Phrases, step: Step) -> Iterator[Line]:
    sentences = []
    either = [step.version, step.best]
    expected = {"better": [step.version], "worse": [step.best]}.get(step.verdict, either)
    if findings.best() not in expected:
        sentences.append(f"{say.labels[findings.best()]} now has the highest rating.")
    if plateau := findings.plateau:
        but = ", but for steps back," if _has_fallen_since(findings, plateau.version) else ""
        sentences.append(
            f"Progress levelled off at {say.labels[plateau.version]}: the {plateau.later:,} "
            f"versions since{but} average {gain_text(*plateau.gain, ' Elo')} on it."
        )
    if falls := [say.labels[fall.version] for fall in findings.falls]:
        sentences.append(f"Strength fell at {listing(falls, 2 * _MOST_TOLD)}.")
    if sentences and len(findings.names) > 2:
        yield "Trend", " ".join(sentences)


def _has_fallen_since(findings: LadderFindings, version: str) -> bool:
    later = findings.names[findings.names.index(version) + 1 :]
    return any(findings.steps[name].verdict == "worse" for name in later)


def _notes(findings: LadderFindings, say: Phrases, step: Step) -> Iterator[str]:
    name = say.labels
    for upset in findings.upsets[:_MOST_TOLD]:
        yield (
            f"{name[upset.version]} beats the version before it, {name[upset.last]}, but loses to "
            f"the older {name[upset.older]} ({_record(findings, upset.pairing)})."
        )
    if not findings.upsets and (misfit := conclusions.worst_misfit(findings)):
        agent, opponent = (name[each] for each in say.experiment.listed_pairings[misfit.pairing])
        yield (
            f"One rating each does not tell it all: they predict {misfit.expected:.0%} for {agent} "
            f"against {opponent}, and it scored {misfit.score:.0%}."
        )
    faulty = conclusions.notable_faults(findings)
    for each in (step.version, step.best):
        if each in faulty:
            yield f"{say.faults(each, faulty[each])}, and its rating pays for that."
    if findings.pairs.same_in_both_seats[step.pairing]:
        yield f"{name[step.version]} and {name[step.best]} played the very same moves."
    if findings.place(step).doubt > (wanted := findings.experiment.kept[step.version].elo):
        pairs, boards = findings.pairs, set(say.experiment.boards())
        has_run_out = pairs.repeated[step.pairing] and len(pairs.boards) == len(boards)
        why = "there are no more openings" if has_run_out else "no version is near enough to it"
        yield f"The place of {name[step.version]} is not known to {wanted:g} Elo, since {why}."


def _record(findings: LadderFindings, pairing: int) -> str:
    return "won {:,}, drew {:,}, lost {:,}".format(*findings.outcomes[pairing].sum(axis=0))


def _games(findings: LadderFindings, say: Phrases) -> str:
    pairs = findings.pairs
    newest, games = findings.names[-1], findings.ladder_table["games"].iloc[-1]
    repeats = " Repeated games count once." if (pairs.by_pairing.size < pairs.played).any() else ""
    return (
        f"{len(findings.table):,} in all, {games:,} of them by {say.labels[newest]}, from "
        f"{openings(say)}, played from both sides.{repeats} Ranges are 95% sure."
    )


def _kept(findings: LadderFindings) -> Iterator[Line]:
    versions = findings.experiment.kept.values()
    if sizes := {file.digest: file.size for each in versions for file in each.files.values()}:
        total = size_text(sum(sizes.values()))
        yield "Kept", f"{plural(len(sizes), 'file')} of {total} in all. kept.csv lists them."
