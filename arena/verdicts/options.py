"""A line for each swept option: its best value, and whether that depends on another option."""

from collections.abc import Iterator

from ..stats.contest import Contest
from ..stats.gaps import Gap
from ..stats.interactions import Interaction, interaction
from ..stats.sweeps import Sweep
from ..text import listing
from .phrases import Phrases, cut, value_label
from .wording import points

_MOST_OPTIONS = 24


def on_options(say: Phrases) -> Iterator[str]:
    sweeps = say.findings.sweeps
    for sweep in sweeps[:_MOST_OPTIONS]:
        several = len({each.family for each in sweeps}) > 1
        whose = f"For {cut(sweep.family, say.longest_name)}: " if several else ""
        if line := _after_a_race(say, sweep) or _on_option(say, sweep):
            yield whose + line


def settled_options(say: Phrases) -> str:
    """A clause on all the options that a run has asked about."""
    contests = [(s, say.findings.option_contest(s)) for s in say.findings.questions.options]
    best = [
        _setting(say, sweep, contest.leader) for sweep, contest in contests if not contest.rivals
    ]
    level = [sweep.option for sweep, contest in contests if contest.rivals]
    clauses = [
        f"{listing(best, 2)} {'is' if len(best) == 1 else 'are'} best" * bool(best),
        f"the best values of {listing(level, 2)} are within {say.within}" * bool(level),
    ]
    return ", and ".join(filter(None, clauses))


def _on_option(say: Phrases, sweep: Sweep) -> str:
    findings = say.findings
    contest = findings.option_contest(sweep)
    gap, best = contest.gaps[contest.runner_up], _setting(say, sweep, contest.leader)
    if gap.overall.pairs <= 1:
        return ""
    if found := interaction(findings.scores, sweep, contest, findings.sweeps):
        return _on_interaction(say, sweep, contest, found)

    second = _value(say, sweep, contest.runner_up)
    on_average = " on average" if len(gap.sides[0]) > 1 else ""
    if not contest.rivals:
        lead = f"{points(gap.shown.value)} ahead of {second}{on_average}{say.where(gap)}"
        return f"{best} is the best value, {lead}{say.price(gap)}."
    rivals = [contest.gaps[rival] for rival in contest.rivals]
    saving = say.saving(gap, _value(say, sweep, contest.leader), second) * (len(rivals) == 1)
    values = [_value(say, sweep, value) for value in (contest.leader, *contest.rivals)]
    is_every_value = len(values) == len(sweep.groups)
    if is_every_value and all(findings.scores.play_alike(*rival.sides) for rival in rivals):
        return f"{sweep.option} changed no move of any game{saving}."
    if all(map(_is_level, rivals)):
        if is_every_value:
            return (
                f"{sweep.option} changes the score by less than {say.within}{on_average}{saving}."
            )
        level = f"equally good to within {say.within}"
        return f"The best values of {sweep.option} are {listing(values, 2)}, {level}."
    if is_every_value:
        return f"These games do not show which {sweep.option} is best{saving}."
    return f"The best {sweep.option} is {listing(values, 2, 'or')}."


def _is_level(gap: Gap) -> bool:
    return gap.is_small and not gap.is_lopsided


def _on_interaction(say: Phrases, sweep: Sweep, contest: Contest, found: Interaction) -> str:
    other = next(
        s for s in say.findings.sweeps if (s.family, s.option) == (sweep.family, found.option)
    )
    best, rival = _setting(say, sweep, contest.leader), _value(say, sweep, found.rival)
    if found.least[1] < 0:
        claim = f"Whether {best} beats {rival} depends on {other.option}."
    elif contest.rivals:
        claim = f"The lead of {best} over {rival} depends on {other.option}."
    else:
        claim = f"{best} is the best value, but its lead over {rival} depends on {other.option}."
    most, least = (
        f"With {_setting(say, other, value)} it is {points(abs(lead))} "
        f"{'ahead' if lead >= 0 else 'behind'}"
        for value, lead in (found.most, found.least)
    )
    return f"{claim} {most}{say.where(contest.gaps[found.rival])}. {least}."


def _after_a_race(say: Phrases, sweep: Sweep) -> str:
    """Most variants played few seeds, so an average over them all would say little."""
    if say.experiment.until != "best" or say.findings.questions.of_pairings:
        return ""
    could_be_best = say.findings.could_be_best
    values = [
        _value(say, sweep, value)
        for value, group in sweep.groups.items()
        if any(agent.name in could_be_best for agent in group.values())
    ]
    if len(values) == len(sweep.groups):
        return f"This race does not show which {sweep.option} is best."
    return f"The best variant has {sweep.option}={listing(values, 2, 'or')}." if values else ""


def _value(say: Phrases, sweep: Sweep, value: str) -> str:
    labels = {
        text: value_label(next(iter(g.values())).swept[sweep.option])
        for text, g in sweep.groups.items()
    }
    distinct = len(set(labels.values())) == len(labels)
    return cut(labels[value] if distinct else value, say.longest_name)


def _setting(say: Phrases, sweep: Sweep, value: str) -> str:
    return f"{sweep.option}={_value(say, sweep, value)}"
