"""A line for each swept option: its best value, and whether that depends on another option."""

from collections.abc import Iterator

from arena.common.text import listing
from arena.model.names import setting_label
from arena.stats.conclusions import Interaction, interaction
from arena.stats.contests import Contest
from arena.stats.gaps import Gap
from arena.stats.sweeps import Sweep

from .phrases import Answer, Phrases
from .wording import points

_MOST_OPTIONS = 24
_MOST_IN_AN_ANSWER = 3


def on_options(say: Phrases) -> Iterator[str]:
    sweeps = say.findings.sweeps[:_MOST_OPTIONS]
    several = len({sweep.family for sweep in sweeps}) > 1
    for sweep in sweeps:
        family = say.family(sweep.family)
        if say.findings.questions.is_of_agents(sweep):
            line = (
                _after_a_race(say, sweep) if say.experiment.until == "best" else _line(say, sweep)
            )
            yield f"For {family}: {line}" if several else line
        elif not (contest := say.findings.option_contest(sweep)).rivals:
            yield f"The opponent {family} is strongest with {_setting(say, sweep, contest.leader)}."


def answer_on_options(say: Phrases) -> Answer | None:
    """Answer where `until: clear` has settled a sweep's options, but not its best variant."""
    findings, questions = say.findings, say.findings.questions
    is_settled = findings.rule.settles_questions and findings.rule.ended == "settled"
    if not is_settled or questions.of_agents:
        return None
    contests = [(sweep, findings.option_contest(sweep)) for sweep in questions.options]
    clear = [(sweep, contest) for sweep, contest in contests if not contest.rivals]
    level = [(sweep, contest) for sweep, contest in contests if contest.rivals]
    leader = findings.contest.field[findings.contest.leader][""]
    leader_agrees = all(leader in s.groups[contest.leader].values() for s, contest in clear)
    level_throughout = all(
        contest.is_level and not interaction(findings, sweep) for sweep, contest in level
    )
    if len(contests) > _MOST_IN_AN_ANSWER or not (leader_agrees and level_throughout):
        return None
    clauses = [f"{_value(say, s, contest.leader)} is the best {s.option}" for s, contest in clear]
    for number, (sweep, contest) in enumerate(level):  # one cost is enough for a sentence
        clauses.append(
            _level(say, sweep, contest) + ("" if number else _saving(say, sweep, contest))
        )
    sweep, contest = (clear or level)[0]
    first = f"The {'best' if clear else 'leading'} {sweep.option}"
    scores = say.scores(contest.nearest_gap, first, "the runner-up")
    return Answer([f"On average, {'; '.join(clauses)}.", scores])


def _line(say: Phrases, sweep: Sweep) -> str:
    contest = say.findings.option_contest(sweep)
    gap = contest.nearest_gap
    if gap.overall.pairs <= 1:
        return f"Too few different games were played to show which {sweep.option} is best."
    if found := interaction(say.findings, sweep):
        return _on_interaction(say, sweep, contest, found)
    if contest.rivals:
        return _undecided(say, sweep, contest)
    second = _value(say, sweep, contest.runner_up)
    lead = f"{points(gap.shown.value)} ahead of {second}{_on_average(gap)}{say.where(gap)}"
    return f"{_setting(say, sweep, contest.leader)} is the best value, {lead}{say.price(gap)}."


def _undecided(say: Phrases, sweep: Sweep, contest: Contest) -> str:
    option, saving = sweep.option, _saving(say, sweep, contest)
    is_every_value = len(contest.candidates) == len(sweep.groups)
    if is_every_value and contest.rivals_play_alike:
        return f"{option} changed no move of any game{saving}."
    if contest.is_level:
        return f"{_level(say, sweep, contest)}{_on_average(contest.nearest_gap)}{saving}."
    if is_every_value:
        return f"These games do not show which {option} is best{saving}."
    values = [_value(say, sweep, value) for value in contest.candidates]
    return f"The best {option} is {listing(values, 2, 'or')}."


def _level(say: Phrases, sweep: Sweep, contest: Contest) -> str:
    if len(contest.candidates) == len(sweep.groups):
        return f"{sweep.option} changes the score by less than {say.within}"
    values = listing([_value(say, sweep, value) for value in contest.candidates], 2, "or")
    return f"{sweep.option}={values} is best, and which of them matters by less than {say.within}"


def _saving(say: Phrases, sweep: Sweep, contest: Contest) -> str:
    if len(sweep.groups) > 2:
        return ""
    is_named = sweep.option in sweep.agents[0].named_values
    values = (_value(say, sweep, value) for value in contest.candidates)
    first, second = (setting_label(sweep.option, value, is_named=is_named) for value in values)
    return say.saving(contest.nearest_gap, first, second)


def _on_average(gap: Gap) -> str:
    return " on average" if len(gap.sides[0]) > 1 else ""


def _on_interaction(say: Phrases, sweep: Sweep, contest: Contest, found: Interaction) -> str:
    other = found.other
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
    could_be_best = say.findings.could_be_best
    values = [
        _value(say, sweep, value)
        for value, group in sweep.groups.items()
        if any(agent.name in could_be_best for agent in group.values())
    ]
    if not values:
        return f"No value of {sweep.option} makes it the best."
    if len(values) == len(sweep.groups):
        return f"This race does not show which {sweep.option} is best."
    return f"The best variant has {sweep.option}={listing(values, 2, 'or')}."


def _value(say: Phrases, sweep: Sweep, value: str) -> str:
    return sweep.labels(say.longest_name)[value]


def _setting(say: Phrases, sweep: Sweep, value: str) -> str:
    return f"{sweep.option}={_value(say, sweep, value)}"
